"""The limits that single converters put on their ops. converters.json names those that apply.

A check raises `Undecided` on a malformed op, or where a value is not known; the op is then accepted.
"""

from __future__ import annotations

import math
from typing import Callable, Dict, Optional, Sequence

from tftrt_board.converter.reasons.candidate import Candidate, Refusal, misuse, wrong_dtype
from tftrt_board.graph.shapes.accessors import (
    at,
    at_least,
    axis_of,
    channels_first,
    exactly,
    int_attr,
    ints_attr,
    nonzero,
    text_attr,
)
from tftrt_board.graph.shapes.slices import cuts_of
from tftrt_board.model.cuts import RANGE
from tftrt_board.rewriter.rules.convolution import same_padding

Check = Callable[[Candidate], Optional[Refusal]]
CHECKS: Dict[str, Check] = {}

_ON_BATCH = misuse("It works along the first axis, which an engine keeps for the batch.")
_WIDE_INDICES = wrong_dtype("Its indices are int64, and must be int32.")


def _check(function: Check) -> Check:
    CHECKS[function.__name__.strip("_")] = function
    return function


def _refuse_if(condition: object, explanation: str) -> Optional[Refusal]:
    return misuse(explanation) if condition else None


def _axes(candidate: Candidate) -> Sequence[int]:
    op = candidate.op
    rank = len(candidate.data.dims)
    if op.type in ("Pack", "ExpandDims"):
        rank += 1
    if op.type in ("Pack", "Unpack"):
        return [axis_of(int_attr(op, "axis", 0), rank)]
    where = at(candidate.inputs, 0 if op.type == "Split" else -1)
    return [axis_of(axis, rank) for axis in where.info.integers]


@_check
def _axis(candidate: Candidate) -> Optional[Refusal]:
    axes = _axes(candidate)
    if not axes:
        return misuse("It has no axis to work along.")
    return _ON_BATCH if not candidate.rules.use_dynamic_shape and 0 in axes else None


@_check
def _last_axis(candidate: Candidate) -> Optional[Refusal]:
    if candidate.op.attrs.get("sorted") is False and candidate.rules.tensorflow >= (2, 2):
        return misuse("TensorRT only gives sorted results, and this op has sorted=False.")
    return _ON_BATCH if len(candidate.data.dims) <= candidate.rules.batch_axes else None


@_check
def _some_tensor(candidate: Candidate) -> Optional[Refusal]:
    return _refuse_if(
        all(x.is_constant for x in candidate.inputs), "All its inputs are constants, yet it was not folded."
    )


@_check
def _not_scalar(candidate: Candidate) -> Optional[Refusal]:
    return _refuse_if(
        not candidate.data.dims and candidate.rules.tensorflow >= (2, 9), "It works on a scalar."
    )


@_check
def _static_boxes(candidate: Candidate) -> Optional[Refusal]:
    return _refuse_if(
        candidate.rules.use_dynamic_shape and any(-1 in x.dims for x in candidate.inputs[:2]),
        "TensorRT's plugin needs boxes and scores of a fixed shape.",
    )


@_check
def _int32_indices(candidate: Candidate) -> Optional[Refusal]:
    return _WIDE_INDICES if at(candidate.inputs, 1).dtype == "int64" else None


@_check
def _int32_result(candidate: Candidate) -> Optional[Refusal]:
    if candidate.op.attrs.get("output_type", "int64") != "int64":
        return None
    return wrong_dtype("It puts out int64, the default, and TensorRT needs output_type=tf.int32.")


@_check
def _float_result(candidate: Candidate) -> Optional[Refusal]:
    result = text_attr(candidate.op, "DstT")
    if result == "float32" or (result == "float16" and candidate.rules.tensorflow >= (2, 10)):
        return None
    return wrong_dtype(f"It casts to {result}, which TF-TRT cannot do.")


def _rank_gap(candidate: Candidate) -> Optional[Refusal]:
    rank = max(len(x.dims) for x in at_least(1, candidate.inputs))
    return _refuse_if(
        not candidate.rules.use_dynamic_shape
        and any(not x.is_constant and len(x.dims) < rank for x in candidate.inputs),
        "Its inputs differ in rank, so broadcasting would move the batch axis.",
    )


@_check
def _broadcast(candidate: Candidate) -> Optional[Refusal]:
    if candidate.rules.use_dynamic_shape:
        return None
    left, right = (x.dims if x.is_constant else (-1, *x.dims[1:]) for x in exactly(2, candidate.inputs))
    return _rank_gap(candidate) or _refuse_if(
        any(a != b and 1 not in (a, b) for a, b in zip(reversed(left), reversed(right))),
        "The converter cannot tell that its inputs broadcast: a size is unknown on one side only.",
    )


@_check
def _bias(candidate: Candidate) -> Optional[Refusal]:
    return None if channels_first(candidate.op) else _broadcast(candidate)


@_check
def _summands(candidate: Candidate) -> Optional[Refusal]:
    return _refuse_if(
        any(x.is_constant and x.dims[:1] != (1,) for x in candidate.inputs),
        "It adds a constant whose first dimension is not 1.",
    )


@_check
def _joined_tensors(candidate: Candidate) -> Optional[Refusal]:
    parts = candidate.inputs if candidate.op.type == "Pack" else candidate.inputs[:-1]
    if candidate.op.type == "ConcatV2" and any(x.is_constant and 0 in x.dims for x in parts):
        return misuse("One of its parts is an empty constant, which the converter takes for a scalar.")
    since = (2, 5) if candidate.op.type == "Pack" else (2, 6)
    takes_constants = candidate.rules.use_dynamic_shape and candidate.rules.tensorflow >= since
    return _refuse_if(
        not takes_constants and any(x.is_constant for x in parts), "It joins a constant to a tensor."
    )


@_check
def _window(candidate: Candidate) -> Optional[Refusal]:
    if candidate.op.attrs.get("padding") == "EXPLICIT":
        return misuse("It has explicit padding, and only SAME and VALID convert.")
    return _static_channels(candidate) if "Conv" in candidate.op.type else None


@_check
def _static_channels(candidate: Candidate) -> Optional[Refusal]:
    return _refuse_if(
        (candidate.rules.use_dynamic_shape or candidate.op.type == "Conv3D")
        and at(candidate.data.dims, 1 if channels_first(candidate.op) else -1) < 0,
        "The converter does not know its number of channels.",
    )


@_check
def _transposed_convolution(candidate: Candidate) -> Optional[Refusal]:
    op = candidate.op
    if any(rate != 1 for rate in ints_attr(op, "dilations", ())):
        return misuse("It is a transposed convolution with dilation.")
    spatial = slice(2, None) if channels_first(op) else slice(1, -1)
    if op.type == "Conv2DBackpropInput":
        unknown = candidate.rules.tensorflow >= (2, 5) and -1 in candidate.data.dims[spatial]
        return _refuse_if(unknown, "A transposed convolution needs a known height and width.")
    axes = zip(
        at(candidate.inputs, 0).info.integers[spatial],
        at(candidate.inputs, 1).dims,
        ints_attr(op, "strides")[spatial],
    )
    margins = (same_padding(size, kernel, nonzero(stride)) for size, kernel, stride in axes)
    return _refuse_if(
        text_attr(op, "padding") == "SAME" and any(margin % 2 for margin in margins),
        "Its SAME padding differs between the two sides.",
    )


@_check
def _channels_first(candidate: Candidate) -> Optional[Refusal]:
    return _refuse_if(
        candidate.rules.after_grappler and not channels_first(candidate.op),
        "This version converts batch norms only in NCHW layout, which Grappler sets up when it sees a GPU.",
    )


@_check
def _inference(candidate: Candidate) -> Optional[Refusal]:
    return _refuse_if(
        candidate.op.attrs.get("is_training", True), "It is in training mode (is_training=True)."
    )


@_check
def _matrices(candidate: Candidate) -> Optional[Refusal]:
    left, right = exactly(2, candidate.inputs)
    return _refuse_if(
        not candidate.rules.use_dynamic_shape
        and (not right.is_constant or (not left.is_constant and candidate.op.attrs.get("transpose_a"))),
        "It multiplies across the batch axis; only a batch of rows times a constant matrix converts.",
    )


@_check
def _batched_matrices(candidate: Candidate) -> Optional[Refusal]:
    rank = max(len(x.dims) for x in at_least(1, candidate.inputs))
    widest_constants = (x for x in candidate.inputs if x.is_constant and len(x.dims) == rank)
    if not candidate.rules.use_dynamic_shape and any(at(x.dims, 0) != 1 for x in widest_constants):
        return misuse("Its constant operand has a batch axis.")
    return _rank_gap(candidate)


@_check
def _einsum(candidate: Candidate) -> Optional[Refusal]:
    operands, _, result = text_attr(candidate.op, "equation").partition("->")
    terms = [*operands.split(","), result]
    if not result or any(len(set(term)) < len(term) for term in terms):
        return misuse("Its equation has an ellipsis, a repeated index or a scalar result.")
    letters, has_two_operands = "".join(terms), len(terms) == 3
    if candidate.rules.tensorrt < (8, 2):
        return _refuse_if(
            not has_two_operands or any(letters.count(letter) < 2 for letter in letters),
            "With this TensorRT only a plain product of two tensors converts.",
        )
    # The converter's test for an outer product also catches ij,ij->ij, and lets bi,bj->bij pass.
    return _refuse_if(
        has_two_operands and len(set(letters)) == len(result) == 2,
        "The converter refuses an equation that has two indices and sums over neither; a multiplication"
        " with broadcasting would convert.",
    )


@_check
def _reshape(candidate: Candidate) -> Optional[Refusal]:
    if candidate.rules.use_dynamic_shape:
        return None
    before, after = candidate.data.dims, at(candidate.inputs, 1).info.integers
    if not after:
        keeps_batch = False
    elif at(before, 0) >= 0 and after[0] >= 0:
        keeps_batch = before[0] == after[0]
    else:
        keeps_batch = -1 not in before[1:] + after[1:] and math.prod(before[1:]) == math.prod(after[1:])
    return _refuse_if(not keeps_batch, "The converter cannot tell that it leaves the batch size as it is.")


@_check
def _transpose(candidate: Candidate) -> Optional[Refusal]:
    return _refuse_if(
        not candidate.rules.use_dynamic_shape and at(candidate.inputs, 1).info.first_integer,
        "It moves the batch axis.",
    )


@_check
def _squeeze(candidate: Candidate) -> Optional[Refusal]:
    dims, has_batch_axis = candidate.data.dims, candidate.rules.batch_axes > 0
    axes = [axis_of(axis, len(dims)) for axis in ints_attr(candidate.op, "squeeze_dims", ())]
    if not axes:
        return _refuse_if(has_batch_axis or -1 in dims, "It names no axes to squeeze.")
    return _ON_BATCH if has_batch_axis and 0 in axes else None


@_check
def _pad(candidate: Candidate) -> Optional[Refusal]:
    pads = at(candidate.inputs, 1).info.integers
    padded = {position // 2 for position, amount in enumerate(pads) if amount}
    if len(padded) > 2:
        return misuse("It pads more than two axes.")
    return _ON_BATCH if not candidate.rules.use_dynamic_shape and 0 in padded else None


@_check
def _image_rank(candidate: Candidate) -> Optional[Refusal]:
    return _refuse_if(len(candidate.data.dims) < 4, "Only tensors of four or more dimensions can be padded.")


@_check
def _tile(candidate: Candidate) -> Optional[Refusal]:
    if candidate.rules.use_dynamic_shape:
        return None
    return _ON_BATCH if at(candidate.inputs, 1).info.first_integer > 1 else None


@_check
def _resize(candidate: Candidate) -> Optional[Refusal]:
    if (
        candidate.rules.tensorflow < (2, 6)
        and candidate.rules.use_dynamic_shape
        and -1 in candidate.data.dims
    ):
        return misuse("In dynamic-shape mode this version resizes only tensors of a fixed shape.")
    return _refuse_if(
        candidate.op.type == "ResizeBilinear"
        and candidate.rules.tensorrt >= (7, 1)
        and not candidate.op.attrs.get("align_corners"),
        "Bilinear resizing converts only with align_corners=True.",
    )


@_check
def _range(candidate: Candidate) -> Optional[Refusal]:
    return _refuse_if(
        not candidate.data.dims, "Its converter asks for vectors, where TensorFlow passes scalars."
    )


@_check
def _gather(candidate: Candidate) -> Optional[Refusal]:
    table, indices, where = exactly(3, candidate.inputs)
    if indices.dtype == "int64":
        return _WIDE_INDICES
    most_batch_dims = 1 if candidate.rules.use_dynamic_shape else 0
    if int_attr(candidate.op, "batch_dims", 0) > most_batch_dims and candidate.rules.tensorflow >= (2, 10):
        return misuse("Its batch_dims is more than TensorRT can do.")
    if candidate.rules.use_dynamic_shape:
        return None
    axis = axis_of(where.info.first_integer, len(table.dims))
    if table.is_constant:
        return _refuse_if(axis, "It gathers from a constant along another axis than the first.")
    if not axis:
        return _ON_BATCH
    return _refuse_if(
        not indices.is_constant and (at(indices.dims, 0) != 1 or table.dims[0] != 1),
        "It gathers from one tensor with another, which needs a batch of 1.",
    )


def _unknown_sizes(candidate: Candidate) -> Optional[Refusal]:
    dims, rules = candidate.data.dims, candidate.rules
    if rules.tensorflow < (2, 6):
        needed = dims[rules.batch_axes :]
    elif not rules.use_dynamic_shape:
        needed = dims[:-1]  # the converter counts from the wrong end, and so looks at the batch
    else:
        needed = dims if candidate.op.type in ("Split", "Unpack") and rules.tensorflow >= (2, 9) else ()
    return _refuse_if(-1 in needed, "It cuts a tensor whose shape the converter does not know in full.")


@_check
def _split(candidate: Candidate) -> Optional[Refusal]:
    if at(candidate.data.dims, at(_axes(candidate), 0)) < 0:
        return misuse("The converter does not know the size of the axis that it splits.")
    return _unknown_sizes(candidate)


@_check
def _slice(candidate: Candidate) -> Optional[Refusal]:
    begin, size = (x.info.first_integer for x in exactly(2, candidate.inputs[1:]))
    if not candidate.rules.use_dynamic_shape:
        keeps_batch = begin == 0 and size in (-1, at(candidate.data.dims, 0))
        if not keeps_batch:
            return _ON_BATCH
    return _unknown_sizes(candidate)


@_check
def _strided_slice(candidate: Candidate) -> Optional[Refusal]:
    if candidate.op.attrs.get("new_axis_mask"):
        return misuse("It adds an axis (x[..., None]); tf.expand_dims would convert.")
    if candidate.rules.tensorflow < (2, 1) and min(at(candidate.inputs, 3).info.integers, default=0) < 0:
        return misuse("It steps backwards, which this version cannot convert.")
    cuts = cuts_of(candidate.op, [x.info for x in candidate.inputs])
    from_end = (isinstance(cut.begin, int) and cut.begin < 0 for cut in cuts)
    if candidate.rules.tensorflow >= (2, 12) and any(
        is_so and dim < 0 for is_so, dim in zip(from_end, candidate.data.dims)
    ):
        return misuse("It counts from the end of an axis whose size the converter does not know.")
    if not candidate.rules.use_dynamic_shape:
        kind, begin, end, stride = at(cuts, 0)
        reaches_end = end is None or (isinstance(end, int) and 0 < at(candidate.data.dims, 0) <= end)
        if kind != RANGE or begin or stride != 1 or not reaches_end:
            return _ON_BATCH
    return _unknown_sizes(candidate)
