"""A graph is parsed only as far as serving reaches, and damage there is still told."""

import pickle

import pytest

from tests import command, edits
from tests.corpus import converted, corpus
from tftrt_board.catalog import Catalog
from tftrt_board.graph.counts import count
from tftrt_board.graph.flatten import flatten
from tftrt_board.model import graph_def
from tftrt_board.readers import wire
from tftrt_board.readers.models import read_model


def test_functions_that_serving_never_reaches_are_not_parsed(monkeypatch):
    parsed, parse = [], graph_def.parse
    monkeypatch.setattr(graph_def, "parse", lambda kind, data: parsed.append(kind) or parse(kind, data))
    model = read_model(corpus("tf2.13-mobilenet/original"))
    flatten(model)
    assert len(model.graph_def.functions) == 629
    assert parsed.count(graph_def.MESSAGES["FunctionDef"]) == 2


@pytest.mark.parametrize(
    ("sound", "damaged", "part"),
    [
        (b"\x0a\x0eprecision_mode\x12\x06\x12\x04", b"\x0a\x0eprecision_mode\x12\x06\x12\x7f", "AttrValue"),
        (b"\x12\x0bTRTEngineOp", b"\x12\x0bTRTEngine\xff\xff", "FunctionDef"),
    ],
)
def test_damage_inside_a_served_function_gives_a_notice(tmp_path, sound, damaged, part):
    content = (converted("tf2.13-mobilenet") / "saved_model.pb").read_bytes()
    assert sound in content
    (tmp_path / "saved_model.pb").write_bytes(content.replace(sound, damaged))
    listing = Catalog({"": tmp_path}).listing()
    assert not listing.runs
    assert [notice.message for notice in listing.notices] == [
        f"the file is damaged: its {part} does not parse"
    ]


def test_damage_in_a_function_that_is_never_served_costs_nothing(tmp_path):
    case = edits.copy(corpus("tf2.13-lstm"), tmp_path / "case")
    sound = command.report(case)
    original = case / "original/saved_model.pb"
    functions = read_model(original).graph_def.functions
    # The reader steps through a large function to drop its weights, and would meet the damage there.
    layers = (each.serialized for name, each in functions.items() if "_layer_call_fn_" in name)
    small = min(layers, key=len)
    node = wire.encode_sized(3, graph_def.Function("", small).outline().node_def[0])
    damaged = small.replace(node, b"\xff" * len(node))
    content = original.read_bytes()
    assert small in content and damaged != small
    original.write_bytes(content.replace(small, damaged))
    assert command.report(case) == sound


def test_damage_in_an_input_is_told_of_its_own_file(tmp_path):
    """Only the plan's script reads an input that the served function does not take. This one is made up."""
    edits.copy(converted("tf2.13-bert"), tmp_path / "sound")
    meta = edits.meta_graph("tf2.13-mobilenet")
    meta.graph_def.node.add(name="spare", op="Placeholder").attr["dtype"].s = b"mark"
    meta.signature_def["serving_default"].inputs["spare"].name = "spare:0"
    path = edits.save_model(tmp_path / "damaged", meta) / "saved_model.pb"
    path.write_bytes(path.read_bytes().replace(b"\x12\x04mark", b"\x12\x7fmark"))
    result = command.run_json("report", tmp_path)
    assert [run["name"] for run in result["runs"]] == ["sound"]
    assert [notice["path"] for notice in result["notices"]] == ["damaged/saved_model.pb"]


def test_a_model_survives_pickling():
    """`record` keeps it so, in case the converter kills the process."""
    model = read_model(converted("tf2.13-bert"))
    copy = pickle.loads(pickle.dumps(model))
    assert count(flatten(copy).graph) == count(flatten(model).graph)
    assert edits.editable(copy) == edits.editable(model)
