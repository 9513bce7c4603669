"""Loads the parts of a run, and keeps its analysis for as long as they stay the same."""

from __future__ import annotations

from typing import Any, Callable, Dict, Hashable, Optional, Tuple, TypeVar, cast

from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog.cache import Cache
from tftrt_board.catalog.contents.examine import examine, load
from tftrt_board.catalog.contents.items import ExportItem, Item, ModelItem
from tftrt_board.catalog.pairing.chosen import Options, chosen_items, doubt_about, with_chosen_parts
from tftrt_board.catalog.pairing.fit import is_near
from tftrt_board.catalog.runs.assemble import assemble
from tftrt_board.catalog.runs.snapshot import Snapshot, revision
from tftrt_board.measured.engine_layers import match_engine
from tftrt_board.model.errors import InputError
from tftrt_board.model.run import Run

_T = TypeVar("_T")


class Opener:
    def __init__(self, cache: Cache, title_of: Callable[[str], str]) -> None:
        self._cache = cache
        self._title = title_of
        self._remembered: Dict[Hashable, Tuple[Hashable, Any]] = {}

    def open(self, name: str, snapshot: Snapshot, options: Options) -> Analysis:
        run_key = _run_key(name, snapshot, options)

        def build() -> Analysis:
            return Analysis(self._assemble(name, snapshot, options))

        analysis = self._cache.get(run_key, build, _weight)
        change = options.change
        if change is None:
            return analysis
        return self._cache.get((run_key, change), lambda: analysis.what_if(change), _weight)

    def remembered(
        self, name: str, snapshot: Snapshot, options: Options, work: Callable[[Analysis, str], _T]
    ) -> _T:
        run_key = _run_key(name, snapshot, options)
        known_key, result = self._remembered.get((name, work), (None, None))
        if known_key != run_key:
            result = work(self.open(name, snapshot, options), name)
            self._remembered[name, work] = (run_key, result)
        return cast(_T, result)

    def export_fit(self, item: ExportItem, model: ModelItem) -> float:
        return float(is_near(item, model) and self._engine_of(item, model) is not None)

    def _engine_of(self, item: ExportItem, model: ModelItem) -> Optional[str]:
        return match_engine(item.export, self._load(model).flat.graph)

    def _assemble(self, name: str, snapshot: Snapshot, options: Options) -> Run:
        chosen = chosen_items(options.pairings, snapshot.choices)
        paired = snapshot.runs[name]
        model = paired.main if isinstance(paired.main, ModelItem) and paired.counts else None

        def engine_of(item: ExportItem) -> Optional[str]:
            return self._engine_of(item, model) if model else None

        parts = with_chosen_parts(paired, chosen, engine_of)
        run = assemble(name, parts, snapshot.names, options, self._load)
        run.title = self._title(name)
        doubts = {
            snapshot.names[item]: doubt_about(item, model, engine_of)
            for item in chosen.values()
            if item and model
        }
        run.pairings = [pairing._replace(doubt=doubts.get(pairing.source)) for pairing in run.pairings]
        return run

    def _load(self, item: Item) -> Any:
        changed = InputError(f"{item.source.file.name} has changed or gone; reload")
        try:
            loaded = examine(item.source, self._cache).kept or load(item.source, self._cache)
        except OSError as error:
            raise changed from error
        if item.index >= len(loaded):
            raise changed
        return loaded[item.index]


def _run_key(name: str, snapshot: Snapshot, options: Options) -> Hashable:
    chosen = chosen_items(options.pairings, snapshot.choices)
    chosen_keys = frozenset(item.key for item in chosen.values() if item)
    return name, revision(snapshot.runs[name]), chosen_keys, options.run_key


def _weight(analysis: Analysis) -> int:
    graphs = filter(None, (analysis.run.graph, analysis.run.original))
    return 1000 + 2 * sum(len(graph.ops) for graph in graphs)  # doubled for the views that are kept with it
