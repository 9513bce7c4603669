"""Measured time, as JSON for the tab and as text for the report."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import DefaultDict, List, Optional, Tuple

from tftrt_board.analysis.counts import percent
from tftrt_board.analysis.tensor_cores import uses_tensor_cores
from tftrt_board.analysis.timing.matching import computes
from tftrt_board.analysis.timing.split import BASIS_WORDS, Coverage, TimedOp, Timing
from tftrt_board.analysis.wording import duration, plural, shortened
from tftrt_board.model.run import Run
from tftrt_board.views.json_types import Json

_MOST_OPS = 5000
_MOST_KERNELS = 500
_OPS_IN_TEXT = 5
_PART_LABELS = {
    "engines": "TensorRT engines",
    "converted": "Ops now in engines",
    "fallback": "Fallback to TensorFlow",
    "native": "Native ops",
    "cpu": "Native ops on the CPU",
    "plumbing": "Plumbing, such as reading variables",
    "copies": "Memory copies",
    "unattributed": "Kernels not attributed to an op",
}


def timing_totals(run: Run) -> Optional[Json]:
    """The report's `timing`: of the whole profile, whether or not the graph has its ops."""
    profile = run.profile or run.original_profile
    if profile is None:
        return None
    totals = {"kernel_us": profile.kernel_us, "copy_us": profile.copy_us, "cpu_us": profile.cpu_us}
    return {key: round(us, 3) for key, us in totals.items()}


def timing_brief(timing: Optional[Timing]) -> Optional[Json]:
    """What is needed to set runs side by side. Profiles differ in length, so compare `per_call_us`."""
    if timing is None:
        return None
    return {
        "basis": BASIS_WORDS[timing.basis],
        "of_original": timing.of_original,
        "total_us": timing.total_us,
        "calls": timing.calls,
        "per_call_us": timing.total_us / timing.calls if timing.calls else None,
        "parts": [{"key": key, "label": label, "us": us} for key, label, us in _parts(timing)],
    }


def timing_view(timing: Optional[Timing]) -> Json:
    return {"timing": _details(timing) if timing else None}


def _details(timing: Timing) -> Json:
    profile = timing.profile
    return {
        **(timing_brief(timing) or {}),
        "source": profile.path,
        "format": profile.format,
        "gpus": [gpu._asdict() for gpu in profile.gpus],
        "tensor_core_share": timing.tensor_core_share,
        "coverage": _coverage_text(timing.coverage) if timing.coverage else None,
        "engines": _engines(timing),
        "op_count": len(timing.ops),
        "ops": [row._asdict() for row in timing.ops[:_MOST_OPS]],
        "types": _types(timing.ops),
        "kernels": _kernels(timing),
    }


def timing_lines(timing: Optional[Timing]) -> List[str]:
    if timing is None:
        return []
    whose = " of the original model" if timing.of_original else ""
    calls = f" in about {plural(timing.calls, 'call')}" if timing.calls else ""
    lines = [f"{duration(timing.total_us)} of {BASIS_WORDS[timing.basis]}{whose}{calls}"]
    lines += [
        f"{duration(us):>10} {percent(timing.share(us)):>5}  {label}" for _, label, us in _parts(timing)
    ]
    lines += [
        f"{gpu.name} was idle for {duration(gpu.idle_us)} of {duration(gpu.span_us)}"
        for gpu in timing.profile.gpus
    ]
    if timing.tensor_core_share is not None:
        lines.append(f"{percent(timing.tensor_core_share)} of kernel time is on Tensor Cores, by kernel name")
    if timing.coverage:
        lines.append(_coverage_text(timing.coverage))
    lines.append("Slowest ops:")
    shown = [row for index, row in enumerate(timing.ops) if index < _OPS_IN_TEXT or not row.us]
    lines += [
        f"{duration(row.us) if row.us else 'not attributed':>14}  {shortened(row.name)} "
        f"({shortened(row.type)})"
        for row in shown[: 2 * _OPS_IN_TEXT]
    ]
    return lines


def _parts(timing: Timing) -> List[Tuple[str, str, float]]:
    """They add up to the total."""
    times = dict.fromkeys(_PART_LABELS, 0.0)
    for row in timing.ops:
        times[_part_of(row, timing)] += row.us
    times.update(copies=timing.profile.copy_us, unattributed=timing.unattributed_us)
    return [(key, _PART_LABELS[key], us) for key, us in times.items() if us]


def _part_of(row: TimedOp, timing: Timing) -> str:
    if row.place == "engine":
        return "engines"
    if row.place == "segment":
        return "converted" if timing.of_original else "fallback"
    if not computes(row.type):
        return "plumbing"
    return "cpu" if row.on_cpu and timing.basis != "cpu" else "native"


def _coverage_text(coverage: Coverage) -> str:
    basis = BASIS_WORDS[coverage.basis]
    text = f"The conversion covers {percent(coverage.share)} of the original model's {basis}"
    if coverage.folded_us:
        text += f" ({percent(coverage.folded_us / coverage.total_us)} in ops that it folded away)"
    if coverage.max_speedup is None:
        text += ", so native ops set no limit on the gain."
    else:
        text += f", so it can make the model at most {coverage.max_speedup:.3g} times as fast."
    return text + (" On a GPU the shares will differ." if coverage.basis == "cpu" else "")


def _engines(timing: Timing) -> List[Json]:
    """The graph's engines, and those that only the profile has."""
    rows: DefaultDict[str, List[TimedOp]] = defaultdict(list, {name: [] for name in timing.engine_names})
    for row in timing.ops:
        if row.place != "native":
            rows[row.engine or row.name].append(row)
    events: Counter[Tuple[Optional[str], str]] = Counter()
    for event in timing.engine_events:
        events[event.engine, event.kind] += event.times
    return [
        {
            "name": name,
            "in_graph": name in timing.engine_us,
            "us": sum(row.us for row in own) or None,
            "segment_us": sum(row.us for row in own if row.place == "segment"),
            "tensor_core_us": _tensor_core_us(own),
            "fallbacks": events[name, "fallback"] + events[name, "calibration"],
            "builds": events[name, "build"],
        }
        for name, own in rows.items()
    ]


def _tensor_core_us(rows: List[TimedOp]) -> Optional[float]:
    known = [row.tensor_core_us for row in rows if row.tensor_core_us is not None]
    return sum(known) if known else None


def _types(ops: List[TimedOp]) -> List[Json]:
    rows: DefaultDict[str, List[float]] = defaultdict(list)
    for row in ops:
        rows[row.type].append(row.us)
    ranked = sorted(rows.items(), key=lambda item: -sum(item[1]))
    return [
        {"type": op_type, "count": len(times), "us": sum(times)} for op_type, times in ranked if sum(times)
    ]


def _kernels(timing: Timing) -> List[Json]:
    times: DefaultDict[str, float] = defaultdict(float)
    for kernel in timing.profile.kernels:
        if kernel.name:
            times[kernel.name] += kernel.us
    ranked = sorted(times, key=lambda name: -times[name])[:_MOST_KERNELS]
    return [{"name": name, "us": times[name], "tensor_cores": uses_tensor_cores(name)} for name in ranked]
