"""A live function is recorded with its own names for its outputs."""

from collections import OrderedDict

import pytest

import tftrt_board
from tftrt_board.catalog import load_run

pytestmark = pytest.mark.tensorflow


def recorded_names(folder, function):
    tf = pytest.importorskip("tensorflow")
    traced = tf.function(lambda x: function(tf, x), autograph=False).get_concrete_function(tf.TensorSpec([1]))
    tftrt_board.log_graph(str(folder), traced)
    graph = load_run(folder).graph
    return {name: graph.ops[graph.ops[op_id].inputs[0].op].type for op_id, name in graph.output_names.items()}


def test_keys_name_the_outputs_whatever_their_order(tmp_path):
    names = recorded_names(tmp_path, lambda tf, x: OrderedDict(z=tf.sin(x), a=tf.cos(x)))
    assert names == {"z": "Sin", "a": "Cos"}


def test_a_tuple_gives_no_names(tmp_path):
    assert recorded_names(tmp_path, lambda tf, x: (tf.sin(x), tf.cos(x))) == {}
