"""Shape rules for loops, branches and the lists that loops read and fill."""

from __future__ import annotations

from typing import List, Optional

from tftrt_board.graph.shapes.accessors import at, exactly, shape_attr
from tftrt_board.graph.shapes.arrays import as_shape
from tftrt_board.graph.shapes.dims import (
    Dim,
    Shape,
    Symbol,
    batch_power,
    hidden,
    learn,
    settle,
    size_per_example,
)
from tftrt_board.graph.shapes.elementwise import common_shape
from tftrt_board.graph.shapes.tensor_info import SCALAR, Inputs, TensorInfo, rule
from tftrt_board.model.graph import Op


@rule("Enter RefEnter Exit RefExit NextIteration RefNextIteration LoopCond Snapshot")
def _forward(op: Op, inputs: Inputs) -> TensorInfo:
    x = at(inputs, 0)
    return x if x.values is None else x.with_hidden_values(x.shape)


@rule("Switch RefSwitch")
def _switch(op: Op, inputs: Inputs) -> List[TensorInfo]:
    return [_forward(op, inputs)] * 2


@rule("Merge RefMerge")
def _merge(op: Op, inputs: Inputs) -> List[TensorInfo]:
    first = at(inputs, 0)
    shape, element = first.shape, first.element
    for x in inputs[1:]:
        shape, element = either(shape, x.shape), either(element, x.element)
    length = first.values if first.values and op.attrs.get("T") == "variant" else None
    return [TensorInfo(shape, length, element and tuple(map(hidden, element))), SCALAR]


def either(first: Optional[Shape], second: Optional[Shape]) -> Optional[Shape]:
    """The shape of a tensor that may have one shape or the other."""
    if first is None or second is None or len(first) != len(second):
        return None
    return tuple(map(_either_dim, first, second))


def _either_dim(first: Dim, second: Dim) -> Dim:
    if settle(first) == settle(second):
        return first
    same_size = size_per_example(first) == size_per_example(second)
    return hidden(first) if same_size and batch_power(first) == batch_power(second) else Symbol()


@rule("TensorArrayV3")
def _array(op: Op, inputs: Inputs) -> List[TensorInfo]:
    element = shape_attr(op, "element_shape")
    is_fixed = op.attrs.get("identical_element_shapes") or all(isinstance(dim, int) for dim in element or ())
    return [TensorInfo((2,), at(inputs, 0).values, element if is_fixed else None), SCALAR]


@rule("TensorArraySizeV3 TensorListLength")
def _length(op: Op, inputs: Inputs) -> TensorInfo:
    return TensorInfo((), at(inputs, 0).values).with_hidden_values(())


@rule("TensorArrayWriteV3 TensorArrayScatterV3")
def _scalar(op: Op, inputs: Inputs) -> TensorInfo:
    return SCALAR


@rule("TensorArrayReadV3 ReadVariableOp")
def _read(op: Op, inputs: Inputs) -> TensorInfo:
    return TensorInfo(at(inputs, 0).element)


@rule("TensorArrayGatherV3")
def _gather_array(op: Op, inputs: Inputs) -> TensorInfo:
    array, indices = at(inputs, 0), at(inputs, 1)
    if array.element is not None:
        return TensorInfo(indices.of_rank(1) + array.element)
    # Grappler asks the array, which mostly does not know, and overlooks this attribute.
    element = TensorInfo(shape_attr(op, "element_shape")).dims
    return TensorInfo(closer=TensorInfo(indices.of_rank(1) + element))


def _element_shape(argument: TensorInfo) -> TensorInfo:
    """A list op's `element_shape` input, where a scalar stands for any shape."""
    is_vector = argument.shape is not None and len(argument.shape) == 1 and isinstance(argument.shape[0], int)
    return TensorInfo(as_shape(argument) if is_vector else None)


@rule("TensorListReserve EmptyTensorList")
def _new_list(op: Op, inputs: Inputs) -> TensorInfo:
    length = at(inputs, 1).values if op.type == "TensorListReserve" else None
    return TensorInfo((), length, _element_shape(at(inputs, 0)).shape)


@rule("TensorListFromTensor")
def _list_from_tensor(op: Op, inputs: Inputs) -> TensorInfo:
    x, element = exactly(2, inputs)
    row = TensorInfo(x.shape and x.shape[1:])
    return TensorInfo((), element=common_shape([row, _element_shape(element)]))


@rule("TensorListSetItem")
def _change_list(op: Op, inputs: Inputs) -> TensorInfo:
    items, _, item = exactly(3, inputs)
    for dim, source in zip(items.element or (), item.shape or ()):
        learn(dim, source)
    return items


@rule("TensorListGetItem TensorListStack")
def _read_list(op: Op, inputs: Inputs) -> TensorInfo:
    items = at(inputs, 0)
    item = TensorInfo(common_shape([TensorInfo(items.element), _element_shape(at(inputs, -1))]))
    if op.type == "TensorListGetItem":
        return item
    count = op.attrs.get("num_elements", -1)
    if not isinstance(count, int) or count < 0:
        count = hidden(items.values[0]) if items.values else Symbol()
    return TensorInfo((count, *item.dims))
