import types

import pytest
from tensorboard.compat.proto import graph_pb2

from tests.corpus import converted, corpus, expected
from tftrt_board.graph.counts import count
from tftrt_board.graph.flatten import flatten
from tftrt_board.model.errors import InputError
from tftrt_board.recording.sources import original_of, stored_model

CASE = "tf1.15-resnet50-no-gpu"


def graph_def():
    return graph_pb2.GraphDef.FromString(converted(CASE).read_bytes())


@pytest.mark.parametrize("source", [lambda: converted(CASE), lambda: str(converted(CASE)), graph_def])
def test_paths_and_graph_defs_need_no_tensorflow(source):
    assert count(flatten(stored_model(source())).graph).engine_count == expected(CASE)["engine_count"]
    assert original_of(source()) is None


@pytest.mark.parametrize(
    "source, cause",
    [
        (42, "int: pass a converter"),
        (types.SimpleNamespace(signatures={}), "serving_default"),
        (types.SimpleNamespace(get_concrete_function=None), "get_concrete_function"),
        (types.SimpleNamespace(_conversion_params=None, _converted=False), "call its convert"),
        (corpus(f"{CASE}/convert.log"), "not a SavedModel"),
    ],
)
def test_other_objects_are_refused_with_a_hint(source, cause):
    with pytest.raises(InputError, match=cause):
        stored_model(source)
