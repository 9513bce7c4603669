"""What the log and the profile say of engines as they ran."""

from __future__ import annotations

from typing import List, Sequence

from tftrt_board.advice.findings.context import MOST_QUOTES, CheckContext
from tftrt_board.measured.timing.split import Timing
from tftrt_board.model.graph import Engine, short_engine_name
from tftrt_board.model.log import Quote, RuntimeEvent
from tftrt_board.model.profile import EngineEvent
from tftrt_board.model.wording import listing

NAME_ENGINES = (
    "To have the profile name each engine, record it with host_tracer_level=3: at the default of 2, "
    "TensorFlow leaves out the host's side of GPU ops."
)


def events_of(context: CheckContext, *kinds: str) -> List[RuntimeEvent]:
    return [event for event in context.log.runtime if event.kind in kinds]


def engines_of(context: CheckContext, events: Sequence[RuntimeEvent]) -> List[Engine]:
    named = {event.engine for event in events}
    return [engine for engine in context.engines if engine.short_name in named]


def first_quotes(events: Sequence[RuntimeEvent]) -> List[Quote]:
    """The first log line for each engine and detail, in the log's order."""
    first = {(event.engine, event.detail): event.quote for event in reversed(events)}
    return sorted(set(first.values()))[:MOST_QUOTES]


def profile_events(timing: Timing, *kinds: str) -> List[EngineEvent]:
    return [event for event in timing.engine_events if event.kind in kinds]


def short_names(engines: Sequence[str]) -> str:
    return (
        listing([short_engine_name(name) for name in engines]) or "an engine that the profile does not name"
    )
