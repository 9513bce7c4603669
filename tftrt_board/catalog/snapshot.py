"""The runs that an index holds at one moment, paired and named."""

from __future__ import annotations

import os
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import (
    Callable,
    Dict,
    Hashable,
    Iterable,
    Iterator,
    List,
    Mapping,
    Optional,
    Sequence,
    Type,
    TypeVar,
)

from tftrt_board.analysis.engine_layers import merge_exports
from tftrt_board.analysis.wording import listing, plural
from tftrt_board.catalog.fit import best_fits, log_fit, original_fit, profile_fit, why_not_original
from tftrt_board.catalog.index import Contents
from tftrt_board.catalog.items import ExportItem, Item, LogItem, ModelItem, PlanItem, ProfileItem
from tftrt_board.catalog.nearest import Fits
from tftrt_board.catalog.pairing import Pairer, RunParts
from tftrt_board.catalog.sources import Source
from tftrt_board.model.errors import Notice
from tftrt_board.model.run import Role
from tftrt_board.readers.profiles import without_repeats

_I = TypeVar("_I", bound=Item)
_MOST_NAMED = 2


@dataclass
class Snapshot:
    runs: Dict[str, RunParts] = field(default_factory=dict)  # by run name
    unread: Dict[str, Source] = field(default_factory=dict)  # models that wait to be examined
    names: Dict[Item, str] = field(default_factory=dict)
    choices: Dict[Role, Dict[str, Item]] = field(default_factory=dict)  # by name
    notices: List[Notice] = field(default_factory=list)


def revision(parts: RunParts) -> str:
    keys = [parts.main.key, *(item.key for _, item in parts.attached()), *(item.key for item in parts.plans)]
    return f"{zlib.crc32(repr(keys).encode(errors='replace')):08x}"


def take_snapshot(
    contents: Contents,
    given: Mapping[Role, Contents],
    fits: Fits,
    export_fit: Callable[[ExportItem, ModelItem], float],
) -> Snapshot:
    """`given` holds what the command's flags name, by role. That always attaches."""
    flagged = {role: each.items for role, each in given.items()}
    flagged_paths = {item.source.file.real_path for items in flagged.values() for item in items}
    items = contents.items
    if flagged_paths and _of(ModelItem, items):
        items = [
            item
            for item in items
            if isinstance(item, ModelItem) or item.source.file.real_path not in flagged_paths
        ]
    models = _without_logged_again(_of(ModelItem, items))
    logs, profiles, exports = _of(LogItem, items), _profiles(items), _exports(items)

    pairer = Pairer(models, fits)
    pairer.pair_originals()
    pairer.pair_logs(logs)
    pairer.pair_profiles(profiles)
    pairer.pair_exports(exports, export_fit)
    pairer.pair_plans(_of(PlanItem, items))
    runs = _attach_given(pairer.runs(), flagged)

    snapshot = Snapshot(notices=_folded(contents.notices + pairer.notices))
    snapshot.notices += [notice for each in given.values() for notice in each.notices]
    snapshot.notices += _doubts(runs, flagged.get(Role.ORIGINAL, ()))
    taken: Dict[str, int] = {}
    every = [*models, *logs, *profiles, *exports, *(item for parts in runs for _, item in parts.attached())]
    # Runs are named first, so that a run and its original in one folder leave the run the plain name.
    for item in (*(parts.main for parts in runs), *every):
        if item not in snapshot.names:
            snapshot.names[item] = _unique(item.source.name, taken)
    snapshot.runs = {snapshot.names[parts.main]: parts for parts in runs}
    snapshot.unread = {_unique(source.name, taken): source for source in contents.unread_models}
    roles: Dict[Role, Sequence[Item]] = {
        Role.ORIGINAL: [model for model in models if model.counts and not model.engines],
        Role.LOG: logs,
        Role.PROFILE: profiles,
        Role.ENGINE_LAYERS: exports,
    }
    snapshot.choices = {role: {snapshot.names[item]: item for item in each} for role, each in roles.items()}
    return snapshot


def _folded(notices: Sequence[Notice]) -> List[Notice]:
    """Each problem has a line of its own. Files that are fine, and get the same words, share one."""
    alike: Dict[str, List[Notice]] = defaultdict(list)
    for notice in dict.fromkeys(notices):
        if not notice.is_problem:
            alike[notice.message].append(notice)
    folded = [notice for notice in notices if notice.is_problem]
    for first, *rest in alike.values():
        others = [notice.path for notice in rest]
        likewise = f". The same goes for {plural(len(others), 'other file')}: {listing(others, _MOST_NAMED)}"
        folded.append(first._replace(message=first.message + likewise) if others else first)
    return folded


def _doubts(runs: Sequence[RunParts], given_originals: Sequence[Item]) -> Iterator[Notice]:
    """An original that a flag gives attaches even if it is another model, so the user is told."""
    for parts in runs:
        model, original = parts.main, parts.original
        if not (isinstance(model, ModelItem) and original and original in given_originals):
            continue
        if objection := why_not_original(model, original):
            run = "this conversion" if model.source.name == "." else model.source.name
            message = f"is used as given, but does not look like the original of {run}: {objection}"
            yield Notice(original.source.file.name, message, is_problem=False)


def _unique(name: str, taken: Dict[str, int]) -> str:
    taken[name] = taken.get(name, 0) + 1
    return name if taken[name] == 1 else _unique(f"{name} ({taken[name]})", taken)


def _of(kind: Type[_I], items: Iterable[Item]) -> List[_I]:
    return [item for item in items if isinstance(item, kind)]


def _without_logged_again(models: Sequence[ModelItem]) -> List[ModelItem]:
    """A job logs its graph at each restart, and often as a MetaGraphDef too. The last one stands for all."""

    def identity(model: ModelItem) -> Hashable:
        may_be_repeated = model.source.in_events and model.likeness
        return (model.source.folder, model.likeness) if may_be_repeated else model

    latest = {identity(model): model for model in models}
    return list(latest.values())


def _profiles(items: Sequence[Item]) -> List[ProfileItem]:
    found = _of(ProfileItem, items)
    by_folder = defaultdict(list)  # only there can one repeat another
    for item in found:
        by_folder[os.path.dirname(item.profile.path)].append(item.profile)
    kept = {id(profile) for profiles in by_folder.values() for profile in without_repeats(profiles)}
    return [item for item in found if id(item.profile) in kept]


def _exports(items: Sequence[Item]) -> List[ExportItem]:
    """Layers are joined with their times, and the two files together are then the item's key."""
    found = _of(ExportItem, items)
    sources = {item.export.path: item.source for item in found}
    so_far: Counter[str] = Counter()
    merged = []
    for export in merge_exports([item.export for item in found]):
        key = tuple(sources[path].key for path in (export.path, export.times_path) if path in sources)
        merged.append(ExportItem(replace(sources[export.path], key=key), so_far[export.path], export))
        so_far[export.path] += 1
    return merged


def _attach_given(runs: List[RunParts], flagged: Mapping[Role, Sequence[Item]]) -> List[RunParts]:
    originals = [item for item in _of(ModelItem, flagged.get(Role.ORIGINAL, ())) if item.counts]
    if originals:
        paths = {item.source.file.real_path for item in originals}
        runs = [parts for parts in runs if parts.main.source.file.real_path not in paths] or runs
    for parts, original in _assign(runs, originals, lambda item, model: original_fit(model, item)):
        parts.original = original
    logs = _of(LogItem, flagged.get(Role.LOG, ()))
    for parts, log in _assign(runs, [log for log in logs if log.is_conversion], log_fit):
        parts.logs = [log, *(other for other in parts.logs if not other.is_conversion or other is parts.main)]
    for extra in (log for log in logs if log.has_runtime or not log.is_conversion):
        for parts, _ in _assign(runs, [extra], log_fit, by_force=not extra.is_conversion):
            parts.logs = list(dict.fromkeys([*parts.logs, extra]))
    profiled = flagged.get(Role.PROFILE, ())
    for parts, profile in _assign(runs, _profiles(profiled), profile_fit):
        parts.profile = profile
    for parts in runs:
        parts.exports = _exports([*parts.exports, *profiled]) if _of(ExportItem, profiled) else parts.exports
    return runs


def _assign(
    runs: Sequence[RunParts],
    candidates: Sequence[_I],
    fit: Callable[[_I, ModelItem], float],
    by_force: bool = True,
) -> List[tuple[RunParts, _I]]:
    """Each run gets the candidate that fits it best. If none fits any run, all get the last."""

    def best(parts: RunParts) -> Optional[_I]:
        model = parts.main
        fits = best_fits(candidates, lambda item: fit(item, model)) if isinstance(model, ModelItem) else []
        return fits[-1] if fits else None

    fitting = [(parts, item) for parts in runs if (item := best(parts))]
    if fitting or not (by_force and candidates):
        return fitting
    return [(parts, candidates[-1]) for parts in runs]
