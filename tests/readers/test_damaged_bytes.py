"""Seeded damage to real files: a reader gives evidence or an `InputError`, and nothing else."""

import contextlib
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from tests import edits
from tests.corpus import converted, corpus
from tftrt_board.advice.analysis import Analysis
from tftrt_board.graph.flatten import flatten
from tftrt_board.model.errors import InputError
from tftrt_board.model.run import Run
from tftrt_board.readers import events, models, wire
from tftrt_board.readers.converter_log import read_logs
from tftrt_board.readers.files import File
from tftrt_board.readers.text import decode
from tftrt_board.views.reports.report import run_json

seeded = settings(derandomize=True, deadline=None, max_examples=150)
MODEL = (converted("tf2.13-lstm") / "saved_model.pb").read_bytes()
LOG = corpus("tf2.13-mobilenet-denylist/convert.log").read_bytes()
EVENTS = edits.event(file_version="brain.Event:2") + edits.scalars(9) + edits.event(graph_def=MODEL[:900])


@st.composite
def damaged(draw, data):
    data = bytearray(data)
    randomly = draw(st.randoms(use_true_random=False, note_method_calls=False))
    for _ in range(draw(st.integers(1, 3))):
        data[randomly.randrange(len(data))] ^= 1 << randomly.randrange(8)
    return bytes(data[: draw(st.one_of(st.none(), st.none(), st.integers(0, len(data))))])


@seeded
@given(damaged(MODEL))
def test_a_damaged_model_is_refused_or_adds_up(data):
    with contextlib.suppress(InputError):
        model = models.read_model_file(File("m", "m", len(data), 0, lambda: data))
        run = run_json(Analysis(Run("m", flatten(model).graph, model, is_converted=True)))
        assert len(run["native"]) == run["ops_native"]


@seeded
@given(damaged(LOG))
def test_a_damaged_log_quotes_lines_that_exist(data):
    text = decode(data)
    for log in read_logs(text, "log"):
        assert all(1 <= each.quote.line <= text.count("\n") + 1 for each in log.rejected.values())


@seeded
@given(damaged(EVENTS))
def test_a_damaged_event_file_is_scanned_within_its_bounds(data):
    scan = events.scan(io.BytesIO(data))
    assert scan.is_complete
    assert all(payload.span.end <= scan.position <= len(data) for payload in scan.payloads)


@seeded
@given(st.lists(st.tuples(st.integers(1, 15), st.binary(max_size=300))))
def test_fields_are_found_as_they_were_written(fields):
    stream = io.BytesIO(b"".join(wire.encode_sized(*field) for field in fields))
    found = list(wire.fields(stream, wire.whole(stream)))
    assert [(field.number, wire.read(stream, field.value)) for field in found] == fields
