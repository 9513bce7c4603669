"""Made-up Einsum ops. The verdicts are TensorFlow 2.13's, on the accuracy benchmark's `einsums` model."""

import pytest

from tests.analyses import codes
from tests.graph_builder import Builder
from tftrt_board.model.settings import Change

ACCEPTED = ["bi,bj->bij", "ij,j->i", "i,ij->j", "bi,bi->b", "ij,jk->ik", "ij,k->ik", "ij->ji", "ij->i"]
REFUSED = ["i,j->ij", "ij,ij->ij", "ij,j->ij", "i,i->", "ii->i", "ii,ij->j", "...i,ij->...j"]


@pytest.mark.parametrize("equation", ACCEPTED + REFUSED)
def test_dynamic_shapes_are_promised_to_help_only_the_equations_that_convert(equation):
    made = Builder()
    terms = equation.replace("...", "b").partition("->")[0].split(",")
    einsum = made.add("Einsum", *(made.input(*[4] * len(term)) for term in terms), equation=equation)
    made.add("Identity", einsum)
    analysis, converts = made.analysis(), equation in ACCEPTED
    assert codes(analysis)[einsum] == ("needs_dynamic_shape" if converts else "unsupported_use")
    prediction = analysis.predict(Change(use_dynamic_shape=True, minimum_segment_size=1))
    assert prediction.ops_in_engines == converts
