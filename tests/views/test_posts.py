"""What the tab hands over for a thread."""

import shutil

import pytest

from tests.analyses import cached_run, logged
from tests.corpus import ALL_CASES, ROOT, converted, corpus
from tftrt_board.catalog import load_run
from tftrt_board.model.settings import Change
from tftrt_board.views.reports.markdown import to_markdown
from tftrt_board.views.reports.posts import answer_view, markdown_view

BERT = ROOT / "demo_logs/bert/default"
FIX = "`tftrt-board fix MODEL -o fixed --precision-mode FP16`"


def test_the_answer_has_the_verdict_the_cause_and_the_steps():
    answer = answer_view(cached_run(BERT))["answer"]
    assert answer.startswith("### 11% of ops run in TensorRT · 20 engines")
    assert "Implicit batch mode keeps most ops native." in answer
    assert f"1. Rewrite the unconverted MODEL with {FIX}." in answer
    assert "| Predicted | 1 | 100% | 100% |" in answer
    assert answer.endswith("No speed was measured.\n")


@pytest.mark.parametrize("case", ALL_CASES)
def test_an_answer_is_short_and_keeps_its_code(case):
    for analysis in (logged(case), cached_run(corpus(f"{case}/convert.log"))):
        posts = answer_view(analysis)
        assert len(posts["answer"]) < 2500
        assert "\\`" not in "".join(
            [posts["answer"], *posts["findings"], markdown_view(analysis)["markdown"]]
        )


def test_a_finding_stands_alone():
    analysis = cached_run(BERT)
    posts = answer_view(analysis)["findings"]
    assert [each.title in post for each, post in zip(analysis.findings, posts)] == [True] * 3
    assert "Follow the plan" in posts[0] and FIX in posts[0]


def test_a_prediction_says_so():
    posts = answer_view(cached_run(BERT).what_if(Change(use_dynamic_shape=True)))
    assert all("predicted with dynamic shapes" in post for post in (posts["answer"], *posts["findings"]))


@pytest.mark.parametrize("folder", [".", "added 2"])
def test_no_automatic_name_is_posted(tmp_path, folder):
    shutil.copytree(converted("tf2.13-mobilenet-denylist"), tmp_path / folder, dirs_exist_ok=True)
    shutil.copy(corpus("tf2.13-mobilenet-denylist/convert.log"), tmp_path / folder)
    analysis = load_run(tmp_path)
    markdown = markdown_view(analysis)["markdown"]
    assert "tftrt-board report PATH --script" in markdown and "\nconvert.log:9: " in markdown
    assert "added 2" not in markdown + str(answer_view(analysis))


@pytest.mark.parametrize(
    "text, posted",
    [
        ("Run `a_b *c*`, then `d`.", "Run `a_b *c*`, then `d`."),
        ("The op a`<b>`c", "The op a\\`\\<b\\>\\`c"),
        ("One ` and [a link](x)", "One \\` and \\[a link\\](x)"),
    ],
)
def test_only_code_that_stands_apart_is_kept(text, posted):
    assert to_markdown([text]) == f"{posted}\n"
