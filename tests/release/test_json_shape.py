"""Which changes to some JSON break a program that reads it."""

import pytest

from tests.release.json_shape import Shape, breaks


@pytest.mark.parametrize(
    "later, found",
    [
        ([{"a": 1, "b": "x"}], []),
        ([{"b": 1}], ["x[].a is lost"]),
        ([{"a": "1"}], ["x[].a was integer, and is string"]),
        ([{"a": 1}, {"a": None}], ["x[].a was integer, and is integer null"]),
        ([{"a": 1}, {}], ["x[].a was integer, and is absent integer"]),
    ],
)
def test_what_counts_as_a_break(later, found):
    before, after = Shape(), Shape()
    before.add("x", [{"a": 1}])
    after.add("x", later)
    assert breaks(before.types(), after.types()) == found


def test_a_code_may_be_added_but_not_lost():
    before, after = Shape(), Shape()
    before.add("x", [{"kind": "op"}, {"kind": "loop"}])
    after.add("x", [{"kind": "op"}, {"kind": "cycle"}])
    assert breaks(before.types(), after.types()) == ["x[].kind=loop is lost"]
