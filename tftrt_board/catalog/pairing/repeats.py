"""Finds the items that are one piece of evidence, saved twice or in two parts."""

from __future__ import annotations

import math
import os
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Hashable, List, Sequence

from tftrt_board.catalog.contents.items import ExportItem, Item, ModelItem, ProfileItem, of_kind
from tftrt_board.measured.engine_layers import merge_exports
from tftrt_board.model.profile import Profile

_RICHEST_FIRST = ("XPlane", "RunMetadata", "trace JSON", "timeline JSON")


def distinct_models(items: Sequence[Item]) -> List[ModelItem]:
    """Keeps the last copy of a graph that a job logged at each restart, or as a MetaGraphDef too."""

    def identity(model: ModelItem) -> Hashable:
        may_be_repeated = model.source.in_events and model.likeness
        return (model.source.folder, model.likeness) if may_be_repeated else model

    latest = {identity(model): model for model in of_kind(ModelItem, items)}
    return list(latest.values())


def distinct_profiles(items: Sequence[Item]) -> List[ProfileItem]:
    found = of_kind(ProfileItem, items)
    by_folder = defaultdict(list)  # a profile can repeat only one in its own folder
    for item in found:
        by_folder[os.path.dirname(item.profile.path)].append(item.profile)
    kept = {id(profile) for profiles in by_folder.values() for profile in without_repeats(profiles)}
    return [item for item in found if id(item.profile) in kept]


def without_repeats(profiles: Sequence[Profile]) -> List[Profile]:
    """Keeps the richest file of a session that was saved in two formats in one folder."""
    return [profile for profile in profiles if not any(_repeats(profile, other) for other in profiles)]


def _repeats(profile: Profile, richer: Profile) -> bool:
    if _RICHEST_FIRST.index(richer.format) >= _RICHEST_FIRST.index(profile.format):
        return False
    if os.path.dirname(profile.path) != os.path.dirname(richer.path):
        return False
    # The profiler names both after the host. Their totals can differ, since it cuts a long trace short.
    if richer.path.partition(".xplane.pb")[0] == profile.path.partition(".trace.json")[0]:
        return True
    has_same_ops = profile.ops.keys() == richer.ops.keys()
    totals = zip((profile.kernel_us, profile.cpu_us), (richer.kernel_us, richer.cpu_us))
    return has_same_ops and all(math.isclose(a, b, rel_tol=1e-4) for a, b in totals)


def distinct_exports(items: Sequence[Item]) -> List[ExportItem]:
    """One item for each engine, with its layers and its times joined. Its key covers both files."""
    found = of_kind(ExportItem, items)
    sources = {item.export.path: item.source for item in found}
    so_far: Counter[str] = Counter()
    merged = []
    for export in merge_exports([item.export for item in found]):
        key = tuple(sources[path].key for path in (export.path, export.times_path) if path in sources)
        merged.append(ExportItem(replace(sources[export.path], key=key), so_far[export.path], export))
        so_far[export.path] += 1
    return merged
