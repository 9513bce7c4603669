"""The real converter takes what each rule writes."""

from collections import defaultdict

import pytest

pytest.importorskip("tensorflow", reason="needs the `converter` extra")

import tensorflow as tf

from tests.command import report, run
from tests.rewriter.draws import DRAWS, Draw
from tests.rewriter.harness import KEY, Trial, save
from tftrt_board.rewriter import export

pytestmark = [pytest.mark.converter, pytest.mark.usefixtures("without_grappler")]

SEEDS = range(6)
LEAVE_A_CAST = {"int32_indices", "int32_search", "double_cast", "gather_by_coordinates", "early_cast"}
FAIL_ONLY_WHEN_BUILT = {"grouped_convolution"}
NOT_PREDICTED = {"early_cast", "transposed_convolution", "slice_to_own_size", "block_of_own_size"}


def every_draw():
    """One model, in which each draw has inputs and a name scope of its own."""
    drawn = {f"{rule}.{seed}": DRAWS[rule](Draw(f"{rule} {seed}")) for rule in DRAWS for seed in SEEDS}

    def model(*tensors):
        remaining, outputs = iter(tensors), []
        for name, (function, *inputs) in drawn.items():
            with tf.name_scope(name):
                outputs.append(function(*(next(remaining) for _ in inputs)))
        return outputs

    return model, *(each.spec for _, *inputs in drawn.values() for each in inputs)


def native_by_rule(model, logdir):
    settings = ["--dynamic-shape", "--max-engines", "0", "--minimum-segment-size", "1"]
    result = run("convert", model, "--logdir", logdir, "--precision-mode", "FP16", *settings)
    assert result.status == 0, result.err
    native = defaultdict(list)
    for op in report(logdir)["native"]:
        scope = next((part for part in op["name"].split("/") if "." in part), "")
        native[scope.partition(".")[0]].append(op)
    return native


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    folder = tmp_path_factory.mktemp("placement")
    trial = Trial(save(folder / "before", *every_draw()))
    export.save(str(folder / "after"), KEY, export.Function(trial.rewritten.program, trial.specs, {}))
    return {side: native_by_rule(folder / side, folder / f"runs-{side}") for side in ("before", "after")}


@pytest.mark.parametrize("rule", DRAWS)
def test_the_converter_refuses_the_op_and_takes_its_replacement(native, rule):
    assert bool(native["before"][rule]) == (rule not in FAIL_ONLY_WHEN_BUILT)
    left = {op["op"] for op in native["after"][rule]}
    assert left <= ({"Cast"} if rule in LEAVE_A_CAST else set())


@pytest.mark.parametrize("rule", sorted(set(DRAWS) - FAIL_ONLY_WHEN_BUILT - NOT_PREDICTED))
def test_a_reason_names_the_rule_without_tensorflow(native, rule):
    assert rule in {op["reason"]["rewrite"] for op in native["before"][rule]}
