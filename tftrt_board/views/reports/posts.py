"""What the tab hands over for a bug thread: the whole report, a short answer, and each finding alone."""

from __future__ import annotations

import re
from typing import Iterable, Iterator, List, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.unknowns import checked
from tftrt_board.model.release import dotted
from tftrt_board.model.run import Finding, Run
from tftrt_board.version import VERSION
from tftrt_board.views.reports.blocks import Block, Heading, Numbered, Verbatim
from tftrt_board.views.reports.document import finding_blocks, overview, run_document
from tftrt_board.views.reports.markdown import to_markdown
from tftrt_board.views.reports.plan_document import outlook_block, way_without_fix

_MOST_OTHER_FINDINGS = 3
_SCRIPT = "`tftrt-board report PATH --script > convert.py` writes the script."
_FOLLOWS_THE_PLAN = re.compile("[Tt]he plan")
# The static page makes such a folder for a file whose name is taken. It means nothing to a reader.
_AUTOMATIC_FOLDER = re.compile(r"added \d+(?![^/])")


class MarkdownJson(TypedDict):
    markdown: str


class AnswerJson(TypedDict):
    """All in Markdown."""

    answer: str
    findings: List[str]  # in the order of the `findings` route


def markdown_view(analysis: Analysis) -> MarkdownJson:
    run = analysis.run
    is_automatic, is_at_root = _AUTOMATIC_FOLDER.match(run.name), run.name != run.title
    arguments = ["PATH"] if is_automatic or is_at_root else ["LOGDIR", f"--run={run.name}"]
    if run.asked_tensorflow:
        arguments.append(f"--tensorflow={dotted(run.asked_tensorflow)}")
    title = "TF-TRT report" if is_automatic else f"TF-TRT report: {run.title}"
    return {"markdown": _posted(run, run_document(analysis, title, arguments))}


def answer_view(analysis: Analysis) -> AnswerJson:
    run = analysis.run
    return {
        "answer": _posted(run, _short_answer(analysis)),
        "findings": [_posted(run, _finding_alone(analysis, each)) for each in analysis.findings],
    }


def _posted(run: Run, blocks: Iterable[Block]) -> str:
    text = to_markdown(blocks)
    for path in (run.name, *(pairing.source for pairing in run.pairings)):
        if folder := _AUTOMATIC_FOLDER.match(path):
            text = re.sub(rf"{folder[0]}(/|(?!\d))", lambda found: "" if found[1] else "saved_model.pb", text)
    return text


def _short_answer(analysis: Analysis) -> Iterator[Block]:
    verdict, *caveats = overview(analysis)
    yield Heading(2, verdict)
    yield from caveats
    first, plan = next(iter(analysis.findings), None), analysis.plan
    if first is None:
        yield checked(analysis.run)
    else:
        yield f"{_titled(first)} {first.message}"
        others = [each for each in analysis.findings[1:] if each.severity != "info"]
        yield from [f"Also: {' '.join(map(_titled, others[:_MOST_OTHER_FINDINGS]))}"] if others else []
    if first and (plan is None or (first.severity == "error" and not _mentions_the_plan(first))):
        yield f"What to do: {first.remedy}"
        yield from [Verbatim(first.snippet.split("\n"))] if first.snippet else []
    if plan:
        yield from (*_steps(analysis), outlook_block(analysis, plan), *plan.notes)
    elif analysis.graph.engines and analysis.planner and not analysis.run.result:
        yield f"{_SCRIPT} On your GPU, it checks and times the conversion."
    yield _source(analysis)


def _titled(finding: Finding) -> str:
    return f"{finding.title}{' (inferred)' * (finding.evidence == 'inferred')}."


def _mentions_the_plan(finding: Finding) -> bool:
    return _FOLLOWS_THE_PLAN.search(finding.remedy) is not None


def _finding_alone(analysis: Analysis, finding: Finding) -> Iterator[Block]:
    yield from finding_blocks(finding, has_quotes=True)
    if _mentions_the_plan(finding):  # which the reader cannot see
        yield from _steps(analysis)
    yield from overview(analysis)
    yield _source(analysis)


def _steps(analysis: Analysis) -> Iterator[Block]:
    if plan := analysis.plan:
        first, *others = plan.steps
        yield from ("The plan:", Numbered([f"{first.action} {first.why}", *(step.action for step in others)]))
        yield from way_without_fix(plan)
        if plan.offers_settings:
            yield _SCRIPT


def _source(analysis: Analysis) -> str:
    is_timed = analysis.run.result or analysis.timing or analysis.run.recording.measurements
    return f"From tftrt-board {VERSION}.{'' if is_timed else ' No speed was measured.'}"
