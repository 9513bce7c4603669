"""Findings from measured time."""

from __future__ import annotations

from collections import defaultdict
from typing import DefaultDict, Iterator, List, Optional, Sequence

from tftrt_board.advice.serving import for_unserved_shapes, how_to_log_builds
from tftrt_board.measured.timing.matching import computes
from tftrt_board.measured.timing.split import Timing
from tftrt_board.model.graph import Engine, short_engine_name
from tftrt_board.model.profile import EngineEvent
from tftrt_board.model.run import Finding, Run
from tftrt_board.model.wording import duration, listing, percent, plural

_MUCH_NATIVE = 0.3
_MUCH_COPYING = 0.2
_MUCH_IDLE = 0.5
_LITTLE_COVERAGE = 0.5
_FEW_TENSOR_CORES = 0.1
_NAME_ENGINES = (
    "To have the profile name each engine, record it with host_tracer_level=3: at the default of 2, "
    "TensorFlow leaves out the host's side of GPU ops."
)


def timing_findings(run: Run, timing: Optional[Timing]) -> List[Finding]:
    if timing is None:
        return []
    checks = [_little_coverage]
    if not timing.of_original:
        checks += [
            _fallback,
            _builds,
            _native_time,
            _copies,
            _idle,
            _tensor_cores,
            _not_attributed,
            _untraced,
        ]
    return [finding for check in checks for finding in check(run, timing)]


def _events(timing: Timing, *kinds: str) -> List[EngineEvent]:
    return [event for event in timing.engine_events if event.kind in kinds]


def _short(engines: Sequence[str]) -> str:
    return (
        listing([short_engine_name(name) for name in engines]) or "an engine that the profile does not name"
    )


def _fallback(run: Run, timing: Timing) -> Iterator[Finding]:
    events = _events(timing, "fallback", "calibration")
    segments = [row.engine for row in timing.ops if row.place == "segment" and row.engine]
    named = [event.engine for event in events if event.engine]
    # An engine's ops also run under their own names if the original model was called in the same profile.
    engines = list(dict.fromkeys(named or segments))
    if not events and not segments:
        return
    if not events:
        seen = "ops of the native segment under their own names (as it would if the original model ran too)"
    elif all(event.kind == "calibration" for event in events):
        seen = "INT8 calibration, which runs the native segment"
    else:
        seen = f"{plural(sum(event.times for event in events), 'run')} of a native segment"
    known = [name for name in engines if name in timing.engine_us]
    yield Finding(
        "runtime_fallback",
        "warning",
        f"TensorFlow ran {_short(engines)} without TensorRT",
        f"The profile shows {seen}. Those ops were converted, but did not run in TensorRT.",
        _fallback_remedy(run, events, known),
        "profile" if events else "inferred",
        engines=known,
        cost=timing.share_of(engines=known),
    )


def _fallback_remedy(run: Run, events: Sequence[EngineEvent], names: Sequence[str]) -> str:
    if events and all(event.kind == "calibration" for event in events):
        return "Finish the calibration before you save, and profile the saved model."
    engines = [engine for engine in _engines(run) if engine.name in names] or _engines(run)
    sentences = [
        "The run's log gives the cause: put it beside the model. Usually no engine fits the input's shape.",
        for_unserved_shapes(run, engines).text,
    ]
    if not all(event.engine for event in events):
        sentences.append(_NAME_ENGINES)
    return " ".join(sentences)


def _engines(run: Run) -> List[Engine]:
    return list(run.graph.engines.values()) if run.graph else []


def _builds_remedy(run: Run, events: Sequence[EngineEvent]) -> str:
    sentences = ["Call the model with each input shape before you profile."]
    # In dynamic-shape mode an engine is built once, and other shapes fall back.
    if not any(engine.use_dynamic_shape for engine in _engines(run)):
        sentences.append(
            "If builds keep coming, the shapes vary: in implicit batch mode, set maximum_cached_engines to "
            f"their number. {how_to_log_builds(run)}"
        )
    if not all(event.engine for event in events):
        sentences.append(_NAME_ENGINES)
    return " ".join(sentences)


def _builds(run: Run, timing: Timing) -> Iterator[Finding]:
    if events := _events(timing, "build"):
        engines = [event.engine for event in events if event.engine]
        host_us = sum(event.host_us for event in events)
        yield Finding(
            "build_in_profile",
            "warning",
            f"{plural(sum(event.times for event in events), 'engine build')} took {duration(host_us)} "
            "during the profile",
            f"TensorRT built {_short(engines)} while the profile was recorded. It tries many kernels as it "
            "builds, so these times are not those of a warm model.",
            _builds_remedy(run, events),
            "profile",
            engines=[name for name in engines if name in timing.engine_us],
            cost=host_us / ((host_us + timing.total_us) or 1),
        )


def _native_time(run: Run, timing: Timing) -> Iterator[Finding]:
    rows = [row for row in timing.ops if row.place == "native" and computes(row.type)]
    share = timing.share(sum(row.us for row in rows))
    if timing.profile.shows_engines and timing.basis == "gpu" and share >= _MUCH_NATIVE:
        by_type: DefaultDict[str, float] = defaultdict(float)
        for row in rows:
            by_type[row.type] += row.us
        types = sorted(by_type, key=lambda op_type: -by_type[op_type])
        yield Finding(
            "native_time",
            "warning",
            f"Native ops take {percent(share)} of the measured time",
            f"The slowest types are {listing([f'{name} ({duration(by_type[name])})' for name in types])}.",
            "Deal with the reasons of these ops first: no other op's conversion can gain as much.",
            "profile",
            ops=[row.op for row in rows if row.op],
            cost=share,
        )


def _copies(run: Run, timing: Timing) -> Iterator[Finding]:
    share = timing.share(timing.profile.copy_us)
    if share >= _MUCH_COPYING:
        directions = sorted(timing.profile.copies.items(), key=lambda item: -item[1])
        yield Finding(
            "copy_time",
            "warning",
            f"Memory copies take {percent(share)} of the measured time",
            f"By direction: {listing([f'{name} {duration(us)}' for name, us in directions])}.",
            "Put the inputs on the GPU before the call, fetch only the outputs that you need, and look for "
            "ops that run on the CPU in the middle of the model.",
            "profile",
            cost=share,
        )


def _idle(run: Run, timing: Timing) -> Iterator[Finding]:
    span_us = sum(gpu.span_us for gpu in timing.profile.gpus)
    idle_us = sum(gpu.idle_us for gpu in timing.profile.gpus)
    if span_us and idle_us / span_us >= _MUCH_IDLE and not _events(timing, "build"):
        yield Finding(
            "gpu_idle",
            "info",
            f"The GPU was idle for {percent(idle_us / span_us)} of the profile",
            f"Of the {duration(span_us)} from the first kernel to the last, nothing ran for "
            f"{duration(idle_us)}. That includes any pause between calls. Faster kernels cannot shorten it.",
            "Profile warm calls, one straight after another. If the GPU still waits, the host is the limit: "
            "use a larger batch, and fewer, larger engines.",
            "profile",
            cost=idle_us / span_us,
        )


def _tensor_cores(run: Run, timing: Timing) -> Iterator[Finding]:
    engines = run.graph.engines.values() if run.graph else ()
    reduced = {engine.name for engine in engines if engine.precision in ("FP16", "INT8")}
    rows = [row for row in timing.ops if row.place == "engine" and row.engine in reduced and row.us]
    if not rows or any(row.tensor_core_us is None for row in rows):
        return
    total = sum(row.us for row in rows)
    share = sum(row.tensor_core_us or 0.0 for row in rows) / total
    if share < _FEW_TENSOR_CORES:
        yield Finding(
            "no_tensor_cores",
            "info",
            f"Only {percent(share)} of the engines' kernel time is on Tensor Cores",
            "This goes by the kernels' names. FP16 and INT8 gain most in convolutions and matrix products on "
            "Tensor Cores.",
            "Make channel counts multiples of 8 (FP16) or 32 (INT8). Depthwise convolutions, element-wise "
            "ops and GPUs before Volta make little or no use of them.",
            "profile",
            engines=[row.engine for row in rows if row.engine],
            cost=timing.share(total),
        )


def _not_attributed(run: Run, timing: Timing) -> Iterator[Finding]:
    ran = [row for row in timing.ops if row.place == "engine" and not row.us]
    if ran and timing.unattributed_us:
        yield Finding(
            "time_not_attributed",
            "info",
            f"{duration(timing.unattributed_us)} of kernel time is not attributed to an op",
            f"{_short([row.name for row in ran])} ran, but no kernel carries that name, so the time is "
            "likely among the unnamed kernels. TensorFlow 1.15 does not label an engine's kernels.",
            "Profile with TensorFlow 2's profiler at host_tracer_level=3, or time each built engine "
            "with trtexec. This command writes them out.",
            "profile",
            "tftrt-board extract MODEL -o engines",
            engines=[row.engine for row in ran if row.engine],
        )


def _untraced(run: Run, timing: Timing) -> Iterator[Finding]:
    if timing.basis == "launch":
        yield Finding(
            "gpu_not_traced",
            "info",
            "The profile has no GPU kernel times",
            "Ops ran on a GPU, but only the host's side was recorded. That is the time to launch an op, "
            "which says little of how long it runs.",
            "The profiler needs CUPTI and the right to read GPU counters. Put it on the library path, and "
            "look for CUPTI errors in the log.",
            "profile",
            'export LD_LIBRARY_PATH="/usr/local/cuda/extras/CUPTI/lib64:$LD_LIBRARY_PATH"',
        )


def _little_coverage(run: Run, timing: Timing) -> Iterator[Finding]:
    coverage = timing.coverage
    if coverage and timing.engine_names and coverage.share < _LITTLE_COVERAGE:
        native = [row.op for row in timing.ops if row.op and row.place == "native" and computes(row.type)]
        yield Finding(
            "low_time_coverage",
            "warning",
            f"The conversion covers {percent(coverage.share)} of the original's {coverage.total_words}",
            f"Even if the engines took no time, the model could be at most {coverage.max_speedup:.3g} times "
            "as fast.",
            "Sort the native ops by time, and deal with the reasons of the slowest.",
            "profile",
            ops=native,
            cost=1 - coverage.share,
        )
