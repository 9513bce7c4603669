"""Puts a plan together from the search, the findings' needs and the present settings."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import reduce
from typing import Dict, FrozenSet, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.advice.fix_command import fix_command
from tftrt_board.advice.hazard_wording import left_to_the_user
from tftrt_board.advice.plan import notes, steps
from tftrt_board.advice.plan.after_fix import after_fix, lasting_engines
from tftrt_board.advice.plan.denylist import types_to_allow
from tftrt_board.advice.plan.obstacles import obstacle_to_a_script, obstacle_to_dynamic_shapes
from tftrt_board.advice.plan.present import present_settings
from tftrt_board.advice.plan.score import Scorer
from tftrt_board.advice.plan.search import Choice, best_choice
from tftrt_board.advice.plan.steps import Step
from tftrt_board.advice.script import Target, target_of, write_script
from tftrt_board.advice.script.keywords import covers_a_range
from tftrt_board.advice.script.shapes import has_open_sizes
from tftrt_board.converter.decisions import ConverterDecisions
from tftrt_board.converter.hazards import Struck, to_repair
from tftrt_board.converter.settings import known_settings
from tftrt_board.converter.version import tensorflow_release
from tftrt_board.converter.what_if import Prediction
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Op
from tftrt_board.model.memo import memoized, memoized_property
from tftrt_board.model.run import Finding, Need
from tftrt_board.model.settings import NO_CAP, Change, Settings
from tftrt_board.rewriter.hazards.table import IMPLICIT

# A need of these findings can be just a build before saving, which the script always does.
_MAY_ONLY_WANT_A_BUILD = ("not_prebuilt", "cache_too_small")

NativeOps = Dict[str, List[Op]]  # by reason code, the commonest first


class Placement(NamedTuple):
    engine_count: int
    coverage: Optional[float]  # None if the file does not hold the engines' contents
    flops_share: Optional[float]


@dataclass
class Plan:
    settings: Settings  # every setting, changed or not
    change: Change  # the what-if that gives `predicted`. It is empty if no op moves
    now: Placement
    predicted: Placement  # for the settings alone
    after_fix: Optional[Placement]  # where the steps end, if they have `fix` and that can be predicted
    steps: List[Step]  # in the order of doing
    without_fix: List[Step]  # the way by settings alone, if the steps have `fix`
    offers_settings: bool  # whether `steps` or `without_fix` lead to `settings`
    kept: List[str]  # the user's own choices that stay
    offers: List[str]  # what else the user may choose, at a price
    still_native: NativeOps  # with the settings alone
    native_at_end: NativeOps  # after all the steps
    ending: Prediction  # the placement after all the steps
    notes: List[str]  # what to know before relying on it
    keeps_settings: bool  # no setting changes, so the plan only asks for `fix`
    fixable_ops: int  # how many of the ops that the settings leave native `fix` would rewrite
    fix_command: Optional[str]


class Planner:
    """Makes the plan for a real run of a model. `findings` are those that do not depend on the plan."""

    def __init__(self, decisions: ConverterDecisions, findings: Sequence[Finding]) -> None:
        self._decisions = decisions
        self._facts = facts = decisions.facts
        self._needs = [(finding, finding.need) for finding in findings if finding.need]
        self._left_to_user = list(filter(_is_left_to_user, findings))
        self._scorer = Scorer(facts)
        target = target_of(facts)
        served_batch = max((need.batch for _, need in self._needs), default=0)
        self.target: Target = target._replace(served_batch=served_batch)
        self.present = present_settings(decisions, self.target)
        self._known = known_settings(facts.run)
        self.why_no_script = obstacle_to_a_script(self.target, facts)
        needed = self._present_with(need for _, need in self._needs)
        self.why_not_dynamic = obstacle_to_dynamic_shapes(self.target, needed)

    @memoized_property
    def allowed(self) -> FrozenSet[str]:
        """The op types to take off the denylist."""
        return types_to_allow(self._decisions, self.present.op_denylist or (), self._modes, self._scorer)

    @memoized
    def in_mode(self, use_dynamic_shape: bool) -> Prediction:
        """The prediction for one batch mode, with every acceptable segment as an engine.

        Any other minimum size or cap is a cheap variation of it.
        """
        assumed = self.allowed.union(*(need.assume_supported for _, need in self._needs))
        change = Change(
            use_dynamic_shape=use_dynamic_shape,
            minimum_segment_size=1,
            max_engines=NO_CAP,
            assume_supported=assumed,
        )
        return self._decisions.predict(change)

    @memoized_property
    def choice(self) -> Choice:
        present = self._present_choice
        least_size = max((need.settings.minimum_segment_size or 1 for _, need in self._needs), default=1)
        if self._facts.counts.coverage is None:
            return present._replace(minimum_segment_size=max(present.minimum_segment_size, least_size))
        return best_choice(present, self._modes, least_size, self.in_mode, self._scorer)

    @memoized_property
    def _modes(self) -> List[bool]:
        """The values that use_dynamic_shape may take."""
        # Never go back to implicit batch mode: what it would refuse is too hard to predict.
        modes = [bool(self.present.use_dynamic_shape)]
        if not (self.present.use_dynamic_shape or self.why_not_dynamic):
            modes.append(True)
        # Only the other mode ends a hazard that only implicit batch mode has.
        is_forced = any(each.hazard.modes == IMPLICIT for each in self._decisions.hazards)
        return modes[-1:] if is_forced else modes

    @memoized_property
    def prediction(self) -> Prediction:
        """The prediction for the chosen settings, whether or not they are the present ones."""
        return self.in_mode(self.choice.use_dynamic_shape).varied(Change(**self.choice._asdict()))

    @memoized_property
    def plan(self) -> Optional[Plan]:
        """The plan, or None if nothing is worth changing or no script can be written."""
        planned, change = self._planned_settings(), self._change()
        is_broken = any(finding.severity == "error" for finding, _ in self._needs)
        keeps_settings, fixable = not (change or planned != self.present or is_broken), self._fixable()
        unfit = self._unfit_engines()
        needs_fix = bool(fixable or self._to_repair or unfit)
        if self.why_no_script or (keeps_settings and not needs_fix):
            return None
        if not keeps_settings and _wants_a_range(self.target, planned):
            planned = replace(planned, dynamic_shape_profile_strategy="Range")
        command = fix_command(self.target.signature_key, planned.precision_mode)
        by_settings = [] if keeps_settings else list(self._setting_steps(planned))
        if needs_fix:
            is_denied = bool(self.allowed or planned.op_denylist)
            own_steps = [
                steps.fix_step(self.target, planned, command, self._to_repair, fixable, is_denied, unfit)
            ]
            own_steps += [Step(need.step, need.why) for _, need in self._needs if need.batch]
        else:
            own_steps = by_settings
        ending = after_fix(self._decisions, self.in_mode(self._modes[-1])) if needs_fix else None
        without_fix = by_settings if needs_fix and not self._to_repair else []
        offers_settings = bool(without_fix) or not needs_fix
        return Plan(
            planned,
            change,
            self._placement_now(),
            self._placement_of(self.prediction) if change else self._placement_now(),
            self._placement_after_fix(ending) if ending else None,
            [
                *map(steps.put_right, self._left_to_user),
                *own_steps,
                *steps.last_steps(self.target, planned, needs_fix),
            ],
            without_fix,
            offers_settings,
            steps.kept_settings(self._chosen_by_user(), planned),
            steps.offers(planned),
            self._still_native(self.prediction),
            self._still_native(ending or self.prediction),
            ending or self.prediction,
            [
                *self.prediction.notes,
                *left_to_the_user(self._hazards),
                *notes.assumptions(self._facts, self.target, self._known, planned),
                *(notes.inferred_minimum(self._known, self.present, planned) if offers_settings else ()),
            ],
            keeps_settings,
            len(fixable),
            command if needs_fix else None,
        )

    @memoized_property
    def script(self) -> str:
        """The script for the plan's settings, or for the present ones if there is no plan."""
        if self.why_no_script:
            raise InputError(self.why_no_script)
        settings = self.plan.settings if self.plan else self.present
        target = self.target._replace(drops_denylist=bool(self.allowed))
        return write_script(target, settings, needs_repair=bool(self._to_repair))

    @memoized_property
    def _hazards(self) -> List[Struck]:
        """Those of the engines that the script would make."""
        is_as_now = self._facts.graph.engines and not self._change()
        return self._decisions.hazards if is_as_now else self.prediction.hazards

    @property
    def _moves_to_another_release(self) -> bool:
        return self.target.tensorflow != tensorflow_release(self._facts.run)

    @property
    def _to_repair(self) -> List[Struck]:
        return to_repair(self._hazards)

    @property
    def _present_choice(self) -> Choice:
        return Choice(*(getattr(self.present, name) for name in Choice._fields))

    def _needs_to_meet(self) -> Iterator[Tuple[Finding, Need]]:
        for finding, need in self._needs:
            only_wants_a_cache = need.settings.given().keys() == {"maximum_cached_engines"}
            if not (only_wants_a_cache and self.choice.use_dynamic_shape):  # one engine then serves a range
                yield finding, need

    def _present_with(self, needs: Iterable[Need]) -> Settings:
        return reduce(Settings.overridden_by, (need.settings for need in needs), self.present)

    def _planned_settings(self) -> Settings:
        planned = self._present_with(need for _, need in self._needs_to_meet())
        still_denied = tuple(each for each in planned.op_denylist or () if each not in self.allowed)
        planned = planned.overridden_by(Settings(**self.choice._asdict(), op_denylist=still_denied))
        if planned.use_dynamic_shape and not self.present.use_dynamic_shape:
            return replace(planned, dynamic_shape_profile_strategy="Range")
        return planned

    def _change(self) -> Change:
        chosen, present = self.choice._asdict(), self._present_choice._asdict()
        changed = {name: value for name, value in chosen.items() if value != present[name]}
        assumed = self.prediction.change.assume_supported
        gains_its_first_engine = self.prediction.engine_count and not self._facts.graph.engines
        if self._moves_to_another_release:  # where the defaults can be others
            return Change(**chosen, assume_supported=assumed)
        if not (changed or assumed or gains_its_first_engine):
            return Change()
        # Spell out a limit that the files do not state, so that the what-if uses the script's value.
        if self._known.minimum_segment_size is None or gains_its_first_engine:
            changed["minimum_segment_size"] = self.choice.minimum_segment_size
        if self._known.max_engines is None and self.choice.max_engines != NO_CAP:
            changed["max_engines"] = self.choice.max_engines
        return Change(**changed, assume_supported=assumed)

    def _setting_steps(self, planned: Settings) -> Iterator[Step]:
        if self._moves_to_another_release:
            yield steps.release_step(self.target, tensorflow_release(self._facts.run))
        if self.prediction.engine_count and not self._facts.graph.engines:
            yield steps.FIRST_CONVERSION
        for finding, need in self._needs_to_meet():
            if need.settings or finding.code not in _MAY_ONLY_WANT_A_BUILD:
                yield Step(need.step, need.why)
        if self.allowed:
            yield steps.denylist_step(self.allowed, self.present, self.target)
        present = self.present
        needed_sizes = {need.settings.minimum_segment_size for _, need in self._needs}
        if self.choice.minimum_segment_size in needed_sizes:  # a need's step has already asked for this size
            present = replace(present, minimum_segment_size=self.choice.minimum_segment_size)
        yield from steps.placement_steps(self._decisions, present, planned, self.prediction, self._scorer)
        if planned.use_dynamic_shape and present.use_dynamic_shape and covers_a_range(planned):
            is_asked = any(need.settings.dynamic_shape_profile_strategy for _, need in self._needs)
            yield from [] if covers_a_range(present) or is_asked else [steps.RANGE_PROFILE]

    def _placement_now(self) -> Placement:
        counts = self._facts.counts
        flops_share = None if counts.coverage is None else self._facts.work.share_in_engines
        return Placement(counts.engine_count, counts.coverage, flops_share)

    def _placement_of(self, prediction: Prediction) -> Placement:
        if self._facts.counts.coverage is None:
            return self._placement_now()
        op_ids = [op_id for segment in prediction.engines for op_id in segment.ops]
        flops_share = self._scorer.flops_share(op_ids) if self._scorer.knows_flops else None
        return Placement(prediction.engine_count, self._scorer.op_share(op_ids), flops_share)

    def _placement_after_fix(self, ending: Prediction) -> Placement:
        return self._placement_of(ending)._replace(engine_count=lasting_engines(ending, self._facts))

    def _still_native(self, prediction: Prediction) -> NativeOps:
        by_code: NativeOps = defaultdict(list)
        for op_id, reason in prediction.native_reasons.items():
            by_code[reason.code].append(self._facts.graph.ops[op_id])
        return dict(sorted(by_code.items(), key=lambda group: -len(group[1])))

    def _fixable(self) -> List[Op]:
        ops, reasons = self._facts.graph.ops, self._decisions.reasons.items()
        marked = [op_id for op_id, reason in reasons if reason.rewrite]
        return [ops[op_id] for op_id in marked if op_id in self.prediction.native_reasons]

    def _unfit_engines(self) -> int:
        """How many engines of the selection only `fix` rules out: the present ones, or else the planned."""
        unfit = self._facts.selection.unfit_for_engines
        if not unfit or self._facts.run.recording.fix:
            return 0
        now = sum(not unfit.isdisjoint(engine.members) for engine in self._facts.graph.engines.values())
        return now or sum(not unfit.isdisjoint(segment.ops) for segment in self.prediction.engines)

    def _chosen_by_user(self) -> Settings:
        """The present settings, without a precision that is only assumed."""
        is_assumed = notes.is_precision_assumed(self._known, self.present)
        return replace(self.present, precision_mode=None) if is_assumed else self.present


def _wants_a_range(target: Target, planned: Settings) -> bool:
    return bool(planned.use_dynamic_shape) and has_open_sizes(target) and not covers_a_range(planned)


def _is_left_to_user(finding: Finding) -> bool:
    """Whether a finding's fault would spoil the next conversion too, and no setting is known to end it."""
    is_grave = finding.severity == "error" or finding.code == "version_mismatch"
    return is_grave and finding.need is None
