"""What changed between two runs, in words."""

from __future__ import annotations

from typing import Iterator, List, Sequence

from tftrt_board.graph.compare import Comparison
from tftrt_board.model.graph import Op
from tftrt_board.model.run import Run
from tftrt_board.model.wording import plural


def comparison_sentences(result: Comparison, a: Run, b: Run, titles: Sequence[str]) -> List[str]:
    """The main change comes first."""
    into, out = len(result.to_tensorrt), len(result.to_native)
    moved = f"{plural(into, 'op')} moved into TensorRT, and {out:,} out of it."
    gone, made = result.only_in_a, result.only_in_b
    if a.is_rewritten:
        gone, made = made, gone
    if a.is_rewritten != b.is_rewritten and _native(gone) and _in_engines(made):
        where = "" if b.is_rewritten else f"In {titles[0]}, "
        return [*_replaced(where, gone, made), *([moved] if into or out else ())]
    sides = zip(titles, (result.only_in_a, result.only_in_b))
    unmatched = [f"Only {title} has {_counted(ops)}." for title, ops in sides if ops]
    return (
        [moved, *unmatched] if into or out or not unmatched else ["The runs differ in their ops.", *unmatched]
    )


def _replaced(where: str, gone: Sequence[Op], made: Sequence[Op]) -> Iterator[str]:
    were = "was" if _native(gone) == 1 else "were"
    native_too = f" and {_native(made):,} native" if _native(made) else ""
    replacement = f"{_in_engines(made):,} in TensorRT{native_too}"
    yield f"{where}{plural(_native(gone), 'native op')} {were} replaced by {replacement}."
    if _in_engines(gone):
        yield f"The rewritten model also does without {plural(_in_engines(gone), 'op')} that TensorRT had."


def _counted(ops: Sequence[Op]) -> str:
    return f"{plural(len(ops), 'op')}: {_in_engines(ops):,} in TensorRT and {_native(ops):,} native"


def _in_engines(ops: Sequence[Op]) -> int:
    return sum(op.engine is not None for op in ops)


def _native(ops: Sequence[Op]) -> int:
    return len(ops) - _in_engines(ops)
