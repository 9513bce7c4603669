"""Lists of tensors whose length and indices are known, held as plain lists.

The op that writes to a list stays in the draft, for any reader that needs the real list.
"""

import functools
from typing import Callable, Optional, Sequence, Tuple

from .rules.table import MAX_LOOP_STEPS
from .values import Site, Unproven, Value, require
from .writer import Writer

Item = Optional[Callable[[], Value]]  # a row is cut from its tensor only if something reads it
Items = Tuple[Item, ...]


def is_list_op(op_type: str) -> bool:
    return op_type.startswith(("TensorList", "TensorArray", "EmptyTensorList"))


def _items(holder: Value) -> Items:
    if holder.items is None:
        raise Unproven
    return holder.items


def _read(holder: Value, index: int) -> Value:
    items = _items(holder)
    item = items[index] if 0 <= index < len(items) else None
    if item is None:
        raise Unproven
    return item()


def _indices(value: Value) -> Sequence[int]:
    require(value.is_constant)
    return list(value.data.numpy().ravel().tolist())


def _stacked(new: Writer, holder: Value, indices: Sequence[int]) -> Value:
    require(indices)
    return new.op("Pack", [_read(holder, index) for index in indices])


def read_result(new: Writer, site: Site) -> Optional[Value]:
    """The output of an op that reads a list, or None if it is not known.

    A TensorArray's items are kept on its flow, the last input.
    """
    holder = site.inputs[-1 if site.type.startswith("TensorArray") else 0]
    try:
        if site.type in ("TensorListGetItem", "TensorArrayReadV3"):
            return _read(holder, site.inputs[1].integer)
        if site.type in ("TensorListGather", "TensorArrayGatherV3"):
            return _stacked(new, holder, _indices(site.inputs[1]))
        if site.type == "TensorListStack":
            return _stacked(new, holder, range(len(_items(holder))))
        if site.type in ("TensorListLength", "TensorArraySizeV3"):
            return new.constant(len(_items(holder)), "int32")
    except Unproven:
        pass
    return None


def _rows(new: Writer, tensor: Value) -> Items:
    require(tensor.length(0) <= MAX_LOOP_STEPS)
    return tuple(functools.partial(_row, new, tensor, index) for index in range(tensor.length(0)))


def _row(new: Writer, tensor: Value, index: int) -> Value:
    row = new.pick(tensor, 0, index)
    row.row_of = None if row.is_constant else (tensor, index)
    return row


def _with_items(holder: Value, indices: Sequence[int], written: Items) -> Items:
    items = list(_items(holder))
    for index, item in zip(indices, written):
        require(0 <= index <= len(items))
        items[index : index + 1] = [item]
    return tuple(items)


def written_items(new: Writer, site: Site) -> Optional[Items]:
    """What the list holds after an op that makes or changes it."""
    inputs = site.inputs
    holder = inputs[-1 if site.type.startswith("TensorArray") else 0]
    try:
        if site.type in ("TensorListReserve", "TensorArrayV3"):
            require(inputs[-1].integer <= MAX_LOOP_STEPS)
            return (None,) * inputs[-1].integer
        if site.type == "EmptyTensorList":
            return ()
        if site.type == "TensorListFromTensor":
            return _rows(new, inputs[0])
        if site.type == "TensorListPushBack":
            return (*_items(holder), lambda: inputs[1])
        if site.type in ("TensorListSetItem", "TensorArrayWriteV3"):
            return _with_items(holder, [inputs[1].integer], (lambda: inputs[2],))
        if site.type == "TensorArrayScatterV3":
            return _with_items(holder, _indices(inputs[1]), _rows(new, inputs[2]))
        if site.type == "TensorListScatterIntoExistingList":
            return _with_items(holder, _indices(inputs[2]), _rows(new, inputs[1]))
    except Unproven:
        pass
    return None
