"""How shares and durations are written."""

import pytest

from tftrt_board.model.wording import duration, percent


@pytest.mark.parametrize(
    "share, text", [(0, "0%"), (0.001, "<1%"), (0.106, "11%"), (0.996, ">99%"), (1, "100%")]
)
def test_a_share_is_never_rounded_to_all_or_nothing(share, text):
    assert percent(share) == text


def test_halves_are_rounded_as_in_the_tab():
    assert {percent(share) for share in (5 / 8, 0.6250000000000001, 0.6249999999999999)} == {"62%"}
    assert duration(112.5) == "113 µs"
