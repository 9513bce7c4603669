"""Boxes, and the smallest of them: an op with its constants folded in."""

from __future__ import annotations

import operator
from typing import Dict, List, Literal, Optional, Sequence, Set, Tuple

from tftrt_board.graph.flow import nesting_of
from tftrt_board.graph.loops.nesting import Loop
from tftrt_board.model.graph import ENGINE_OP, PLUMBING, Graph, Op

BoxKind = Literal["op", "input", "output", "engine", "native", "scope", "section", "loop"]
Placement = Literal["tensorrt", "native", "mixed"]

ROOT = "root"
UNUSED = "unused"  # the box around constants that nothing reads

_SOURCES = frozenset({"Const", "NoOp", "Placeholder", "VarHandleOp", "VariableV2"})
_PRODUCER = operator.attrgetter("op")  # a tensor's op; mapping this is several times quicker than a generator
_MOST_ENDS = 12  # more inputs or outputs than this are drawn as ordinary ops


class Box:
    """A group has `children`. A leaf has an `op`, and the constants `folded` into it."""

    # Its nodes are `Hierarchy.nodes[start:end]`.
    start = end = 0
    parent: Optional[Box] = None

    def __init__(
        self, id: str, kind: BoxKind, children: Sequence[Box] = (), op: Optional[Op] = None, name: str = ""
    ) -> None:
        self.id = id
        self.kind = kind
        self.name = name  # of the op, engine or scope; a stack of engines has none
        self.scope = name  # what the labels of the boxes inside it need not repeat
        self.children = children
        self.op = op
        self.folded: Sequence[Op] = ()
        self.unknown_engines: int = op is not None and op.type == ENGINE_OP
        self.ops: int = op is not None and op.type not in PLUMBING and not self.unknown_engines
        self.ops_in_engines: int = op is not None and op.engine is not None and self.ops
        self.engines: int = kind == "engine" and name != ""
        for child in children:
            child.parent = self
            self.ops += child.ops
            self.ops_in_engines += child.ops_in_engines
            self.engines += child.engines
            self.unknown_engines += child.unknown_engines

    @property
    def placement(self) -> Placement:
        if self.op is not None:
            return op_placement(self.op)
        if not self.ops and not self.unknown_engines:
            return self.children[0].placement if self.children else "native"
        if self.ops_in_engines == self.ops:
            return "tensorrt"
        return "mixed" if self.ops_in_engines or self.unknown_engines else "native"

    def wired_ops(self) -> List[Op]:
        """The box's nodes without the folded constants, which draw no edges."""
        if self.op is not None:
            return [self.op]
        return [op for child in self.children for op in child.wired_ops()]


class LoopBox(Box):
    """A loop's box. Its children are the boxes of its body, and last its `LoopControl`."""

    def __init__(self, id: str, loop: Loop, children: Sequence[Box], name: str) -> None:
        super().__init__(id, "loop", children, name=name)
        self.loop = loop

    @property
    def engines_inside(self) -> int:
        """How many engines the loop holds, even in the Layers view, which has no boxes for engines."""
        return self.engines or len({op.engine for op in self.wired_ops()} - {None})


class LoopControl(Box):
    """A loop's LoopCond or While, with the rest of its machinery folded in.

    What the body hands to the next iteration ends here, and the loop's results start here.
    """

    def __init__(self, id: str, loop: Loop, leaves: Sequence[Box]) -> None:
        super().__init__(id, "native", op=loop.steering)
        self._machinery = [op for leaf in leaves for op in leaf.wired_ops()]
        others = (op for op in self._machinery if op is not loop.steering)
        self.folded = [*others, *(op for leaf in leaves for op in leaf.folded)]
        self.ops = sum(leaf.ops for leaf in leaves)

    def wired_ops(self) -> List[Op]:
        return self._machinery


def op_placement(op: Op) -> Placement:
    return "native" if op.engine is None else "tensorrt"


def op_box_id(op: Op) -> str:
    return engine_box_id(op.engine) if op.engine and op.type == ENGINE_OP else f"op:{op.id}"


def engine_box_id(name: str) -> str:
    return f"engine:{name}"


def leaves(graph: Graph) -> Tuple[List[Box], List[Box]]:
    """A box for each op that is not folded into another, in flow order: those in use, and the rest."""
    constants = _constants(graph)
    hosts = _hosts(graph, constants)
    idle = constants.difference(graph.outputs)
    folded: Dict[str, List[Op]] = {}
    for op_id, host in hosts.items():
        folded.setdefault(host, []).append(graph.ops[op_id])
    kinds = _ends(graph, hosts)
    used: List[Box] = []
    unused: List[Box] = []
    for op in graph.ops.values():
        if op.id not in hosts:
            if op.engine and op.type == ENGINE_OP:
                box = Box(op_box_id(op), "engine", op=op, name=op.engine)
            else:
                box = Box(op_box_id(op), kinds.get(op.id, "op"), op=op, name=op.name)
            box.folded = folded.get(op.id, ())
            is_unused = op.id in idle and op.engine is None and not op.control_inputs
            if is_unused:
                unused.append(box)
            else:
                used.append(box)
    return used, unused


def _constants(graph: Graph) -> Set[str]:
    """The plumbing that depends on no input: weights, variables and what reads them."""
    inputs = set(graph.inputs)
    found: Set[str] = set()
    for op in graph.ops.values():
        if op.type not in PLUMBING or op.id in inputs:
            continue
        is_constant = found.issuperset(map(_PRODUCER, op.inputs)) if op.inputs else op.type in _SOURCES
        if is_constant:
            found.add(op.id)
    return found


def _hosts(graph: Graph, constants: Set[str]) -> Dict[str, str]:
    """The op into whose box each constant is folded: its first consumer, in its engine if it has one."""
    hosts: Dict[str, str] = {}
    for op in reversed(graph.ops.values()):
        host = hosts.get(op.id, op.id)
        for source in (*map(_PRODUCER, op.inputs), *op.control_inputs):
            if source in constants and graph.ops[source].engine in (None, op.engine):
                hosts[source] = host
    return hosts


def _ends(graph: Graph, hosts: Dict[str, str]) -> Dict[str, BoxKind]:
    """The inputs and outputs that can stand before and after everything else."""
    ops = graph.ops
    used = {tensor.op for op in ops.values() for tensor in op.inputs}
    used.update(source for op in ops.values() for source in op.control_inputs)
    inputs = [
        op_id
        for op_id in graph.inputs
        if all(tensor.op in hosts for tensor in ops[op_id].inputs) and not ops[op_id].control_inputs
    ]
    used.update(nesting_of(graph))  # an op inside a loop is not an output of the model
    outputs = [op_id for op_id in graph.outputs if op_id not in used and ops[op_id].is_plumbing]
    kinds: Dict[str, BoxKind] = {}
    if len(outputs) <= _MOST_ENDS:
        kinds.update((op_id, "output") for op_id in outputs)
    if len(inputs) <= _MOST_ENDS:
        kinds.update((op_id, "input") for op_id in inputs)
    return {op_id: kind for op_id, kind in kinds.items() if ops[op_id].engine is None}
