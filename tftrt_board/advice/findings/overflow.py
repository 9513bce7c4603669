"""Tensors in engines that `fix` saw leave FP16's range when it ran the model."""

from __future__ import annotations

from typing import List, NamedTuple, Optional

from tftrt_board.advice.findings.context import CheckContext
from tftrt_board.model.graph import Op
from tftrt_board.model.names import portable_name
from tftrt_board.model.run import Finding, Run
from tftrt_board.model.wording import plural, shortened

INPUT_WORDS = {"examples": "the examples", "random": "random inputs"}


class Overflow(NamedTuple):
    op: Op
    largest: float


def overflows(run: Run) -> List[Overflow]:
    """The ops in engines whose values left FP16's range, in flow order, so that causes come first."""
    largest = run.recording.fix.largest_values if run.recording.fix else {}
    ops = run.graph.ops.values() if run.graph and largest else ()
    in_engines = {op.name: op for op in ops if op.engine is not None}  # a Const can be in several
    found = ((op, largest.get(portable_name(name))) for name, op in in_engines.items())
    return [Overflow(op, size) for op, size in found if size is not None]


def fp16_overflow(context: CheckContext) -> Optional[Finding]:
    found, fix = overflows(context.run), context.run.recording.fix
    if not (found and fix):
        return None
    engines = list(dict.fromkeys(each.op.engine for each in found if each.op.engine))
    is_exposed = any(context.graph.engines[name].precision != "FP32" for name in engines)
    first, largest = found[0], max(each.largest for each in found)
    consequence = (
        "Where TensorRT computes one in FP16, it becomes infinite, and the outputs can be NaN."
        if is_exposed
        else "These engines are FP32, so that does no harm yet. In FP16, the outputs could be NaN."
    )
    return Finding(
        "fp16_overflow",
        "warning" if is_exposed else "info",
        f"{plural(len(found), 'tensor')} in engines {'leaves' if len(found) == 1 else 'leave'} FP16's range",
        f"FP16 ends at 65,504. Run in FP32 on the CPU, on {INPUT_WORDS.get(fix.inputs, 'sample inputs')}, "
        f"the model reached {largest:.3g}. The first such tensor is "
        f"{shortened(portable_name(first.op.name))}, at {first.largest:.3g}. {consequence}",
        "Convert in FP32, or keep these values small in the model: for an attention mask, -1e4 does what "
        "-1e9 does. The script of the plan compares the outputs on your GPU.",
        "graph",
        ops=[each.op.id for each in found],
        engines=engines,
        cost=0.5 if is_exposed else 0.0,
    )
