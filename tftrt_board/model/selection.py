"""A detector's selection: the part of a model from where sizes begin to depend on values.

An engine there is launched for each image and class, and meets numbers of boxes that it was not built for.
The rewriter imports this too, so it runs on Python 3.6 and imports nothing of ours.
"""

import re
from collections import defaultdict
from typing import AbstractSet, Dict, List, NamedTuple, Sequence, Set

COMBINED_NMS = "CombinedNonMaxSuppression"
_KEEP_SOME_BOXES = frozenset(
    {"GenerateBoundingBoxProposals", "NonMaxSuppression", "NonMaxSuppressionWithOverlaps"}
    | {f"NonMaxSuppressionV{version}" for version in range(2, 6)}
)
SELECTING = _KEEP_SOME_BOXES | {"Where", COMBINED_NMS}
CONVOLUTIONS = frozenset(
    {"Conv2D", "Conv3D", "DepthwiseConv2dNative", "Conv2DBackpropInput", "Conv3DBackpropInputV2"}
)
NETWORK_OPS = CONVOLUTIONS | {"MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", "Einsum"}
_READ_ONLY_SIZES = frozenset({"Shape", "ShapeN", "Size", "Rank"})
_HOLD_LISTS = ("TensorArray", "TensorList")
# Ops whose output need not have a row for each box that they are given.
_PADS = re.compile(r".*(Pad|Fill|Scatter|Segment|ToDense|ToTensor|Stitch|While|Enter).*")
_SUMS_UP = re.compile(r".*(Select|Shape|Size|If|Case).*|Merge|Sum|Mean|Max|Min|Prod|Any|All|ArgMax|ArgMin")


class Part(NamedTuple):
    """One op, or a loop or a branch as a whole."""

    name: str
    op_types: AbstractSet[str]
    sources: Sequence[str]  # the parts whose tensors it reads
    has_open_size: bool = True

    @property
    def selects(self) -> bool:
        return not SELECTING.isdisjoint(self.op_types)

    @property
    def is_network(self) -> bool:
        """A loop that selects can multiply matrices of boxes, so only a convolution counts there."""
        return not self.op_types.isdisjoint(CONVOLUTIONS if self.selects else NETWORK_OPS)


class Selection(NamedTuple):
    parts: AbstractSet[str]  # all that should stay native, with what serves nothing else
    edge: AbstractSet[str]  # the parts outside it that hand it a network's results
    on_boxes: AbstractSet[str]  # its convolutions and products, which run on a number of boxes


def find_selection(parts: Sequence[Part], outputs: AbstractSet[str]) -> Selection:
    """`parts` are in flow order. The model puts out tensors of those in `outputs`."""
    parts = _without_masks_of_sizes(parts)
    if not (any(part.selects for part in parts) and any(part.is_network for part in parts)):
        return Selection(set(), set(), set())
    counted = _on_a_count(parts)
    networks = {part.name for part in parts if part.is_network and part.name not in counted}
    chosen = {*counted, *(part.name for part in parts if part.selects)} - networks
    chosen |= _following_a_selection(parts, networks) - _feeding(parts, networks)
    results = _results_of(parts, networks)
    _add_what_serves_only(chosen, parts, results, outputs)
    read = {source for part in parts if part.name in chosen for source in part.sources}
    on_boxes = {part.name for part in parts if part.is_network} - networks
    return Selection(chosen, (read & results) - chosen, on_boxes)


def _without_masks_of_sizes(parts: Sequence[Part]) -> List[Part]:
    """A Where selects nothing if its mask follows from sizes alone, as in tf.repeat."""
    if not any("Where" in part.op_types for part in parts):
        return list(parts)
    valued = _results_of(
        parts, {part.name for part in parts if not part.sources and part.op_types != {"Const"}}
    )
    return [
        part
        if part.name in valued or "Where" not in part.op_types
        else part._replace(op_types=part.op_types - {"Where"})
        for part in parts
    ]


def _on_a_count(parts: Sequence[Part]) -> Set[str]:
    """The parts that work on a tensor with a row for each box.

    A network that is kept native by mistake loses far more than an engine that falls back. So only boxes
    start a count, and no mask does, such as one that drops silent frames. In doubt a count ends.
    """
    carrying: Set[str] = set()
    counted: Set[str] = set()
    for part in parts:
        if not carrying.isdisjoint(part.sources):
            counted.add(part.name)
        has_rows = part.name in counted or not _KEEP_SOME_BOXES.isdisjoint(part.op_types)
        if has_rows and part.has_open_size and not _can_end_a_count(part):
            carrying.add(part.name)
    return counted


def _can_end_a_count(part: Part) -> bool:
    # A branch that selects for itself hands on its boxes, whatever else it works out.
    enders = (_PADS,) if part.selects else (_PADS, _SUMS_UP)
    return any(each.fullmatch(op_type) for each in enders for op_type in part.op_types)


def _following_a_selection(parts: Sequence[Part], networks: AbstractSet[str]) -> Set[str]:
    """The parts that have a selection behind them, and no network since."""
    selections: Dict[str, int] = defaultdict(int)  # on the path to each part that has the most
    before_a_network: Dict[str, int] = defaultdict(int)  # of those, how many a network has followed
    for part in parts:
        behind = max((selections[source] for source in part.sources), default=0)
        followed = max((before_a_network[source] for source in part.sources), default=0)
        before_a_network[part.name] = behind if part.name in networks else followed
        selections[part.name] = max(behind, before_a_network[part.name] + part.selects)
    return {part.name for part in parts if selections[part.name] > before_a_network[part.name]}


def _feeding(parts: Sequence[Part], networks: AbstractSet[str]) -> Set[str]:
    feeding = set(networks)
    for part in reversed(parts):
        if part.name in feeding:
            feeding.update(part.sources)
    return feeding


def _results_of(parts: Sequence[Part], starts: AbstractSet[str]) -> Set[str]:
    """The parts whose values come from the values of these."""
    results = set(starts)
    for part in parts:
        if not (results.isdisjoint(part.sources) or part.op_types <= _READ_ONLY_SIZES):
            results.add(part.name)
    return results


def _add_what_serves_only(
    chosen: Set[str], parts: Sequence[Part], results: AbstractSet[str], outputs: AbstractSet[str]
) -> None:
    """Sizes, anchors and lists that only the selection reads would make small engines of their own."""
    readers: Dict[str, List[str]] = defaultdict(list)
    for part in reversed(parts):
        holds_a_list = all(op_type.startswith(_HOLD_LISTS) for op_type in part.op_types)
        is_free = part.name not in outputs and (holds_a_list or part.name not in results)
        if is_free and readers[part.name] and chosen.issuperset(readers[part.name]):
            chosen.add(part.name)
        for source in part.sources:
            readers[source].append(part.name)
