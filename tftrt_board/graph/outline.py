"""A model's outline: what survives freezing and conversion. It tells apart models with the same names."""

from __future__ import annotations

import sys
from collections import Counter
from typing import (
    AbstractSet,
    Dict,
    FrozenSet,
    Iterable,
    List,
    Mapping,
    NamedTuple,
    Optional,
    Sequence,
    Tuple,
)

from tftrt_board.graph.flow import source_of
from tftrt_board.model.graph import (
    ENGINE_OP,
    PLUMBING,
    Dims,
    Graph,
    Op,
    TensorSpec,
    is_converter_made,
    shapes_agree,
)
from tftrt_board.model.names import portable_names

VARIABLES = frozenset({"Variable", "VariableV2", "VarHandleOp"})
_STORED = VARIABLES | {"Const"}
_READS = frozenset({"Identity", "ReadVariableOp", "Enter"})

_LAYERS = frozenset(
    {
        *("Conv2D", "Conv3D", "Conv2DBackpropInput", "Conv3DBackpropInputV2", "DepthwiseConv2dNative"),
        *("MatMul", "BatchMatMul", "BatchMatMulV2", "Einsum"),
    }
)
_POOLS = frozenset({"MaxPool", "AvgPool", "MaxPool3D", "AvgPool3D"})
_DEEPENS = _LAYERS | _POOLS
_GATHERS = ("Gather", "GatherV2", "ResourceGather")
_CONTROL = ("While", "StatelessWhile", "If", "StatelessIf", "Case", "StatelessCase")
_WEIGHT_INPUT = {**dict.fromkeys((*_LAYERS, "BiasAdd"), 1), **dict.fromkeys(_GATHERS, 0)}
# Grappler can drop an op of these types, but never makes one.
LANDMARKS = _DEEPENS | {
    *("Relu", "Relu6", "LeakyRelu", "Elu", "Selu", "Softplus", "Sigmoid", "Tanh", "Erf", "Softmax"),
    *("ResizeBilinear", "ResizeNearestNeighbor"),
}
# Freezing and Grappler turn these into one another, under the same name.
_FAMILIES = {
    **dict.fromkeys(_GATHERS, "Gather"),
    **dict.fromkeys(("Add", "AddV2", "Sub", "Mul", "Div", "RealDiv", "Neg", "Reciprocal"), "arithmetic"),
    **dict.fromkeys(("Pack", "ExpandDims"), "Pack"),
    **dict.fromkeys(_CONTROL, "control"),
}
# Past one of these ops, the depth depends on how the file holds a loop, a branch or an engine.
_HIDES_DEPTH = frozenset({ENGINE_OP, "Enter", "Merge", "Switch", *_CONTROL})
_READS_ONLY_SHAPE = frozenset({"Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike"})
_CONSTANT, _HIDDEN = -1, sys.maxsize  # the depths of a constant, and of an op whose depth cannot be told
MOST = 0.5
# The share of common names whose type may differ: Grappler has rare rewrites that _FAMILIES lacks.
_FEW_RETYPED = 0.1


class Outline(NamedTuple):
    """The traits by which a conversion is matched with its original. Names are in portable form."""

    names: FrozenSet[str] = frozenset()  # of all nodes
    op_names: FrozenSet[str] = frozenset()  # of the ops that its author wrote, which its original has too
    types: Mapping[str, str] = {}  # of those ops
    landmarks: Mapping[str, int] = {}  # how many ops there are of each type in LANDMARKS
    weights: Mapping[str, Dims] = {}  # the shapes of weights, by the op that reads them
    depths: Mapping[str, int] = {}  # of layers and the output: the most layers on a path from an input
    strides: Mapping[str, Dims] = {}  # of convolutions and poolings, along the image's axes
    inputs: Mapping[str, TensorSpec] = {}


def outline_of(graph: Graph, with_layers: bool = True) -> Outline:
    """A graph's outline. Without `with_layers`, the costly fields from `weights` on are left empty."""
    ops = graph.ops.values()
    # Interned, because the runs of one model have the same names.
    names = list(map(sys.intern, portable_names(op.name for op in ops)))
    nodes = [(name, op) for name, op in zip(names, ops) if op.type != ENGINE_OP]
    own = [(name, op) for name, op in nodes if op.type not in PLUMBING and not is_converter_made(op)]
    types = {name: sys.intern(op.type) for name, op in own or nodes}
    landmarks = Counter(op.type for _, op in own if op.type in LANDMARKS)
    outline = Outline(frozenset(names), frozenset(types), types, landmarks)
    if not with_layers:
        return outline
    # Several outputs are numbered in an order that depends on the caller, so their names prove nothing.
    outputs = graph.outputs if len(graph.outputs) == 1 else ()
    # The same goes for several inputs.
    inputs = graph.inputs if len(graph.inputs) == 1 else ()
    layer_types = _POOLS.union(_WEIGHT_INPUT)
    layers = _named_once([(name, op) for name, op in nodes if op.type in layer_types or op.id in outputs])
    depths = _depths(ops)
    return outline._replace(
        weights={name: shape for name, op in layers if (shape := _weight_shape(graph, op))},
        depths={name: depths[op.id] for name, op in layers if _CONSTANT < depths[op.id] < _HIDDEN},
        strides={name: strides for name, op in layers if (strides := _strides(op))},
        inputs={name: _declared(op) for name, op in nodes if op.id in inputs},
    )


def _strides(op: Op) -> Optional[Dims]:
    """A layer's strides along the image's axes, which the layout pass does not change."""
    strides = op.attrs.get("strides") if op.type in _DEEPENS else None
    if not isinstance(strides, list):
        return None
    return tuple(strides[2:] if str(op.attrs.get("data_format")).startswith("NC") else strides[1:-1])


def _declared(model_input: Op) -> TensorSpec:
    dtype, declared = model_input.attrs.get("dtype"), model_input.attrs.get("shape")
    shape = declared.shape if isinstance(declared, TensorSpec) else None
    return TensorSpec(dtype if isinstance(dtype, str) else None, shape)


def _are_incompatible(one: TensorSpec, other: TensorSpec) -> bool:
    """Whether two inputs differ in type or shape, apart from the batch and any open size.

    People often fix those sizes before they convert a model.
    """
    if one.dtype and other.dtype and one.dtype != other.dtype:
        return True
    return bool(one.shape and other.shape and not shapes_agree(one.shape[1:], other.shape[1:]))


def _named_once(named: Sequence[Tuple[str, Op]]) -> List[Tuple[str, Op]]:
    """The ops whose portable name is unique. Calls of one function share names, but not weights."""
    uses = Counter(name for name, _ in named)
    return [(name, op) for name, op in named if uses[name] == 1]


def _depths(ops: Iterable[Op]) -> Dict[str, int]:
    depths: Dict[str, int] = {}
    for op in ops:
        if op.type in _HIDES_DEPTH or op.owner:
            depth = _HIDDEN
        elif op.type in _STORED or op.type in _READS_ONLY_SHAPE:
            depth = _CONSTANT
        else:
            depth = _CONSTANT if op.inputs else 0
            for source, _ in op.inputs:
                depth = max(depth, depths.get(source, _HIDDEN))
        is_one_deeper = op.type in _DEEPENS and _CONSTANT < depth < _HIDDEN
        depths[op.id] = depth + 1 if is_one_deeper else depth
    return depths


def _weight_source(graph: Graph, op: Op) -> Optional[Op]:
    """The constant or variable that an op has as its weights."""
    index = _WEIGHT_INPUT[op.type]
    if index >= len(op.inputs):
        return None
    source = graph.ops[source_of(graph.ops, op.inputs[index], lambda each: each.type in _READS).op]
    return source if source.type in _STORED else None


def _weight_shape(graph: Graph, op: Op) -> Optional[Dims]:
    source = _weight_source(graph, op) if op.type in _WEIGHT_INPUT else None
    if source is None:
        return None
    held = source.attrs.get("value" if source.type == "Const" else "shape")
    shape: Optional[Dims] = getattr(held, "shape", None)
    return shape if shape and min(shape) > 0 else None


def has_variables(graph: Graph) -> bool:
    return any(op.type in VARIABLES for op in graph.ops.values())


def has_unfolded_weights(graph: Graph) -> bool:
    """Whether most layers read their weights through an op such as an Identity.

    Freezing leaves those ops in, and Grappler, and so any conversion, takes them out.
    """
    layers = [op for op in graph.ops.values() if op.type in _LAYERS and _weight_source(graph, op)]
    readers = [graph.ops[op.inputs[1].op] for op in layers]
    unfolded = [op for op in readers if op.type not in ("Const", "Enter") and not op.control_inputs]
    return 2 * len(unfolded) > len(layers)


def share(names: AbstractSet[str], within: AbstractSet[str]) -> float:
    return len(names & within) / len(names) if names else 0.0


def retyped(later: Mapping[str, str], earlier: Mapping[str, str]) -> Optional[str]:
    """An op whose type differs between two graphs, if too many do for them to be one model.

    Both arguments give op types by name.
    """
    differing = [
        name
        for name, op_type in later.items() - earlier.items()
        if name in earlier and _FAMILIES.get(op_type, op_type) != _FAMILIES.get(earlier[name], earlier[name])
    ]
    are_many = differing and len(differing) > _FEW_RETYPED * len(later.keys() & earlier.keys())
    return min(differing) if are_many else None


def contradiction(conversion: Outline, original: Outline) -> Optional[str]:
    """What shows that `conversion` was not made from `original`, in words that call the latter "it"."""
    for name, shape in conversion.weights.items():
        if original.weights.get(name, shape) != shape:
            return f"its {name} has weights of shape {list(original.weights[name])}, not {list(shape)}"
    for op_type, count in conversion.landmarks.items():
        if original.landmarks.get(op_type, 0) < count:
            return f"it has {original.landmarks.get(op_type, 0)} of the conversion's {count} {op_type} ops"
    for name, depth in conversion.depths.items():
        if original.depths.get(name, depth) != depth:
            return f"its {name} is at layer {original.depths[name]}, not at layer {depth}"
    for name, strides in conversion.strides.items():
        if original.strides.get(name, strides) != strides:
            return f"its {name} has strides of {list(original.strides[name])}, not {list(strides)}"
    for name, spec in conversion.inputs.items():
        if _are_incompatible(original.inputs.get(name, spec), spec):
            return f"its input {name} is {original.inputs[name]}, not {spec}"
    if conversion.op_names and share(conversion.op_names, original.names) <= MOST:
        return "it lacks half of the conversion's op names, or more"
    if changed := retyped(conversion.types, original.types):
        return f"its {changed} is of type {original.types[changed]}, not {conversion.types[changed]}"
    return None
