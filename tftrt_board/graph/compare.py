"""Two graphs of one model, matched by op name: never by order or by engine number."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Dict, Iterable, List, Literal, NamedTuple, Optional, Tuple

from tftrt_board.graph.linking import linked_groups
from tftrt_board.model.graph import Graph, Op, computing_ops
from tftrt_board.model.names import portable_name

RegroupingKind = Literal["merged", "split", "regrouped", "new", "dropped"]
# An op that is not found is "unknown", not "gone", if some engine's contents are not in the file.
FateKind = Literal["engine", "native", "folded", "gone", "unknown", "added"]


class Regrouping(NamedTuple):
    """Engines of A and of B that share ops."""

    kind: RegroupingKind
    before: List[str]
    after: List[str]


@dataclass
class Comparison:
    to_tensorrt: List[Tuple[Op, Op]]  # the op in A, and in B
    to_native: List[Tuple[Op, Op]]
    only_in_a: List[Op]
    only_in_b: List[Op]
    shared: int
    regroupings: List[Regrouping]


def _by_name(ops: Iterable[Op]) -> Dict[str, Op]:
    """Ops by portable name, which two files of one model share. Ops that share one go by their ids."""
    named = [(portable_name(op.name), op) for op in ops]
    counts = Counter(key for key, _ in named)
    return {key if counts[key] == 1 else op.id: op for key, op in named}


def _computing(graph: Graph) -> Dict[str, Op]:
    return _by_name(computing_ops(graph.ops.values()))


def compare(a: Graph, b: Graph) -> Comparison:
    in_a, in_b = _computing(a), _computing(b)
    pairs = [(in_a[name], op) for name, op in in_b.items() if name in in_a]
    return Comparison(
        [(old, new) for old, new in pairs if old.engine is None and new.engine is not None],
        [(old, new) for old, new in pairs if old.engine is not None and new.engine is None],
        [op for name, op in in_a.items() if name not in in_b],
        [op for name, op in in_b.items() if name not in in_a],
        len(pairs),
        _regroupings(pairs),
    )


def _regroupings(pairs: Iterable[Tuple[Op, Op]]) -> List[Regrouping]:
    engines = [[(side, op.engine) for side, op in enumerate(pair) if op.engine is not None] for pair in pairs]
    regroupings = []
    for indices in linked_groups(engines):
        group = {engine for index in indices for engine in engines[index]}
        before, after = (sorted(name for side, name in group if side == wanted) for wanted in (0, 1))
        kind = _REGROUPINGS.get((min(len(before), 2), min(len(after), 2)))
        if kind:
            regroupings.append(Regrouping(kind, before, after))
    return regroupings


# The kind for each number of engines before and after, where 2 stands for several.
_REGROUPINGS: Dict[Tuple[int, int], RegroupingKind] = {
    (2, 1): "merged",
    (1, 2): "split",
    (2, 2): "regrouped",
    (0, 1): "new",
    (1, 0): "dropped",
}


class Fate(NamedTuple):
    kind: FateKind
    original: Optional[Op]
    converted: Optional[Op]


def fates(original: Graph, converted: Graph) -> List[Fate]:
    """What became of each op of the original, then the ops that the converter added."""
    before, after = _computing(original), _computing(converted)
    # Grappler leaves a folded op's name on the Const or the Identity that takes its place.
    remains = {portable_name(op.name): op for op in converted.ops.values() if op.is_plumbing}
    absent: FateKind = "gone" if converted.contents_known else "unknown"
    found = []
    for name, op in before.items():
        if name in after:
            found.append(Fate("native" if after[name].engine is None else "engine", op, after[name]))
        else:
            found.append(Fate("folded" if name in remains else absent, op, remains.get(name)))
    return found + [Fate("added", None, op) for name, op in after.items() if name not in before]
