"""The log's run-time events, as the checks need them."""

from __future__ import annotations

from typing import List, Sequence

from tftrt_board.advice.findings.context import MOST_QUOTES, CheckContext
from tftrt_board.model.graph import Engine
from tftrt_board.model.log import Quote, RuntimeEvent


def events_of(context: CheckContext, *kinds: str) -> List[RuntimeEvent]:
    return [event for event in context.log.runtime if event.kind in kinds]


def engines_of(context: CheckContext, events: Sequence[RuntimeEvent]) -> List[Engine]:
    named = {event.engine for event in events}
    return [engine for engine in context.engines if engine.short_name in named]


def first_quotes(events: Sequence[RuntimeEvent]) -> List[Quote]:
    """One for each engine and detail, in the log's order."""
    first = {(event.engine, event.detail): event.quote for event in reversed(events)}
    return sorted(set(first.values()))[:MOST_QUOTES]
