"""Rewrites a model, converts it before and after, and keeps the better of those that would build."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, ContextManager, Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.script import write_script
from tftrt_board.advice.serving import CALIBRATION_NEEDS_IMPLICIT_BATCH
from tftrt_board.catalog import load_run
from tftrt_board.converter.hazards import Struck, to_repair
from tftrt_board.fixing import destination, improvement
from tftrt_board.fixing.given_model import GivenModel
from tftrt_board.fixing.rewriter_process import Attempt, NarrowedGraph, Rewriter, SiteRewrite
from tftrt_board.fixing.suggestion import Suggestion, suggest
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Dims
from tftrt_board.model.names import portable_name
from tftrt_board.model.release import dotted
from tftrt_board.model.run import AppliedRewrite, FixRecord, Recording
from tftrt_board.model.settings import CALIBRATED_DYNAMIC_SHAPES_SINCE, NO_CAP, Settings
from tftrt_board.readers.models import read_model
from tftrt_board.recording.convert import Converter
from tftrt_board.recording.feeds import Feed
from tftrt_board.recording.toolchain import Toolchain
from tftrt_board.recording.unconverted import read_unconverted
from tftrt_board.recording.writer import write_recording
from tftrt_board.rewriter.choices import Choices
from tftrt_board.rewriter.rules.table import DROPPED_ASSERTION, FIRST_TENSORFLOW

Announce = Callable[[str], ContextManager[None]]  # tells the user of a step that takes long
_MOST_REVISIONS = 4
_LOSES_ALL = (
    "The rewritten model gets no engine, though the original has sound ones. That happens where "
    "TensorFlow 1's loops or branches come together with a table, state or a second signature."
)


class FixFailed(Exception):
    """A check or a conversion failed, so no model is written. The message is for the user."""

    def __init__(self, message: str, runs: Mapping[str, Recording] = {}) -> None:
        super().__init__(message)
        self.runs = runs


class Converted(NamedTuple):
    recording: Recording
    analysis: Analysis


@dataclass
class Result:
    before: Converted
    after: Converted  # the conversion of the model that is written, rewritten or not
    attempt: Attempt
    is_changed: bool
    model: Path
    script: str
    suggestion: Optional[Suggestion]  # input sizes that would merge engines if they were fixed

    @property
    def runs(self) -> Dict[str, Recording]:
        if self.is_changed:
            return {"before": self.before.recording, "after": self.after.recording}
        return {"unchanged": self.after.recording}


class Fixer:
    def __init__(
        self,
        given: GivenModel,
        toolchain: Toolchain,
        precision: str,
        shapes: Mapping[str, Dims],
        examples: Sequence[Feed],
        choices: Choices,
        scratch: Path,
        announce: Announce,
    ) -> None:
        if toolchain.release < FIRST_TENSORFLOW:
            first = dotted(FIRST_TENSORFLOW)
            raise InputError(f"fix needs TensorFlow {first} or newer, and this is {toolchain.version}")
        if precision == "INT8" and toolchain.release < CALIBRATED_DYNAMIC_SHAPES_SINCE:
            raise InputError(CALIBRATION_NEEDS_IMPLICIT_BATCH)
        self._given = given
        self._toolchain = toolchain
        # Calibration needs a GPU and moves no op, so only the script does it.
        self._settings = Settings(
            precision_mode=precision,
            use_dynamic_shape=True,
            max_engines=NO_CAP,
            use_calibration=False if precision == "INT8" else None,
        )
        self._shapes = shapes
        self._choices = choices._replace(has_nms_plugin=toolchain.has_nms_plugin)
        self._inputs = "examples" if examples else "random"
        self._scratch = scratch
        self._announce = announce
        self._rewriter = Rewriter(given, toolchain, shapes, examples, scratch)

    def run(self) -> Result:
        with self._announce("Rewriting the model, and comparing its outputs"):
            attempt = self._rewriter.attempt(self._scratch / "first", self._choices)
        with self._announce("Converting the model as it is"):
            before = self._converted(self._rewriter.source)
        was_asked_for = self._choices.named or any(
            each.rule == DROPPED_ASSERTION.name for each in attempt.rewrites
        )
        # A placement with a hazard is no rival, however good it looks.
        must_change = bool(was_asked_for or to_repair(before.analysis.hazards))
        if not must_change and improvement.cannot_improve(before.analysis.counts):
            return self._unchanged(before, attempt)
        attempt, after = self._revised(attempt, before)
        left = to_repair(after.analysis.hazards)
        if must_change and (left or after is before):
            raise FixFailed(_why_unrepaired(attempt, left), {"before": before.recording})
        if must_change and not self._choices.named and improvement.loses_all(after.analysis, before.analysis):
            raise FixFailed(_LOSES_ALL, {"before": before.recording, "after": after.recording})
        if left or not (
            must_change or improvement.is_better(after.analysis, before.analysis, attempt.rewrites)
        ):
            return self._unchanged(before, attempt)
        destination.copy_extra_assets(self._rewriter.source, attempt.model)
        return self._result(before, after, attempt, attempt.model)

    def _revised(self, attempt: Attempt, before: Converted) -> Tuple[Attempt, Converted]:
        """The last attempt and its conversion, after rewriting again for as long as there is a reason."""
        after = self._conversion_of(attempt, before)
        unprofitable = improvement.unprofitable_sites(after.analysis, attempt.rewrites)
        barred = improvement.idle_sites(after.analysis, before.analysis, attempt.rewrites) | unprofitable
        tried, choices = self._choices, self._choices._replace(barred_sites=barred)
        for number in range(_MOST_REVISIONS):
            choices = improvement.without_hazards(choices, after.analysis, attempt.rewrites)
            if choices == tried:
                break
            with self._announce("Rewriting again, by what the conversion showed"):
                tried, attempt = choices, self._rewriter.attempt(self._scratch / f"again-{number}", choices)
            after = self._conversion_of(attempt, before)
        return replace(attempt, too_costly=[*attempt.too_costly, *sorted(unprofitable)]), after

    def _conversion_of(self, attempt: Attempt, before: Converted) -> Converted:
        """The conversion of the attempt's model. It is `before` if the attempt changed nothing."""
        is_changed = attempt.model.exists()
        # A model that cannot run, and has nothing to rewrite, needs no check.
        if attempt.failure and (is_changed or attempt.has_crashed):
            raise FixFailed(attempt.failure)
        if not is_changed:
            return before
        with self._announce("Converting the rewritten model"):
            after = self._converted(str(attempt.model))
        if after.recording.error:
            which = "the model, as it is and rewritten" if before.recording.error else "the rewritten model"
            runs = {"before": before.recording, "after": after.recording}
            raise FixFailed(f"The converter fails on {which}: {after.recording.error}", runs)
        return after

    def _unchanged(self, before: Converted, attempt: Attempt) -> Result:
        if before.recording.error:
            message = f"The converter fails on the model, and no rewrite helps: {before.recording.error}"
            raise FixFailed(" ".join([*attempt.notes, message]), {"before": before.recording})
        copy = self._scratch / "copy"
        destination.copy_model(self._rewriter.source, copy)
        return self._result(before, before, replace(attempt, rewrites=[], largest_error=0.0), copy)

    def _result(self, before: Converted, kept: Converted, attempt: Attempt, model: Path) -> Result:
        largest = {portable_name(name): size for name, size in attempt.overflows.items()}
        record = FixRecord(_by_rule(attempt.rewrites), self._inputs, largest)
        after = self._analysed(replace(kept.recording, fix=record))
        suggestion = suggest(attempt.narrowed_graphs, after.analysis.counts.engine_count, self._analysis_of)
        return Result(before, after, attempt, kept is not before, model, _script(after.analysis), suggestion)

    def _analysis_of(self, graph: NarrowedGraph) -> Analysis:
        stored = replace(read_model(graph.path), tensorflow_version=self._toolchain.version)
        return self._analysed(Recording(stored)).analysis

    def _converted(self, folder: str) -> Converted:
        model = read_unconverted(folder, self._given.signature)
        return self._analysed(Converter(model, self._toolchain).convert(self._settings, keep_in=None))

    def _analysed(self, recording: Recording) -> Converted:
        """Analyses a recording by writing and loading it, so the figures are those that the tab will show."""
        logdir = tempfile.mkdtemp(dir=self._scratch)
        write_recording(logdir, recording)
        return Converted(recording, load_run(logdir))


def _why_unrepaired(attempt: Attempt, left: Sequence[Struck]) -> str:
    causes = [
        f"{portable_name(each.op.name)} could not be repaired. {each.hazard.sentence}" for each in left[:1]
    ]
    return " ".join([*attempt.notes, *causes])


def _by_rule(rewrites: Sequence[SiteRewrite]) -> List[AppliedRewrite]:
    grouped: Dict[str, List[SiteRewrite]] = defaultdict(list)
    for rewrite in rewrites:
        grouped[rewrite.rule].append(rewrite)
    return [
        AppliedRewrite(rule, len(made), [portable_name(name) for each in made for name in each.ops])
        for rule, made in sorted(grouped.items())
    ]


def _script(analysis: Analysis) -> str:
    planner = analysis.planner
    assert planner is not None
    settings = planner.plan.settings if planner.plan else planner.present
    if settings.precision_mode == "INT8":
        return write_script(planner.target, replace(settings, use_calibration=True))
    return planner.script
