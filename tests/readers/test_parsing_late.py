"""A graph is parsed only as far as serving reaches, and damage there is still told."""

import pickle

import pytest

from tests import edits
from tests.corpus import converted, corpus
from tftrt_board.analysis.counts import count
from tftrt_board.analysis.flatten import flatten
from tftrt_board.catalog import Catalog
from tftrt_board.model import graph_def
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


def test_a_model_survives_pickling():
    """`record` keeps it so, in case the converter kills the process."""
    model = read_model(converted("tf2.13-bert"))
    copy = pickle.loads(pickle.dumps(model))
    assert count(flatten(copy).graph) == count(flatten(model).graph)
    assert edits.editable(copy) == edits.editable(model)
