"""Made-up event files around a real graph."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import edits
from tests.command import report, run_json
from tftrt_board.readers import events

GRAPH = edits.event(graph_def=edits.frozen().SerializeToString())
OPENING = edits.event(file_version="brain.Event:2")


def image(size):
    return edits.event(
        step=3, summary={"value": [{"tag": "x", "image": {"encoded_image_string": bytes(size)}}]}
    )


def test_a_graph_is_found_behind_many_scalars_and_images(tmp_path):
    edits.write_events(tmp_path, edits.scalars(20_000), image(100_000) * 30, GRAPH, edits.scalars(10))
    assert report(tmp_path)["engine_count"] == 1


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.one_of(st.none(), st.integers(0, 40_000), st.integers(-600, -1)), max_size=12),
    st.floats(0, 1),
)
def test_scanning_in_two_parts_finds_what_one_scan_does(layout, cut):
    parts = [GRAPH if size is None else image(size) if size >= 0 else edits.scalars(-size) for size in layout]
    data = OPENING + b"".join(parts)
    whole = events.scan(io.BytesIO(data))
    resumed = events.scan(io.BytesIO(data), events.scan(io.BytesIO(data[: int(cut * len(data))])))
    assert len(whole.payloads) == layout.count(None)
    assert (whole.position, whole.problem) == (len(data), None)
    assert resumed == whole


def test_a_graph_that_is_logged_again_is_one_run(tmp_path):
    edits.write_events(tmp_path, GRAPH, edits.scalars(3), GRAPH)
    assert report(tmp_path)["name"] == "."


def test_two_conversions_in_one_file_are_two_runs(tmp_path):
    other = edits.frozen("tf1.15-resnet50-no-gpu/trt_graph.pb").SerializeToString()
    edits.write_events(tmp_path / "run", GRAPH, edits.event(graph_def=other))
    runs = run_json("report", tmp_path)["runs"]
    assert [(run["name"], run["engine_count"]) for run in runs] == [("run", 1), ("run (2)", 50)]


def test_a_summary_that_is_half_written_is_no_problem(tmp_path):
    edits.write_events(tmp_path, GRAPH, image(5000)[:2000])
    assert report(tmp_path)["engine_count"] == 1


@pytest.mark.parametrize("position", [len(OPENING) + 2, len(OPENING) + 21, len(OPENING) + 5000, -2])
def test_a_flipped_bit_fails_the_checksum(tmp_path, position):
    path = edits.write_events(tmp_path, GRAPH)
    data = bytearray(path.read_bytes())
    data[position] ^= 0x10
    path.write_bytes(data)
    result = run_json("report", tmp_path)
    assert result["runs"] == []
    assert "damaged" in result["notices"][0]["message"]
