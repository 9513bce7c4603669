import dataclasses
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus import corpus, public
from tests.made_up_profiles import ENGINE_OP, SESSION, profile, read, run_metadata, trace
from tftrt_board.catalog.pairing.repeats import without_repeats
from tftrt_board.readers.profiles import looks_like_profile, profile_from_run_metadata
from tools.made_up_profile import HOST, Event, kernel, xplane

EXECUTOR = "/job:localhost/replica:0/task:0/device:"


def totals(found):
    return found.kernel_us, found.copy_us, found.cpu_us


@pytest.mark.parametrize(
    "path, expected",
    [
        ("tfprof-testdata-runmeta/run_meta", (404, 6, 82)),
        ("ikhlestov-tf1-gpu/timeline_01.json", (5604, 1216, 8)),
        ("ikhlestov-tf1-gpu/timeline_02_step_0.json", (719, 59, 6)),
        ("ikhlestov-tf1-gpu/timeline_02_step_2.json", (697, 58, 4)),
        # One run's CPU and GPU rows are swapped there, and its launches must not become CPU time.
        ("ikhlestov-tf1-gpu/timeline_03_merged_5_runs.json", (3492, 286, 30)),
    ],
)
def test_totals_of_public_step_stats(path, expected):
    data = public(f"profile/{path}").read_bytes()
    assert looks_like_profile(data[:65536])
    assert totals(read(data)) == expected


def test_public_xplane_counts_each_gpus_streams_and_no_derived_line():
    found = read(public("profile/tf-profiler-demo-gpu/worker.xplane.pb").read_bytes())
    assert found.kernel_us == pytest.approx(14825.385 + 14865.363)
    assert found.copy_us == pytest.approx(471.357)
    assert sum(op.kernel_us > 0 for op in found.ops.values()) == 2 * 665
    assert [gpu.name for gpu in found.gpus] == ["GPU:4", "GPU:6"]
    assert not any(op.cpu_us for op in found.ops.values() if op.kernel_us)


def test_a_real_timeline_equals_the_run_metadata_it_was_made_from():
    message, timeline = (
        read(corpus(f"profiles/session/{name}").read_bytes()) for name in ("run_meta", "timeline.json")
    )
    assert message.ops == timeline.ops
    assert (message.ops["mm"].type, message.cpu_us) == ("MatMul", 882)
    assert without_repeats([timeline, message]) == [message]


@pytest.mark.parametrize("encode", [xplane, trace, lambda planes: gzip.compress(trace(planes))])
def test_made_up_session_reads_alike_in_each_format(encode):
    found = read(encode(SESSION))
    assert looks_like_profile(encode(SESSION))
    assert totals(found) == (35, 4, 7)
    assert (found.ops["a"].kernel_us, found.ops["a"].launch_us) == (30, 50)
    assert found.copies == {"host to device": 4}
    assert found.gpus == [("GPU:0", 85, 40)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_trace_saved_on_windows_reads_the_same(encoding):
    saved = ("\ufeff" + trace(SESSION).decode().replace("\n", "\r\n")).encode(encoding)
    assert looks_like_profile(saved)
    assert read(saved) == read(trace(SESSION))


def test_only_the_xplane_of_a_session_counts_even_if_its_trace_was_cut_short():
    full = dataclasses.replace(read(xplane(SESSION)), path="a/host.xplane.pb")
    short = dataclasses.replace(read(trace({HOST: SESSION[HOST]})), path="a/host.trace.json.gz")
    elsewhere = dataclasses.replace(short, path="b/host.trace.json.gz")
    assert without_repeats([short, full, elsewhere]) == [full, elsewhere]


@pytest.mark.parametrize(
    "stats",
    [
        {"tf_op": "a/b-0-LayoutOptimizer:Transpose", "annotation": "other:Relu"},
        {"annotation": "other:Relu", "level 0": "a/b-0-LayoutOptimizer:Transpose"},
        {"tf_op": "", "annotation": "a/b-0-LayoutOptimizer:Transpose#shape=(float[1])#::#edge_name=e#"},
    ],
)
def test_a_kernel_belongs_to_the_best_stat_that_names_an_op(stats):
    assert list(profile([Event("k", 0, 1, stats)]).ops) == ["a/b-0-LayoutOptimizer"]


def test_nested_and_waiting_host_ops_are_not_counted_twice():
    host = [
        Event("outer:MapDataset", 0, 100),
        Event("inner:Mul", 10, 30),
        Event("call:PartitionedCall", 200, 50),
        Event("x/_1:_Recv", 300, 900),
    ]
    found = profile(host=host)
    assert (found.ops["outer"].cpu_us, found.cpu_us) == (70, 100)


def test_launches_are_not_cpu_time_when_the_gpu_was_not_traced():
    assert profile(host=[Event(ENGINE_OP, 0, 9), Event("a:Pad", 10, 5)]).cpu_us == 0
    assert read(run_metadata({EXECUTOR + "GPU:0": [("a", "a = Pad(x)", 0, 5)]})).cpu_us == 0


def test_made_up_tf_1_15_stream_holds_copies_and_unnamed_kernels():
    events = [
        ("a:Conv2D#id=1,device=/gpu:0,async=false#@@volta_h884cudnn", "", 0, 10),
        ("void cuScale::scale<float>(float*)", "", 10, 20),
        ("a:Conv2D#id=1#@@MemcpyHtoD", "4 bytes", 30, 3),
        ("MemcpyDtoH", "4 bytes", 33, 2),
    ]
    found = read(
        run_metadata({"/device:GPU:0/stream:all": events, "/gpu:0 (V100)/context#0/stream#1": events})
    )
    assert found.kernels == [("volta_h884cudnn", "a", 10), ("void cuScale::scale<float>(float*)", None, 20)]
    assert found.copies == {"host to device": 3, "device to host": 2}


def test_the_time_between_two_run_metadata_is_not_idle():
    runs = [run_metadata({"/gpu:0/stream:all": [("a:Mul", "", start, 10)]}) for start in (0, 10**9)]
    assert profile_from_run_metadata(runs, "events").gpus == [("GPU:0", 20, 0)]
    assert profile_from_run_metadata([b""], "events") is None


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 60), st.integers(1, 20), st.sampled_from(["a:Mul", "b:Add", None])),
        min_size=1,
    )
)
def test_kernels_add_up_and_idle_time_is_what_none_covers(events):
    found = profile([kernel("k", op, start, us) for start, us, op in events])
    busy = {tick for start, us, _ in events for tick in range(start, start + us)}
    assert found.kernel_us == sum(us for _, us, _ in events)
    assert found.gpus[0].idle_us == max(busy) + 1 - min(busy) - len(busy)
