"""Layers groups Keras's flat names by their prefixes."""

import pytest

from tests import made_up_graphs as made_up
from tests.analyses import cached_run
from tests.corpus import converted
from tests.views.graph.invariants import check_edges_run_forward, check_views, every_level
from tftrt_board.catalog import load_run


def labels(levels, box_id):
    return [box["label"] for box in levels[box_id]["boxes"] if box["children"]]


def test_resnet_has_stages_and_then_blocks():
    levels = every_level(cached_run(converted("tf2.13-resnet152v2")), "layers")
    stages = ["conv1", "pool1", "conv2", "conv3", "conv4", "conv5", "post", "predictions"]
    assert labels(levels, "scope:resnet152v2") == stages
    assert labels(levels, "prefix:resnet152v2/conv3") == [f"conv3_block{n}" for n in range(1, 9)]
    assert "scope:resnet152v2/conv3_block1_0_conv" in levels
    check_edges_run_forward(levels)


def test_a_number_stays_with_the_word_before_it():
    levels = every_level(cached_run(converted("tf2.13-mobilenet")), "layers")
    assert labels(levels, "scope:mobilenetv2_0.35_96")[2:18] == [f"block_{n}" for n in range(1, 17)]


def test_a_residual_add_joins_the_layers_around_it():
    levels = every_level(cached_run(converted("tf2.13-bert")), "layers")
    assert labels(levels, "scope:bert")[:12] == [f"layer_{n}" for n in range(12)]
    assert [box["label"] for box in levels["prefix:bert/layer_0"]["boxes"]].count("AddV2") == 2


def made_up_levels(tmp_path, layers, more=()):
    """A chain of layers with one op each, in Keras's scopes."""
    names = [f"model/{layer}/Relu" for layer in layers]
    nodes = [(name, "Relu", [source]) for name, source in zip(names, ["x", *names])]
    graph = made_up.graph_def([("x", "Placeholder", []), *nodes, *more])
    analysis = load_run(made_up.write(tmp_path / "model.pb", graph))
    check_views(analysis)
    return every_level(analysis, "layers")


@pytest.mark.parametrize(
    "types",
    [
        ["conv2d", "batch_normalization", "re_lu"],
        ["batch_normalization"],
        [
            "global_max_pooling2d",
            "global_average_pooling2d",
            "dense",
            "tf.math.reduce_max",
            "tf.math.reduce_sum",
        ],
    ],
)
def test_a_type_is_no_group_and_numbered_parts_remain(tmp_path, types):
    levels = made_up_levels(tmp_path, [f"{each}_{n}" for n in range(120) for each in types])
    assert {box["kind"] for box in levels["scope:model"]["boxes"]} == {"section"}
    assert not any(box_id.startswith("prefix:") for box_id in levels)


def test_a_prefix_that_every_layer_has_is_skipped(tmp_path):
    layers = [f"net_block{n}a_{part}" for n in range(8) for part in ("conv", "bn", "se_reduce")]
    assert labels(made_up_levels(tmp_path, layers), "scope:model") == [f"net_block{n}a" for n in range(8)]


def test_a_prefix_that_comes_up_again_makes_another_group(tmp_path):
    layers = [f"{head}_{part}{n}" for n in range(3) for head in ("box", "class") for part in "abcd"]
    levels = made_up_levels(tmp_path, layers)
    assert labels(levels, "scope:model") == ["box", "class"] * 3
    check_edges_run_forward(levels)


def test_a_layer_that_finishes_late_makes_no_cycle(tmp_path):
    layers = [f"{stage}_{part}" for stage in ("stem", "body", "head") for part in "abcdefgh"]
    # stem_h feeds the body, but its last op comes after the head, next to stem_skip.
    late = [
        ("model/stem_h/Tanh", "Tanh", ["model/stem_h/Relu"]),
        ("model/stem_skip/add", "AddV2", ["model/head_h/Relu", "model/stem_h/Tanh"]),
    ]
    check_edges_run_forward(made_up_levels(tmp_path, layers, late))
