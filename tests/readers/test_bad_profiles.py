import contextlib
import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus import corpus
from tests.made_up_profiles import SESSION, read, trace
from tftrt_board.advice.findings import timing_findings
from tftrt_board.measured.timing import measure
from tftrt_board.model.errors import InputError
from tftrt_board.model.run import Run
from tftrt_board.readers import profiles
from tftrt_board.views.panels.timing import timing_lines, timing_view
from tools.made_up_profile import COMPUTE, GPU, HOST, Event, kernel, xplane

SAMPLES = [
    xplane(SESSION),
    trace(SESSION),
    gzip.compress(trace(SESSION), mtime=0),
    corpus("profiles/session/run_meta").read_bytes(),
    corpus("profiles/session/timeline.json").read_bytes(),
]


def kernel_trace(start, us):
    return trace({GPU: {COMPUTE: [kernel("k", None, 0, 1), kernel("k", None, start, us)]}})


@pytest.mark.parametrize("data", SAMPLES, ids=range(len(SAMPLES)))
def test_a_truncated_profile_is_refused(data):
    with pytest.raises(InputError, match="cut short"):
        read(data[:-20])


@pytest.mark.parametrize(
    "data, cause",
    [
        (kernel_trace(0, -1), "lasts -1"),
        (kernel_trace(0, float("nan")), "lasts nan"),
        (kernel_trace(float("inf"), 1), "start time"),
        (kernel_trace(None, 1), "mistyped"),
        (kernel_trace(0, "soon"), "mistyped"),
        (xplane({HOST: {"thread": [Event("a:Mul", 0, -5)]}}), "lasts -5"),
        (xplane({HOST: {"thread": [Event("python", 0, 5)]}}), "no op or kernel"),
        (b'{"traceEvents": ' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_profile_past_the_limit_is_refused(pack, monkeypatch):
    monkeypatch.setattr(profiles, "MAX_BYTES", 1 << 20)
    with pytest.raises(InputError, match="larger than 1 MiB"):
        read(pack(b'{"traceEvents": [' + b" " * (2 << 20)))


def test_a_gzip_bomb_within_the_limit_is_refused():
    with pytest.raises(InputError, match="300 times its size"):
        read(gzip.compress(b'{"traceEvents": [' + b"[]," * (4 << 20)))


def test_half_a_surrogate_pair_in_a_name_is_replaced():
    assert read(trace({GPU: {COMPUTE: [kernel("k\ud800", None, 0, 1)]}})).kernels[0].name == "k?"


def test_other_programs_files_are_passed_over():
    assert read(trace({"python3": {"main": [Event("aten::conv2d", 0, 5)]}})) is None
    assert not profiles.looks_like_profile(gzip.compress(b'{"memoryProfilePerAllocator": {}}'))
    assert not profiles.looks_like_profile(corpus("tf1.15-resnet50/trt_graph.pb").read_bytes()[:65536])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 7)), max_size=3))
def test_flipped_bits_give_a_cause_or_times_that_add_up(sample, flips):
    data = bytearray(sample)
    for position, bit in flips:
        data[position % len(data)] ^= 1 << bit
    with contextlib.suppress(InputError):
        run = Run("flipped", profile=read(bytes(data)))
        if timing := measure(run):
            view = timing_view(timing)["timing"]
            assert sum(part["us"] for part in view["parts"]) == pytest.approx(view["total_us"], abs=1e-3)
            assert json.dumps([view, timing_lines(timing), timing_findings(run, timing)], allow_nan=False)
