"""Which TensorFlow converted a model."""

from __future__ import annotations

import re
from typing import Optional, Tuple

from tftrt_board.model.graph import CALIBRATION_OP, Engine, Graph
from tftrt_board.model.log import ConversionLog, Sign
from tftrt_board.model.release import Release, parse_release
from tftrt_board.model.run import Version
from tftrt_board.model.stored import StoredModel

# The GraphDef version that each release writes. It is a day count, so releases between two rows exist.
_PRODUCERS = (
    (26, (1, 11)),
    (27, (1, 13)),
    (38, (1, 14)),
    (119, (2, 0)),
    (134, (1, 15)),
    (175, (2, 1)),
    (440, (2, 3)),
    (561, (2, 4)),
    (716, (2, 5)),
    (808, (2, 6)),
    (898, (2, 7)),
    (987, (2, 8)),
    (1087, (2, 9)),
    (1205, (2, 10)),
    (1286, (2, 11)),
    (1395, (2, 12)),
    (1482, (2, 13)),
    (1575, (2, 14)),
    (1645, (2, 15)),
    (1766, (2, 16)),
    (1882, (2, 17)),
    (1994, (2, 18)),
)


def tensorflow_version(
    model: Optional[StoredModel], graph: Optional[Graph], log: Optional[ConversionLog]
) -> Optional[Version]:
    for stated in (each.tensorflow_version for each in (model, log) if each):
        if release := parse_release(stated):
            return Version(*release, estimated=False)
    producer = model.graph_def.versions.producer if model else 0
    release = next((release for first, release in reversed(_PRODUCERS) if producer >= first), None)
    engine = next(iter(graph.engines.values()), None) if graph else None
    if engine:
        first, typical, last = _era(engine)
        # A frozen graph keeps the producer of the TensorFlow that trained it.
        release = release if release and first <= release <= last else typical
    elif graph and any(op.type == CALIBRATION_OP for op in graph.ops.values()):
        release = (1, 8)
    elif log and (
        Sign.FROM_CONTRIB in log.signs or any(each.kind == "batch_exceeded" for each in log.runtime)
    ):
        release = (1, 13)
    elif log and log.cap:
        release = max(release or (0, 0), (2, 13))
    return release and Version(*release, estimated=True)


def _era(engine: Engine) -> Tuple[Release, Release, Release]:
    """The first, a typical and the last release that write such an engine."""
    attrs, name = engine.attrs, engine.short_name
    if "input_nodes" in attrs or "serialized_engine" in attrs:
        return (1, 7), (1, 8), (1, 9)
    if name.startswith("my_trt_op"):
        return (1, 10), (1, 12), (1, 12)
    if re.search(r"_\d{3,}_\d{3,}$", name):
        return (2, 9), (2, 13), (2, 17)
    if re.search(r"_\d+_\d+$", name):
        return (2, 3), (2, 8) if "use_explicit_precision" in attrs else (2, 5), (2, 8)
    if "_use_implicit_batch" in attrs:
        return (2, 2), (2, 2), (2, 17)
    if "segment_func" in attrs:
        return (1, 15), (1, 15), (2, 2)
    return (1, 13), (1, 14), (1, 14)
