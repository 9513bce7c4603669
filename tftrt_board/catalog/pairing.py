"""Decides which original, log, profile and layer export belongs to which conversion."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field
from functools import partial
from typing import Callable, Dict, Iterator, List, Optional, Sequence, Tuple, TypeVar

from tftrt_board.analysis.outline import LANDMARKS, MOST, contradiction, retyped, share
from tftrt_board.analysis.wording import shared_length
from tftrt_board.catalog.items import ExportItem, Item, LogItem, ModelItem, ProfileItem, portable
from tftrt_board.model.errors import Notice
from tftrt_board.model.graph import LOWERED
from tftrt_board.model.run import Role

_I = TypeVar("_I", bound=Item)
_Distance = Tuple[int, int, bool]
_ADDED_TYPES = LOWERED | {"Transpose", "DataFormatDimMap", "DataFormatVecPermute"}  # by the converter
_NEARLY_ALL = 0.9
_KEPT_BY_FOLDING = 0.7
_SIMILAR_SIZES = 0.75


@dataclass
class RunParts:
    """What makes up one run. `main` is a model, unless a log, a profile or a layer export stands alone."""

    main: Item
    original: Optional[ModelItem] = None
    logs: List[LogItem] = field(default_factory=list)
    profile: Optional[ProfileItem] = None
    original_profile: Optional[ProfileItem] = None
    exports: List[ExportItem] = field(default_factory=list)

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


def _distance(item: Item, other: Item) -> _Distance:
    """Steps up to the folder that they share, steps down, and whether one is not named after the other."""
    here, there = item.source.folder, other.source.folder
    shared = shared_length(here, there)
    stems = {posixpath.splitext(posixpath.basename(each.source.name))[0].lower() for each in (item, other)}
    return len(here) - shared, len(there) - shared, len(stems) > 1


def is_near(item: Item, model: Item) -> bool:
    """Where the content says little, only a neighbour, or a file above or below the model, is trusted."""
    up, down, _ = _distance(item, model)
    return min(up, down) == 0 or up == down == 1


def nearest(item: Item, candidates: Sequence[_I], fit: Callable[[_I], float]) -> List[_I]:
    """The best fits among the nearest candidates that fit at all. More than one is a tie."""
    by_distance: Dict[_Distance, List[_I]] = {}
    for candidate in candidates:
        by_distance.setdefault(_distance(item, candidate), []).append(candidate)
    for distance in sorted(by_distance):
        best = best_fits(by_distance[distance], fit)
        if best:
            return best
    return []


def best_fits(candidates: Sequence[_I], fit: Callable[[_I], float]) -> List[_I]:
    fits = [(fit(candidate), candidate) for candidate in candidates]
    best = max((score for score, _ in fits), default=0.0)
    return [candidate for score, candidate in fits if score == best > 0]


def why_not_original(conversion: ModelItem, original: ModelItem) -> Optional[str]:
    """Keras gives unrelated models the same names, so these alone are not enough."""
    outlines = (original.outline, *original.other_outlines)
    objections = [contradiction(conversion.outline, outline) for outline in outlines]
    return objections[0] if all(objections) else None


def original_fit(conversion: ModelItem, original: ModelItem) -> float:
    is_newer = original.release and conversion.release and original.release > conversion.release
    if is_newer or not conversion.outline.op_names or why_not_original(conversion, original):
        return 0.0
    shared_names = share(conversion.outline.op_names, original.names)
    # A deeper model of one family has the names too, but has many others.
    likeness = round(shared_names + share(original.outline.op_names, conversion.names), 1)
    is_same_release = original.release is not None and original.release == conversion.release
    return likeness + 0.5 if is_same_release else likeness


def log_fit(log: LogItem, model: ModelItem) -> float:
    """0 if the log is not about this model. Above 1 where names bear it out, and the higher the better."""
    if log.engine_count is not None and log.engine_count != len(model.engines):
        return 0.0
    hides_engine_contents = model.counts is not None and model.counts.unknown_engines > 0
    logged_names = log.refused if hides_engine_contents else log.names
    shared_names = share(logged_names, model.names)
    if logged_names and shared_names <= MOST:
        return 0.0
    if _has_other_ops(log, model, hides_engine_contents):
        return 0.0
    if log.engines:
        return _fit_by_engines(log, model, shared_names)
    if logged_names:
        return 1 + shared_names
    if log.engines_run:
        return share(log.engines_run, frozenset(model.engines))
    return 1.0 if _could_be_about(log, model) and is_near(log, model) else 0.0


def _has_other_ops(log: LogItem, model: ModelItem, hides_engine_contents: bool) -> bool:
    """Whether the log's op types are another model's, whatever the names."""
    types = model.outline.types
    if retyped(log.types, types):
        return True
    logged = log.refused_types if hides_engine_contents else log.refused_types.union(log.types.values())
    outlines = (model.outline, *model.other_outlines)
    if (logged & LANDMARKS).difference(*(outline.landmarks for outline in outlines)):
        return True
    # A terse log has only the types to go by. Some of them may have been folded away since.
    refused = log.refused_types - _ADDED_TYPES
    is_terse = bool(refused) and not log.names
    return is_terse and model.is_converted and refused.isdisjoint(types.values())


def _fit_by_engines(log: LogItem, model: ModelItem, shared_names: float) -> float:
    has_the_logged_engines = log.engines.keys() <= model.engines.keys()
    if has_the_logged_engines:
        size_likeness = _size_likeness(log, model)
        return 1 + shared_names + size_likeness if size_likeness > _SIMILAR_SIZES else 0.0
    # Engine numbers depend on what the process converted before, so node names may vouch instead.
    has_as_many_engines = log.engine_count is not None
    return 1 + shared_names if has_as_many_engines and shared_names > _NEARLY_ALL else 0.0


def _could_be_about(log: LogItem, model: ModelItem) -> bool:
    """For a log that names nothing."""
    if log.has_runtime:
        return bool(model.engines)
    return not (log.lacks_tensorrt and model.engines)


def _size_likeness(log: LogItem, model: ModelItem) -> float:
    """Grappler goes on to fold an engine's nodes, and constants are copied in, so sizes are only close."""
    sizes = [
        (nodes, model.engines[name])
        for name, nodes in log.engines.items()
        if nodes and model.engines[name] > 1
    ]
    slack = 4 * len(sizes) + 1
    difference = sum(abs(logged - held) for logged, held in sizes)
    return 1 - difference / (sum(map(max, sizes)) + slack)


def profile_fit(item: ProfileItem, model: ModelItem) -> float:
    ops = item.profile.ops
    engines = {name.rpartition("/")[2] for name, op in ops.items() if op.type == "TRTEngineOp"}
    if not engines <= model.engines.keys():
        return 0.0
    names = portable(name for name, op in ops.items() if not op.type.startswith("_"))
    # A caller adds scopes of its own in front, and a training step runs much that serving does not.
    found = sum(any(tail in model.names for tail in _tails(name)) for name in names) + len(engines)
    if found > MOST * min(len(names), len(model.outline.op_names)):
        agrees_on_engines = bool(engines) == bool(model.engines)
        return round(found / len(names), 1) + (2 if agrees_on_engines else 1)
    is_unnamed = not names and is_near(item, model)
    return float(bool(engines) or is_unnamed)


def _tails(name: str) -> List[str]:
    scopes = name.split("/")
    return ["/".join(scopes[start:]) for start in range(max(1, min(3, len(scopes) - 1)))]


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
                self._give_original(model, [other for other in plain if _may_have_become(other, model)])
        for original in {parts.original for parts in self._runs.values()}:
            if original:
                del self._runs[original]

    def _give_original(self, model: ModelItem, *choices: Sequence[ModelItem]) -> None:
        found = (nearest(model, candidates, partial(original_fit, model)) for candidates in choices)
        self._runs[model].original = self._only(model, next(filter(None, found), []), "original")

    def pair_logs(self, logs: Sequence[LogItem]) -> None:
        models = [model for model in self._runs if model.counts]
        claims: Dict[ModelItem, List[LogItem]] = {}
        for log in logs:
            # Any job on a machine without TensorRT warns of that, which says nothing of the models here.
            is_idle_warning = log.lacks_tensorrt and not (log.is_conversion or log.has_runtime)
            is_another_jobs = is_idle_warning and not log.made_converter
            subjects = [] if is_another_jobs else list(self._subjects(log, models))
            for model in subjects:
                claims.setdefault(model, []).append(log)
            if not subjects and not (is_idle_warning and models):
                self._alone.append(RunParts(log, logs=[log]))
        for model, claimants in claims.items():
            conversions = [log for log in claimants if log.is_conversion]
            chosen = nearest(model, conversions, partial(log_fit, model=model))[-1:]
            others = [log for log in claimants if log not in chosen]
            self._runs[model].logs = chosen + [
                log for log in others if log.has_runtime or not log.is_conversion
            ]
            # A repeat within one file, as each MPI rank prints, is not worth a run.
            rest = [log for log in others if log not in self._runs[model].logs]
            self._alone += [RunParts(log, logs=[log]) for log in rest if log.source is not chosen[0].source]

    def _subjects(self, log: LogItem, models: Sequence[ModelItem]) -> Iterator[ModelItem]:
        """The model that a log is about. A server's log can be about several."""
        fit = partial(log_fit, log)
        if log.is_conversion or not log.engines_run:
            yield from filter(None, [self._only(log, nearest(log, models, fit), "model")])
            return
        left = {name for model in models for name in log.engines_run.intersection(model.engines)}
        while left:
            owners = [model for model in models if left.issubset(model.engines)]
            first = min(left)
            fits = nearest(log, owners or [model for model in models if first in model.engines], fit)
            yield from filter(None, [self._only(log, fits, "model")])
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


def _may_have_become(original: ModelItem, model: ModelItem) -> bool:
    """With no engine and no trace to go by, it takes a frozen neighbour with its constants folded."""
    before, after = original.freezing, model.freezing
    if not (before and after and original.counts and model.counts) or after.has_unfolded_weights:
        return False
    if original.counts.nodes_after <= model.counts.nodes_after or max(_distance(model, original)[:2]) > 1:
        return False
    new_constants = after.constants - before.constants  # a node that is folded keeps its name
    return (
        original.outline.landmarks == model.outline.landmarks
        and share(model.outline.op_names, original.names) > _NEARLY_ALL
        and share(original.outline.op_names, model.names) > _KEPT_BY_FOLDING
        and (before.has_unfolded_weights or not original.names.isdisjoint(new_constants))
    )
