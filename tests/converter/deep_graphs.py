"""Made-up graphs whose edges span their whole depth. Every few layers, an op has no converter."""

import random
from typing import Callable, Dict, List, Optional, Tuple

from tensorboard.compat.proto import graph_pb2, types_pb2

Nodes = Dict[str, Tuple[str, List[str]]]  # the type and the inputs, by name
REFUSED = "Lgamma"
_REFUSED_SHARE = 0.3  # of layers


class _Model:
    def __init__(self) -> None:
        self.nodes: Nodes = {"input": ("Placeholder", [])}
        self.random = random.Random(0)

    def add(self, op_type: str, *inputs: str) -> str:
        name = f"{op_type}_{len(self.nodes):07}"
        self.nodes[name] = op_type, list(inputs)
        return name

    def layer(self, previous: str, other: Optional[str] = None, on_branch: bool = False) -> str:
        if other is not None and on_branch:  # a short way round a longer one
            branch = self.add(REFUSED, self.add("Mul", self.add(REFUSED, previous), other))
            for _ in range(4):
                previous = self.add("Relu", previous)
            other = branch
        result = self.add("Relu", previous) if other is None else self.add("AddV2", previous, other)
        return self.add(REFUSED, result) if self.random.random() < _REFUSED_SHARE else result

    def finished(self, *outputs: str) -> Nodes:
        self.add("Identity", self.add("AddN", *outputs))
        return self.nodes


def nested_skips(layers: int, on_branch: bool = False) -> Nodes:
    """As in a U-Net: the last layer reads the first, the last but one reads the second, and so on."""
    model, encoder = _Model(), ["input"]
    for _ in range(layers // 2):
        encoder.append(model.layer(encoder[-1]))
    last = encoder.pop()
    for skipped in reversed(encoder):
        last = model.layer(last, skipped, on_branch)
    return model.finished(last)


def shared_constants(layers: int, readers: int = 4, towers: int = 1, on_branch: bool = False) -> Nodes:
    """In each tower, every constant is read by this many layers, at random depths."""
    model = _Model()
    constants = [model.add("Const") for _ in range(layers // towers // readers)] * readers
    model.random.shuffle(constants)
    outputs = []
    for _ in range(towers):
        last = "input"
        for constant in constants:
            last = model.layer(last, constant, on_branch)
        outputs.append(last)
    return model.finished(*outputs)


SHAPES: Dict[str, Callable[[int], Nodes]] = {
    "nested skip edges": nested_skips,
    "nested skip edges into side branches": lambda layers: nested_skips(layers // 3, on_branch=True),
    "shared constants": shared_constants,
    "constants shared by side branches": lambda layers: shared_constants(layers // 6, on_branch=True),
    "constants shared by two towers": lambda layers: shared_constants(layers, towers=2),
}


def serialized(nodes: Nodes) -> bytes:
    graph = graph_pb2.GraphDef()
    for name, (op_type, inputs) in nodes.items():
        node = graph.node.add(name=name, op=op_type, input=inputs)
        node.attr["T" if inputs else "dtype"].type = types_pb2.DT_FLOAT
        if op_type == "Placeholder":
            for size in (1, 8):
                node.attr["shape"].shape.dim.add(size=size)
        elif op_type == "Const":
            node.attr["value"].tensor.dtype = types_pb2.DT_FLOAT
            node.attr["value"].tensor.float_val.append(2.0)
    return bytes(graph.SerializeToString())
