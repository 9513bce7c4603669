"""Rewrites a model, converts it before and after, and keeps the better of those that would build."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, ContextManager, Dict, List, Mapping, Optional, Sequence, Tuple

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.plan.after_fix import FIX_SETTINGS
from tftrt_board.advice.script import write_script
from tftrt_board.advice.serving import CALIBRATION_NEEDS_IMPLICIT_BATCH
from tftrt_board.catalog import load_run
from tftrt_board.converter.hazards import to_repair
from tftrt_board.fixing import improvement
from tftrt_board.fixing.converted import Converted, failure_words
from tftrt_board.fixing.request import Request
from tftrt_board.fixing.rewriter_process import Attempt, NarrowedGraph, SiteRewrite, attempt_rewriting
from tftrt_board.fixing.suggestion import Suggestion, suggest, why_no_engine
from tftrt_board.model.errors import InputError
from tftrt_board.model.names import portable_name
from tftrt_board.model.release import dotted
from tftrt_board.model.run import AppliedRewrite, FixRecord, Recording
from tftrt_board.model.settings import CALIBRATED_DYNAMIC_SHAPES_SINCE
from tftrt_board.readers.models import read_model
from tftrt_board.recording.convert import Converter
from tftrt_board.recording.toolchain import Toolchain
from tftrt_board.recording.unconverted import Unconverted, read_unconverted
from tftrt_board.recording.writer import write_recording
from tftrt_board.rewriter.choices import Choices
from tftrt_board.rewriter.hazards.arithmetic import folded_to_broadcast
from tftrt_board.rewriter.rules.table import DROPPED_ASSERTION, EXPLICIT_STATE, FIRST_TENSORFLOW

Announce = Callable[[str], ContextManager[None]]  # tells the user of a step that takes long
_MOST_REVISIONS = 4
_ASKED_FOR = (DROPPED_ASSERTION.name, EXPLICIT_STATE.name)
# Only the weights show that hazard, and the analysis of a conversion has none.
_REPAIRS_BY_WEIGHTS = [each.rewrite.name for each in folded_to_broadcast.repairs]


class FixFailed(Exception):
    """A check or a conversion failed, so no model is written. The message is for the user."""

    def __init__(self, message: str, runs: Mapping[str, Recording] = {}) -> None:
        super().__init__(message)
        self.runs = runs


@dataclass
class Result:
    before: Converted
    after: Converted  # the conversion of the model that is written, rewritten or not
    attempt: Attempt
    is_changed: bool
    suggestion: Optional[Suggestion]  # input sizes that would merge engines if they were fixed

    @property
    def script(self) -> str:
        planner, record = self.after.analysis.planner, self.after.recording.fix
        assert planner is not None and record is not None
        settings = planner.plan.settings if planner.plan else planner.present
        if settings.precision_mode == "INT8":
            settings = replace(settings, use_calibration=True)
        has_examples = record.inputs == "examples"
        target = planner.target._replace(keeps_interface=True, has_examples=has_examples, drops_denylist=True)
        return write_script(target, settings)

    @property
    def runs(self) -> Dict[str, Recording]:
        if self.is_changed:
            return {"before": self.before.recording, "after": self.after.recording}
        return {"unchanged": self.after.recording}


class Fixer:
    def __init__(self, request: Request, toolchain: Toolchain, scratch: Path, announce: Announce) -> None:
        precision = request.precision
        if toolchain.release < FIRST_TENSORFLOW:
            first = dotted(FIRST_TENSORFLOW)
            raise InputError(f"fix needs TensorFlow {first} or newer, and this is {toolchain.version}")
        if precision == "INT8" and toolchain.release < CALIBRATED_DYNAMIC_SHAPES_SINCE:
            raise InputError(CALIBRATION_NEEDS_IMPLICIT_BATCH)
        self._request = request
        self._toolchain = toolchain
        # Calibration needs a GPU and moves no op, so only the script does it.
        use_calibration = False if precision == "INT8" else None
        self._settings = replace(FIX_SETTINGS, precision_mode=precision, use_calibration=use_calibration)
        self._choices = request.choices._replace(has_nms_plugin=toolchain.has_nms_plugin)
        self._scratch = scratch
        self._announce = announce

    def run(self) -> Result:
        with self._announce("Rewriting the model, and comparing its outputs"):
            attempt = self._attempt("first", self._choices)
        with self._announce("Converting the model as it is"):
            before = self._converted(self._request.model, attempt)
        was_asked_for = self._choices.named or any(each.rule in _ASKED_FOR for each in attempt.rewrites)
        # A placement with a hazard is no rival, however good it looks.
        has_hidden_hazard = any(each.rule in _REPAIRS_BY_WEIGHTS for each in attempt.rewrites)
        must_change = was_asked_for or has_hidden_hazard or to_repair(before.analysis.hazards)
        result = (self._repaired if must_change else self._improved)(attempt, before)
        if not result.after.analysis.counts.engine_count:
            raise FixFailed(
                why_no_engine(result.after.analysis, result.suggestion, self._request), result.runs
            )
        return result

    def _repaired(self, attempt: Attempt, before: Converted) -> Result:
        attempt, after = self._revised(attempt, before)
        left = to_repair(after.analysis.hazards)
        if left:
            message = f"{portable_name(left[0].op.name)} could not be repaired. {left[0].hazard.sentence}"
            raise FixFailed(message, {"before": before.recording})
        return self._result(before, after, attempt)

    def _improved(self, attempt: Attempt, before: Converted) -> Result:
        if not improvement.cannot_improve(before.analysis.counts):
            attempt, after = self._revised(attempt, before)
            is_sound = after is not before and not to_repair(after.analysis.hazards)
            if is_sound and improvement.is_better(after, before, attempt.rewrites):
                return self._result(before, after, attempt)
        if before.recording.error:
            message = f"The converter fails on the model, and no rewrite helps: {failure_words(before)}"
            raise FixFailed(message, {"before": before.recording})
        return self._result(before, before, replace(attempt, rewrites=[], largest_error=0.0))

    def _attempt(self, name: str, choices: Choices) -> Attempt:
        attempt = attempt_rewriting(self._request, choices, self._toolchain, self._scratch / name)
        if attempt.failure and attempt.is_fatal:
            raise FixFailed(attempt.failure)
        return attempt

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
                tried, attempt = choices, self._attempt(f"again-{number}", choices)
            after = self._conversion_of(attempt, before)
        return replace(attempt, too_costly=[*attempt.too_costly, *sorted(unprofitable)]), after

    def _conversion_of(self, attempt: Attempt, before: Converted) -> Converted:
        """The conversion of the attempt's model. It is `before` if the attempt changed nothing."""
        if not attempt.model.exists():  # a model with nothing to rewrite needs no check
            return before
        if attempt.failure:
            raise FixFailed(attempt.failure)
        with self._announce("Converting the rewritten model"):
            after = self._converted(
                read_unconverted(str(attempt.model), self._request.model.signature), attempt
            )
        if after.recording.error:
            which = "the model, as it is and rewritten" if before.recording.error else "the rewritten model"
            runs = {"before": before.recording, "after": after.recording}
            raise FixFailed(f"The converter fails on {which}: {failure_words(after)}", runs)
        return after

    def _result(self, before: Converted, kept: Converted, attempt: Attempt) -> Result:
        largest = {portable_name(name): size for name, size in attempt.overflows.items()}
        inputs = "examples" if self._request.examples else "random"
        record = FixRecord(_by_rule(attempt.rewrites), inputs, largest, attempt.served_shapes)
        recording = replace(kept.recording, fix=record)
        after = replace(kept, recording=recording, analysis=self._analysed(recording))
        suggestion = suggest(attempt.narrowed_graphs, after.analysis, self._analysis_of)
        return Result(before, after, attempt, kept is not before, suggestion)

    def _analysis_of(self, graph: NarrowedGraph) -> Analysis:
        stored = replace(read_model(graph.path), tensorflow_version=self._toolchain.version)
        return self._analysed(Recording(stored))

    def _converted(self, model: Unconverted, attempt: Attempt) -> Converted:
        recording = Converter(model, self._toolchain).convert(self._settings, keep_in=None)
        return Converted(recording, self._analysed(recording), next(iter(attempt.served_shapes), {}))

    def _analysed(self, recording: Recording) -> Analysis:
        """Analyses a recording by writing and loading it, so the figures are those that the tab will show."""
        logdir = tempfile.mkdtemp(dir=self._scratch)
        write_recording(logdir, recording)
        return load_run(logdir)


def _by_rule(rewrites: Sequence[SiteRewrite]) -> List[AppliedRewrite]:
    grouped: Dict[str, List[SiteRewrite]] = defaultdict(list)
    for rewrite in rewrites:
        grouped[rewrite.rule].append(rewrite)
    return [
        AppliedRewrite(rule, len(made), [portable_name(name) for each in made for name in each.ops])
        for rule, made in sorted(grouped.items())
    ]
