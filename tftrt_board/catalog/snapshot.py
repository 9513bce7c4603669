"""The runs that an index holds at one moment, paired and named."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from typing import Callable, Dict, Iterable, List, Mapping, Optional, Sequence, Type, TypeVar

from tftrt_board.analysis.engine_layers import match_engine, merge_exports
from tftrt_board.catalog.index import Index
from tftrt_board.catalog.items import ExportItem, Item, LogItem, ModelItem, ProfileItem
from tftrt_board.catalog.pairing import Pairer, Plan, best_fits, log_fit, original_fit, profile_fit
from tftrt_board.catalog.sources import Source
from tftrt_board.model.errors import Notice
from tftrt_board.readers.profiles import without_repeats

_I = TypeVar("_I", bound=Item)


@dataclass
class Snapshot:
    plans: Dict[str, Plan] = field(default_factory=dict)  # by run name
    unread: Dict[str, Source] = field(default_factory=dict)  # models that wait to be examined
    names: Dict[Item, str] = field(default_factory=dict)
    choices: Dict[str, Dict[str, Item]] = field(default_factory=dict)  # by role, then name
    notices: List[Notice] = field(default_factory=list)


def revision(plan: Plan) -> str:
    keys = [plan.main.key, *(item.key for _, item in plan.parts())]
    return f"{zlib.crc32(repr(keys).encode(errors='replace')):08x}"


def take_snapshot(index: Index, given: Mapping[str, Index]) -> Snapshot:
    """`given` holds what the command's flags name, by role. That always attaches."""
    flagged = {role: _items(each) for role, each in given.items()}
    flagged_paths = {item.source.file.real_path for items in flagged.values() for item in items}
    items = _items(index)
    if flagged_paths and _of(ModelItem, items):
        items = [
            item
            for item in items
            if isinstance(item, ModelItem) or item.source.file.real_path not in flagged_paths
        ]
    models = _without_logged_again(_of(ModelItem, items))
    logs, profiles, exports = _of(LogItem, items), _profiles(items), _exports(items)

    def export_fits(item: ExportItem, model: ModelItem) -> bool:
        flat = index.load(model.source)[model.index].flat
        return match_engine(item.export, flat.graph) is not None

    pairer = Pairer(models)
    pairer.pair_originals()
    pairer.pair_logs(logs)
    pairer.pair_profiles(profiles)
    pairer.pair_exports(exports, export_fits)
    plans = _attach_given(pairer.plans(), flagged)

    snapshot = Snapshot(notices=index.notices() + pairer.notices)
    snapshot.notices += [notice for each in given.values() for notice in each.notices()]
    taken: Dict[str, int] = {}
    every = [*models, *logs, *profiles, *exports, *(item for plan in plans for _, item in plan.parts())]
    # Runs are named first, so that a run and its original in one folder leave the run the plain name.
    for item in (*(plan.main for plan in plans), *every):
        if item not in snapshot.names:
            snapshot.names[item] = _unique(item.source.name, taken)
    snapshot.plans = {snapshot.names[plan.main]: plan for plan in plans}
    for source in index.sources():
        if source.is_model and index.items(source) is None:
            snapshot.unread[_unique(source.name, taken)] = source
    roles: Dict[str, Sequence[Item]] = {
        "original": [model for model in models if model.counts and not model.engines],
        "log": logs,
        "profile": profiles,
        "engine_layers": exports,
    }
    snapshot.choices = {role: {snapshot.names[item]: item for item in each} for role, each in roles.items()}
    return snapshot


def _unique(name: str, taken: Dict[str, int]) -> str:
    taken[name] = taken.get(name, 0) + 1
    return name if taken[name] == 1 else _unique(f"{name} ({taken[name]})", taken)


def _items(index: Index) -> List[Item]:
    return [item for source in index.sources() for item in index.items(source) or ()]


def _of(kind: Type[_I], items: Iterable[Item]) -> List[_I]:
    return [item for item in items if isinstance(item, kind)]


def _without_logged_again(models: Sequence[ModelItem]) -> List[ModelItem]:
    """A job logs its graph at each restart, and often as a MetaGraphDef too. The last one stands for all."""
    latest = {
        (model.source.folder, model.likeness) if model.source.in_events and model.likeness else model: model
        for model in models
    }
    return list(latest.values())


def _profiles(items: Sequence[Item]) -> List[ProfileItem]:
    found = _of(ProfileItem, items)
    kept = set(map(id, without_repeats([item.profile for item in found])))
    return [item for item in found if id(item.profile) in kept]


def _exports(items: Sequence[Item]) -> List[ExportItem]:
    found = _of(ExportItem, items)
    by_path = {item.export.path: item for item in found}
    every_key = tuple(item.key for item in found)  # which times join which layers depends on them all
    return [
        ExportItem(by_path[export.path].source._replace(key=every_key), position, export)
        for position, export in enumerate(merge_exports([item.export for item in found]))
    ]


def _attach_given(plans: List[Plan], flagged: Mapping[str, Sequence[Item]]) -> List[Plan]:
    originals = [item for item in _of(ModelItem, flagged.get("original", ())) if item.counts]
    if originals:
        paths = {item.source.file.real_path for item in originals}
        plans = [plan for plan in plans if plan.main.source.file.real_path not in paths] or plans
    for plan, original in _assign(plans, originals, lambda item, model: original_fit(model, item)):
        plan.original = original
    logs = _of(LogItem, flagged.get("log", ()))
    for plan, log in _assign(plans, [log for log in logs if log.is_conversion], log_fit):
        plan.logs = [log, *(other for other in plan.logs if not other.is_conversion or other is plan.main)]
    for extra in (log for log in logs if log.has_runtime or not log.is_conversion):
        for plan, _ in _assign(plans, [extra], log_fit, by_force=not extra.is_conversion):
            plan.logs = list(dict.fromkeys([*plan.logs, extra]))
    profiled = flagged.get("profile", ())
    for plan, profile in _assign(plans, _profiles(profiled), profile_fit):
        plan.profile = profile
    for plan in plans:
        plan.exports = _exports([*plan.exports, *profiled]) if _of(ExportItem, profiled) else plan.exports
    return plans


def _assign(
    plans: Sequence[Plan],
    candidates: Sequence[_I],
    fit: Callable[[_I, ModelItem], float],
    by_force: bool = True,
) -> List[tuple[Plan, _I]]:
    """Each run gets the candidate that fits it best. If none fits any run, all get the last."""

    def best(plan: Plan) -> Optional[_I]:
        model = plan.main
        fits = best_fits(candidates, lambda item: fit(item, model)) if isinstance(model, ModelItem) else []
        return fits[-1] if fits else None

    fitting = [(plan, item) for plan in plans if (item := best(plan))]
    return fitting or [(plan, item) for plan in plans for item in candidates[-1:] if by_force]
