"""Decides which original, log, profile and layer export belongs to which conversion."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Callable, Dict, Iterator, List, Optional, Sequence, Tuple, TypeVar

from tftrt_board.analysis.counts import Counts
from tftrt_board.catalog.fit import (
    is_in_line,
    is_near,
    log_fit,
    may_have_become,
    nearest,
    original_fit,
    profile_fit,
)
from tftrt_board.catalog.items import ExportItem, Item, LogItem, ModelItem, PlanItem, ProfileItem
from tftrt_board.model.errors import Notice
from tftrt_board.model.run import Role, RunKind

_I = TypeVar("_I", bound=Item)


@dataclass
class RunParts:
    """What makes up one run. `main` is a model, unless a log, profile, layer export or plan stands alone."""

    main: Item
    original: Optional[ModelItem] = None
    logs: List[LogItem] = field(default_factory=list)
    profile: Optional[ProfileItem] = None
    original_profile: Optional[ProfileItem] = None
    exports: List[ExportItem] = field(default_factory=list)
    plans: List[PlanItem] = field(default_factory=list)  # of a recorded run's engines
    # A viewer can set aside what a recorded run holds itself.
    uses_recorded_original: bool = True
    uses_recorded_log: bool = True

    @property
    def kind(self) -> RunKind:
        has_failed = isinstance(self.main, LogItem) and self.main.has_failed
        return RunKind.FAILED if has_failed else self.main.run_kind

    @property
    def counts(self) -> Optional[Counts]:
        return self.main.counts if isinstance(self.main, ModelItem) else None

    def attached(self) -> List[Tuple[Role, Item]]:
        roles: Dict[Role, Sequence[Optional[Item]]] = {
            Role.ORIGINAL: [self.original],
            Role.LOG: self.logs,
            Role.PROFILE: [self.profile, self.original_profile],
            Role.ENGINE_LAYERS: self.exports,
        }
        return [
            (role, item) for role, items in roles.items() for item in items if item and item is not self.main
        ]


class Pairer:
    def __init__(self, models: Sequence[ModelItem]) -> None:
        self.notices: List[Notice] = []
        self._models = models
        self._runs = {model: RunParts(model) for model in models}
        self._alone: List[RunParts] = []

    def runs(self) -> List[RunParts]:
        return [*self._runs.values(), *self._alone]

    def _only(self, item: Item, fits: Sequence[_I], what: str) -> Optional[_I]:
        if len(fits) > 1:
            names = " and ".join(fit.source.name for fit in fits[:4])
            message = (
                f"is left unpaired: {names} fit equally well as its {what}. Move it nearer to one, or "
                "choose one"
            )
            self.notices.append(Notice(item.source.file.name, message, is_problem=False))
        return fits[0] if len(fits) == 1 else None

    def pair_originals(self) -> None:
        plain = [model for model in self._models if not model.is_converted]
        # Pruning by hand leaves the converter's traces too, but keeps nodes that Grappler would take.
        traced = [model for model in self._models if not (model.engines or model.is_recorded_conversion)]
        for model in self._models:
            if model.is_converted and not model.has_original:
                larger = [other for other in traced if model.engines and len(other.names) > len(model.names)]
                self._give_original(model, plain, larger)
        taken = {parts.original for parts in self._runs.values()}
        for model in plain:
            if model not in taken:
                self._give_original(model, [other for other in plain if may_have_become(other, model)])
        for original in {parts.original for parts in self._runs.values()}:
            if original:
                del self._runs[original]

    def _give_original(self, model: ModelItem, *choices: Sequence[ModelItem]) -> None:
        for candidates in choices:
            if fits := nearest(model, candidates, partial(original_fit, model)):
                self._runs[model].original = self._only(model, fits, "original")
                return

    def pair_logs(self, logs: Sequence[LogItem]) -> None:
        models = [model for model in self._runs if model.counts]
        claims: Dict[ModelItem, List[LogItem]] = {}
        for log in logs:
            # Any job on a machine without TensorRT warns of that, which says nothing of the models here.
            is_idle_warning = log.lacks_tensorrt and not (log.is_conversion or log.has_runtime)
            is_another_jobs = is_idle_warning and not (log.made_converter or log.has_failed)
            subjects = [] if is_another_jobs or log.has_failed else list(self._subjects(log, models))
            for model in subjects:
                claims.setdefault(model, []).append(log)
            if not subjects and not (is_another_jobs and models):
                self._alone.append(RunParts(log, logs=[log]))
        for model, claimants in claims.items():
            self._give_logs(model, claimants)

    def _give_logs(self, model: ModelItem, claimants: Sequence[LogItem]) -> None:
        conversions = [log for log in claimants if log.is_conversion]
        # Of several that fit alike, the last one is the conversion that overwrote the others' model.
        chosen = nearest(model, conversions, partial(log_fit, model=model))[-1:]

        def adds_to_it(log: LogItem) -> bool:
            # A log that names nothing, in another folder than the model's own log, is another job's.
            could_be_its_setup = not chosen or is_in_line(log, model)
            return log.has_runtime or (not log.is_conversion and could_be_its_setup)

        others = [log for log in claimants if log not in chosen]
        self._runs[model].logs = chosen + list(filter(adds_to_it, others))
        for log in others:
            # A repeat within one file, as each MPI rank prints, is not worth a run.
            if not adds_to_it(log) and log.source is not chosen[0].source:
                self._alone.append(RunParts(log, logs=[log]))

    def _subjects(self, log: LogItem, models: Sequence[ModelItem]) -> Iterator[ModelItem]:
        """The model that a log is about. A server's log can be about several."""
        fit = partial(log_fit, log)
        if log.is_conversion or not log.engines_run:
            if subject := self._only(log, nearest(log, models, fit), "model"):
                yield subject
            return
        left = {name for model in models for name in log.engines_run.intersection(model.engines)}
        while left:
            owners = [model for model in models if left.issubset(model.engines)]
            first = min(left)
            fits = nearest(log, owners or [model for model in models if first in model.engines], fit)
            if subject := self._only(log, fits, "model"):
                yield subject
            left.difference_update([first], *(model.engines for model in fits))

    def pair_profiles(self, profiles: Sequence[ProfileItem]) -> None:
        for item in reversed(profiles):  # the profiler's folders sort by time, and the newest wins
            fits = nearest(item, self._models, partial(profile_fit, item))
            model = self._only(item, fits, "model")
            users = [parts for parts in self._runs.values() if model and parts.original is model]
            if model in self._runs and self._runs[model].profile is None:
                self._runs[model].profile = item
            elif users and users[0].original_profile is None:
                for parts in users:
                    parts.original_profile = item
            else:
                self._alone.append(RunParts(item, profile=item))

    def pair_exports(
        self, exports: Sequence[ExportItem], fit: Callable[[ExportItem, ModelItem], bool]
    ) -> None:
        for item in exports:
            models = [model for model in self._runs if model.engines and is_near(item, model)]
            model = self._only(item, nearest(item, models, partial(fit, item)), "model")
            if model:
                self._runs[model].exports.append(item)
            else:
                self._alone.append(RunParts(item, exports=[item]))

    def pair_plans(self, plans: Sequence[PlanItem]) -> None:
        """A plan is a run of its own only if no model or export shows its layers. This reads none."""
        exported = [item for parts in self.runs() for item in parts.exports]
        for item in plans:
            owners = [
                model for model in self._runs if (item.engine, item.source.file.size) in model.plan_sizes
            ]
            recorded = nearest(item, [model for model in owners if not model.holds_plans], lambda _: 1.0)
            if len(recorded) == 1:
                self._runs[recorded[0]].plans.append(item)
            elif not any(model.holds_plans for model in owners) and not _is_exported(item, plans, exported):
                self._alone.append(RunParts(item))


def _is_exported(plan: PlanItem, plans: Sequence[PlanItem], exports: Sequence[ExportItem]) -> bool:
    """By an export in its folder that is named after it, or by any there if it is the folder's only plan."""
    beside = [item.source.stem for item in exports if item.source.folder == plan.source.folder]
    if not beside:
        return False
    is_only = sum(other.source.folder == plan.source.folder for other in plans) == 1
    return is_only or any(f"{stem}.".startswith(f"{plan.source.stem}.") for stem in beside)
