"""What the tab saves can be kept in the logdir, and is not taken for a log."""

import pytest
from playwright.sync_api import expect

from tests.readers.kept_logs import read_file

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_a_saved_picture_is_no_log(open_tab, tmp_path):
    tab = open_tab("bert/converted", color="reason")
    expect(tab.engines).to_have_count(20)
    picture = tab.export("SVG")
    assert b"TRTEngineOp" in picture
    assert read_file(tmp_path / "picture.svg", picture) == []
