"""Calls that the converter leaves whole, in real conversions of the accuracy benchmark's models."""

from collections import Counter
from dataclasses import replace

import pytest

from tests.analyses import altered, bare, codes, recorded
from tftrt_board.advice.analysis import Analysis
from tftrt_board.converter.reasons import code_of_message
from tftrt_board.model.settings import Change
from tftrt_board.views.panels.overlays import reason_overlay

MODELS = ["resnext", "compiled_block"]  # Keras's grouped convolutions; jit_compile and _noinline functions
DYNAMIC = Change(use_dynamic_shape=True)


def terse(analysis):
    """With only the log's counts by op type."""
    return altered(analysis, log=replace(analysis.run.log, rejected={}, segments=[]))


def compiled(analysis):
    return {name for name, code in codes(analysis).items() if code == "jit_compiled"}


@pytest.mark.parametrize("mode", ["implicit", "dynamic"])
@pytest.mark.parametrize("model", MODELS)
def test_the_ops_of_the_calls_that_the_log_refuses_get_the_code(model, mode):
    analysis = recorded(model, mode)
    rejected = analysis.run.log.rejected
    calls = tuple(f"{name}/" for name, each in rejected.items() if each.op_type == "PartitionedCall")
    inside = {name for name in codes(analysis) if name.startswith(calls)}
    assert len(calls) == 2 and len(inside) >= 2
    assert compiled(analysis) == compiled(terse(analysis)) == inside
    assert codes(bare(analysis)) == codes(analysis)
    for name in inside:
        assert analysis.reasons[name].evidence == "log"
        assert analysis.reasons[name].converter_message == "Op type PartitionedCall is not supported."


@pytest.mark.parametrize("withhold", [lambda analysis: analysis, terse, bare])
@pytest.mark.parametrize("model", MODELS)
def test_a_what_if_leaves_the_calls_whole(model, withhold):
    predicted, real = withhold(recorded(model, "implicit")).what_if(DYNAMIC), recorded(model, "dynamic")
    assert predicted.counts.engine_count == real.counts.engine_count > 1
    assert predicted.counts.coverage == real.counts.coverage
    assert compiled(predicted) == compiled(real)


def test_an_unconverted_model_shows_them_too():
    run = recorded("resnext", "implicit").run
    source = Analysis(replace(run, graph=run.original, original=None, log=None, is_converted=False))
    assert Counter(source.graph.ops[name].type for name in compiled(source)) == {"Conv2D": 2}


def test_assuming_an_op_type_supported_does_not_open_a_call():
    analysis = recorded("resnext", "dynamic")
    prediction = analysis.predict(Change(assume_supported=frozenset({"Conv2D"})))
    assert prediction.engine_count == analysis.counts.engine_count
    assert "inside a jit_compile function" in prediction.notes[0]


def test_a_log_alone_gives_the_code():
    assert code_of_message("PartitionedCall", "Op type PartitionedCall is not supported.") == "jit_compiled"


def test_the_code_has_a_colour_of_its_own():
    assert "var(--palette-8)" in str(reason_overlay(recorded("resnext", "dynamic")))
