"""`host_copies`: tensors at an engine's edge that are likely copied to or from the host."""

from __future__ import annotations

from typing import Optional, Set

from tftrt_board.advice.findings.context import CheckContext, ids
from tftrt_board.advice.findings.crossings import crossings_of
from tftrt_board.model.graph import Tensor
from tftrt_board.model.run import Finding
from tftrt_board.model.wording import plural, tally


def host_copies(context: CheckContext) -> Optional[Finding]:
    crossings = [
        (tensor, neighbour, engine)
        for tensor, neighbour, engine in crossings_of(context)
        if not neighbour.is_plumbing
        and ("cpu" in neighbour.device.lower() or context.spec(tensor).dtype == "int32")
    ]
    if not crossings:
        return None
    tensors: Set[Tensor] = {tensor for tensor, _, _ in crossings}
    neighbours = list(dict.fromkeys(neighbour for _, neighbour, _ in crossings))
    on_cpu = sum("cpu" in op.device.lower() for op in neighbours)
    why = "Ops that are placed on the CPU border on engines." if on_cpu else ""
    if on_cpu < len(neighbours):
        why += " TensorFlow keeps most int32 tensors in host memory, while an engine needs them on the GPU."
    remedy = "A profile shows whether the copies matter."
    if any(op.type == "Shape" for op in context.graph.ops.values()):
        remedy += " With fixed input shapes, the batch included, Grappler folds arithmetic on shapes away."
    return Finding(
        "host_copies",
        "info",
        f"{plural(len(tensors), 'tensor')} at an engine's edge {'is' if len(tensors) == 1 else 'are'} "
        "likely copied to or from the host",
        f"{why.strip()} The native ops at those edges: {tally(op.type for op in neighbours)}. Other edges "
        "copy nothing.",
        remedy,
        "inferred",
        ops=ids(neighbours),
        engines=list(dict.fromkeys(engine.name for _, _, engine in crossings)),
        cost=min(0.001 * len(tensors), 0.05),
    )
