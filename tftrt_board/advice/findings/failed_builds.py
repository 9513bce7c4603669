"""`build_fails`, where a build is known to have failed. hazards.py predicts the others."""

from __future__ import annotations

from typing import Iterator, List, Optional, Sequence

from tftrt_board.advice.findings.context import MOST_QUOTES, CheckContext, ids, names
from tftrt_board.advice.findings.errors import remedy_for
from tftrt_board.advice.findings.events import engines_of, events_of
from tftrt_board.advice.findings.phrases import some_engines
from tftrt_board.advice.fix_command import fix_command
from tftrt_board.advice.hazard_wording import by_hazard, described
from tftrt_board.converter.hazards import to_repair
from tftrt_board.measured.engine_layers.attach import op_in_error
from tftrt_board.model.graph import Op
from tftrt_board.model.log import RuntimeEvent, Trigger
from tftrt_board.model.names import portable_name
from tftrt_board.model.run import Finding
from tftrt_board.model.wording import listing

_FOR_THE_CAUSE = (
    "TensorRT's errors in the log of build() say why. The plan's script builds again, and keeps them in its "
    "result."
)
_NO_LAYER_NAMED = (
    "The error names no op. If you can tell which is to blame, `tftrt-board fix --keep-native NAME` keeps it "
    "out of the engines."
)


def in_files(context: CheckContext) -> Optional[Finding]:
    failed = context.decisions.failed_builds
    engines = [context.graph.engines[name] for name in failed]
    result = context.run.result
    stated = result.engines_that("build_failed") if result else []
    short_names = [engine.short_name for engine in engines] or stated
    if not short_names:
        return None
    events = [each for each in _logged_failures(context) if each.engine in short_names]
    hazards = [each for each in context.decisions.hazards if each.stops_the_build and each.engine in failed]
    blamed = blamed_ops(context, events)
    subject = some_engines(context, engines) if engines else listing(short_names)
    message = [f"{listing(short_names)} could not be built, so TensorFlow runs those ops itself."]
    message += [f"For {each.engine}: {_cause(each).rstrip('.')}." for each in events[:MOST_QUOTES]]
    message += [f"The graph predicts that. {described(group)}" for group in by_hazard(hazards)[:1]]
    if not (stated or events or hazards):
        message.append("The asset that should hold the engine is empty.")
    remedies = list(
        dict.fromkeys(filter(None, (remedy_for(context, said_by_tensorrt(each)) for each in events)))
    )
    command = None
    if blamed or to_repair(hazards):
        command = keep_native_command(context, blamed)
        way = f"keeps {listing(_names_to_keep(context, blamed))} out of" if blamed else "repairs"
        remedies.append(f"Run `fix` on the unconverted MODEL, and then its script. It {way} the engines.")
    quotes = {quote for each in events for quote in (each.tensorrt_error, each.quote) if quote}
    return Finding(
        "build_fails",
        "error",
        f"{subject} failed to build",
        " ".join(message),
        " ".join(remedies) or (_NO_LAYER_NAMED if events else _FOR_THE_CAUSE),
        "result" if stated else "log" if events else "graph",
        snippet=command,
        ops=ids(blamed or [each.op for each in hazards]),
        engines=names(engines),
        quotes=sorted(quotes)[:MOST_QUOTES],
        cost=1.0,  # ranks ahead of the fallback that it causes
    )


def _logged_failures(context: CheckContext) -> List[RuntimeEvent]:
    """The first for each engine."""
    failures = [each for each in events_of(context, "fallback") if each.trigger is Trigger.BUILD_FAILED]
    return list({each.engine: each for each in reversed(failures)}.values())[::-1]


def _cause(event: RuntimeEvent) -> str:
    return event.tensorrt_error.text if event.tensorrt_error else event.detail


def said_by_tensorrt(event: RuntimeEvent) -> str:
    return f"{_cause(event)} {event.detail}"


def blamed_ops(context: CheckContext, events: Sequence[RuntimeEvent]) -> List[Op]:
    """The ops whose layers the errors of failed builds name."""

    def found() -> Iterator[Optional[Op]]:
        for event in events:
            for engine in engines_of(context, [event]):
                yield op_in_error(said_by_tensorrt(event), context.graph, engine.name)

    return list(dict.fromkeys(filter(None, found())))


def keep_native_command(context: CheckContext, ops: Sequence[Op]) -> str:
    precision = context.engines[0].precision
    return fix_command(context.run.signature, precision, keep_native=_names_to_keep(context, ops))


def _names_to_keep(context: CheckContext, ops: Sequence[Op]) -> List[str]:
    """Grappler names some ops itself. For those it is the nearest scope that the original has."""
    original = context.run.original
    known = [f"{portable_name(name)}/" for name in original.ops] if original else []

    def in_original(name: str) -> str:
        scopes = (name.rsplit("/", cut)[0] for cut in range(name.count("/") + 1))
        return next((each for each in scopes if any(other.startswith(f"{each}/") for other in known)), name)

    return list(dict.fromkeys(in_original(portable_name(op.name)) for op in ops))
