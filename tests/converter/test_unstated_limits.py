"""A minimum segment size and a cap that the files do not state."""

import pytest

from tests.analyses import bare, codes, logged
from tests.graph_builder import made_up_segments
from tftrt_board.advice.op_remedies import op_advice
from tftrt_board.model.run import Recording
from tftrt_board.model.settings import Change, Settings


def made_up_run(*segments, tensorflow=(2, 13), **settings):
    made, firsts = made_up_segments(*segments)
    return made.analysis(tensorflow, recording=Recording(settings=Settings(**settings))), firsts[-1]


def words_for(analysis, op_id):
    reason = analysis.reasons[op_id]
    return reason.explanation, op_advice(analysis.graph.ops[op_id], reason, analysis.run)


def test_a_real_run_that_either_limit_explains_names_both():
    analysis = bare(logged("tf2.13-retinanet-min10"))
    limits = analysis.decisions.conversion.limits
    assert (limits.minimum_is_known, limits.cap_is_known, limits.is_ambiguous) == (False, False, True)
    large = [name for name, reason in analysis.reasons.items() if "every engine" in reason.explanation]
    assert large
    for explanation, advice in (words_for(analysis, name) for name in large):
        assert "raised minimum_segment_size, or else to a lowered engine cap" in explanation
        assert "minimum_segment_size" in advice and "TF_TRT_MAX_ALLOWED_ENGINES" in advice


def test_a_log_states_both_limits():
    analysis = logged("tf2.13-retinanet-min10")
    assert analysis.decisions.conversion.limits == (10, 20, True, True, False)
    assert analysis.what_if(Change(use_dynamic_shape=True)).notes == []


@pytest.mark.parametrize("given", [{"tensorflow": (2, 8)}, {"max_engines": 20}])
def test_a_cap_that_is_ruled_out_is_not_offered(given):
    analysis, dropped = made_up_run((9, "engine"), (5, None), **given)
    explanation, advice = words_for(analysis, dropped)
    assert analysis.decisions.conversion.limits.cap_is_known
    assert explanation.endswith("a raised minimum_segment_size.")
    assert "TF_TRT_MAX_ALLOWED_ENGINES" not in advice


def test_a_known_minimum_size_leaves_only_the_cap():
    analysis, dropped = made_up_run((9, "engine"), (5, None), minimum_segment_size=3)
    assert codes(analysis)[dropped] == "engine_cap"


def test_a_tie_shows_a_cap_above_the_default_too():
    analysis, dropped = made_up_run(*((6, f"engine{number}") for number in range(25)), (6, None))
    assert (codes(analysis)[dropped], analysis.decisions.conversion.limits.cap) == ("engine_cap", 25)


@pytest.mark.parametrize(
    ("change", "engines", "assumed"),
    [
        (Change(max_engines=0), 2, "minimum_segment_size=3,"),
        (Change(minimum_segment_size=3), 2, "an engine cap of 20,"),
        (Change(use_dynamic_shape=True), 1, "minimum_segment_size=6 and an engine cap of 20,"),
    ],
)
def test_a_what_if_says_which_reading_it_took(change, engines, assumed):
    prediction = made_up_run((9, "engine"), (5, None))[0].predict(change)
    (note,) = prediction.notes
    assert prediction.engine_count == engines
    assert f"assumes {assumed}" in note and "or else an engine cap of 1" in note


def test_a_what_if_keeps_a_cap_that_the_engines_show():
    lowered = made_up_run((6, "engine"), (6, None))[0].predict(Change(minimum_segment_size=2))
    assert lowered.engine_count == 1 and "assumes an engine cap of 1," in lowered.notes[0]
    lifted = bare(logged("tf2.13-bert-dynamic-uncapped")).predict(Change(minimum_segment_size=3))
    assert lifted.engine_count == 25 and "assumes no engine cap" in lifted.notes[0]
