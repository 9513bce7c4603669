"""The two lines of text on a box."""

from __future__ import annotations

from collections import Counter
from typing import Sequence, Tuple

from tftrt_board.advice.analysis import Analysis
from tftrt_board.model.graph import Op, computing_ops
from tftrt_board.model.run import RunKind
from tftrt_board.model.wording import percent, plural
from tftrt_board.views.graph.box import UNUSED, Box, LoopBox, LoopControl
from tftrt_board.views.graph.hierarchy import Hierarchy
from tftrt_board.views.graph.loops import trips_of
from tftrt_board.views.names import authored, engine_number, names_of

_TYPES_NAMED = 3
_TYPES_LENGTH = 42  # a longer line is cut in the middle, which would join two types' names


def commonest_types(nodes: Sequence[Op]) -> str:
    types = [name for name, _ in Counter(op.type for op in computing_ops(nodes) or nodes).most_common()]
    named = types[:_TYPES_NAMED]
    while len(named) > 1 and len(", ".join(named)) > _TYPES_LENGTH:
        named.pop()
    return ", ".join(named) + (", …" if len(types) > len(named) else "")


class Labels:
    def __init__(self, analysis: Analysis, hierarchy: Hierarchy) -> None:
        self._analysis = analysis
        self._names = names_of(analysis)
        self._hierarchy = hierarchy
        self._of_layers = analysis.kind is not RunKind.MODEL

    def of(self, box: Box) -> Tuple[str, str]:
        if box.op is not None and box.kind in ("input", "output"):
            return self._names.of_op(box.op), box.kind
        if isinstance(box, LoopBox):
            return self._loop(box)
        if isinstance(box, LoopControl):
            return f"Loop control · {self._size(box)}", "repeats or ends the loop"
        if box.kind == "engine":
            return self._engine(box)
        if box.op is not None:
            return self._op(box, box.op)
        nodes = self._hierarchy.nodes_of(box)
        if box.kind == "native":
            title = "Unused" if box.id == UNUSED else "TensorFlow"
            return f"{title} · {self._size(box)}", commonest_types(nodes)
        if box.kind == "section":
            return self._section(box, nodes)
        return _below_scope(box), self._share(box)

    def _size(self, box: Box) -> str:
        if not box.ops:
            return plural(box.end - box.start, "node")
        return plural(box.ops, "layer" if self._of_layers else "op")

    def _share(self, box: Box) -> str:
        if box.unknown_engines:
            return f"{self._size(box)} and {plural(box.unknown_engines, 'engine')}"
        return f"{self._size(box)} · {percent(box.ops_in_engines / (box.ops or 1))} in TensorRT"

    def _engine(self, box: Box) -> Tuple[str, str]:
        if box.unknown_engines:
            return f"TensorRT {engine_number(box.name)}", "its contents are not in the file"
        nodes = self._hierarchy.nodes_of(box)
        if not box.name:
            size = plural(box.ops // box.engines, "op")
            return f"TensorRT × {box.engines} · {size} each", commonest_types(nodes)
        if self._of_layers:
            return f"TensorRT · {self._size(box)}", box.name
        return f"TensorRT {engine_number(box.name)} · {self._size(box)}", self._names.span(nodes)

    def _loop(self, box: LoopBox) -> Tuple[str, str]:
        trips, engines = trips_of(self._analysis, box.loop), box.engines_inside
        title = ["Loop"]
        if trips is not None:
            title.append(plural(trips, "iteration"))
        if engines:
            title.append(plural(engines, "engine"))
        name = "/".join(self._names.short(box.name).split("/")[-3:])
        return " · ".join(title), f"{name} · {self._size(box)}"

    def _op(self, box: Box, op: Op) -> Tuple[str, str]:
        if self._of_layers:
            return op.type, op.name
        output = self._hierarchy.graph.output_names.get(op.id)
        if self._hierarchy.view != "layers" or _enclosing(box).id == UNUSED:
            if output:
                return op.type, f"output {output}"
            # The type has its own line, and the innermost scopes say the most.
            scopes = self._names.short(op.name).split("/")
            if scopes[-1] == op.type:
                scopes.pop()
            return op.type, "/".join(scopes[-2:])
        label = op.type if op.engine is None else f"{op.type} · TensorRT {engine_number(op.engine)}"
        name = f"output {output}" if output else _below_scope(box)
        return label, "" if name == op.type else name

    def _section(self, box: Box, nodes: Sequence[Op]) -> Tuple[str, str]:
        siblings = [each for each in box.parent.children if each.kind == "section"] if box.parent else [box]
        part = f"Part {siblings.index(box) + 1} of {len(siblings)}"
        size = plural(box.engines, "engine") if box.engines else self._size(box)
        title = commonest_types(nodes) if self._of_layers else self._names.span(nodes)
        return title, f"{part} · {size}"


def _enclosing(box: Box) -> Box:
    """The nearest box around `box` that is not a section."""
    while box.parent is not None:
        box = box.parent
        if box.kind != "section":
            break
    return box


def _below_scope(box: Box) -> str:
    around = _enclosing(box)
    name = box.name if box.op is None else authored(box.name)
    for scope in (around.scope, around.name):  # a loop's `scope` is its body's, and its `name` is its own
        if name.startswith(f"{scope}/"):
            return name[len(scope) + 1 :]
    return name
