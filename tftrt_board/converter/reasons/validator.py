"""Judges ops as the converter would, from its tables and from the shapes that it knew."""

from __future__ import annotations

import functools
from typing import AbstractSet, Dict, Optional, Sequence, TypeVar

from tftrt_board.converter.reasons.candidate import Candidate, Operand, Refusal, Rules, misuse, wrong_dtype
from tftrt_board.converter.reasons.converters import Converter, all_converters, converters, tensor_dtypes
from tftrt_board.converter.reasons.restrictions import CHECKS
from tftrt_board.graph.shapes import Shapes
from tftrt_board.graph.shapes.accessors import Undecided, at
from tftrt_board.graph.shapes.dims import Shape, settle
from tftrt_board.model.graph import UNKNOWN_DIM, Op, Tensor

_T = TypeVar("_T")
_MAX_RANK = 8  # besides an implicit batch
_BROADCASTING = frozenset(
    {
        *("Add", "AddV2", "Div", "FloorDiv", "Maximum", "Minimum", "Mul", "Pow", "RealDiv", "Sub"),
        *("BatchMatMul", "BatchMatMulV2", "BiasAdd", "SquaredDifference"),
    }
)
# Variables are frozen, or else read when the engine is built.
_WEIGHTS = frozenset({"Const", "ReadVariableOp", "VariableV2"})
_NO_BATCH = misuse("Its input has fewer than two dimensions, so it has no batch axis to give to an engine.")
_SCALAR = misuse("One of its inputs is a computed scalar, which has no batch axis.")
_NO_RANK = misuse("The converter does not know how many dimensions its input has.")


def batch_inputs(op_type: str, inputs: Sequence[_T]) -> Sequence[_T]:
    """The inputs from which implicit batch mode takes an op's batch size."""
    if op_type in _BROADCASTING:
        return inputs
    return inputs[2:3] if op_type in ("Conv2DBackpropInput", "Conv3DBackpropInputV2") else inputs[:1]


@functools.lru_cache(maxsize=64)
def _foreign_dtype(dtype: Optional[str]) -> Refusal:
    return wrong_dtype(f"It works on {dtype}, which TF-TRT cannot pass to TensorRT.")


@functools.lru_cache(maxsize=1024)
def no_converter(op_type: str) -> Refusal:
    return Refusal("no_converter", f"TF-TRT has no converter for {op_type}.")


class Operands(Dict[Tensor, Operand]):
    """Each tensor as an `Operand`, made on first use and shared by both batch modes' validators."""

    def __init__(self, shapes: Shapes, rules: Rules) -> None:
        self.shapes = shapes
        ops = shapes.graph.ops.values()
        self.constants = constants = {op.id for op in ops if op.type in _WEIGHTS}
        if not rules.after_grappler or rules.tensorflow >= (2, 10):
            for op in ops:
                may_fold = op.inputs and (op.type == "Identity" or not rules.after_grappler)
                if may_fold and all(tensor.op in constants for tensor in op.inputs):
                    constants.add(op.id)

    def __missing__(self, tensor: Tensor) -> Operand:
        info = self.shapes.info(tensor)
        dims = [dim if isinstance(dim, int) else settle(dim) for dim in info.shape or ()]
        operand = self[tensor] = Operand(
            tuple([dim if isinstance(dim, int) else UNKNOWN_DIM for dim in dims]),
            info.shape is not None,
            self.shapes.dtype(tensor),
            tensor.op in self.constants,
            info,
        )
        return operand


class Validator:
    def __init__(
        self, rules: Rules, operands: Operands, known: AbstractSet[str], missing: AbstractSet[str]
    ) -> None:
        """`known` and `missing` are op types that were seen to have a converter, and to have none.

        They overrule the table, since the build may be a vendor's, or its version misjudged.
        """
        self.rules = rules
        self._operands = operands
        self._refusals: Dict[str, Optional[Refusal]] = {}  # each what-if asks again
        self._dtypes = tensor_dtypes(rules.tensorflow, rules.tensorrt) | {None}
        latest = all_converters()
        table = {
            **{name: latest.get(name, Converter()) for name in known},
            **converters(rules.tensorflow, rules.tensorrt),
        }
        self._converters = {
            name: terms for name, terms in table.items() if name not in missing or terms.int8_only
        }

    def refusal(self, op: Op) -> Optional[Refusal]:
        if op.id not in self._refusals:
            self._refusals[op.id] = self._judged(op)
        return self._refusals[op.id]

    def _judged(self, op: Op) -> Optional[Refusal]:
        operands = self._operands
        if not self.rules.after_grappler and (op.id in operands.constants or op.type == "ResourceGather"):
            return None  # freezing and folding replace it
        converter = self._converters.get(op.type)
        if converter is None:
            return no_converter(op.type)
        if converter.int8_only and not self.rules.int8:
            return Refusal("no_converter", f"{op.type} converts only when the precision is INT8.")
        refusal = self._unfit_inputs(op, converter)
        if refusal is not None or not op.inputs:
            return refusal
        inputs = [operands[tensor] for tensor in op.inputs]
        if converter.rank is not None:
            inputs = [x if x.has_rank else x._replace(dims=(UNKNOWN_DIM,) * converter.rank) for x in inputs]
        try:
            return self._unfit_use(Candidate(op, inputs, at(inputs, converter.data), self.rules), converter)
        except Undecided:
            return None

    def _unfit_inputs(self, op: Op, converter: Converter) -> Optional[Refusal]:
        """A refusal for the type or shape of a computed input, if one is unfit.

        Constants are skipped: integer ones are narrowed, and any other has the type of a computed input.
        """
        shapes, constants = self._operands.shapes, self._operands.constants
        refusal = None
        for tensor in op.inputs:
            if tensor.op not in constants:
                dtype = shapes.dtype(tensor)
                if dtype not in self._dtypes:
                    return _foreign_dtype(dtype)
                refusal = refusal or self._unfit_shape(shapes.info(tensor).shape, converter)
        return refusal

    def _is_switched_constant(self, tensor: Tensor) -> bool:
        """Whether a tensor is a constant behind a Switch. tf.cond passes even weights through one."""
        ops, is_switched = self._operands.shapes.graph.ops, False
        op = ops[tensor.op]
        while op.id not in self._operands.constants and op.type in ("Identity", "Switch") and op.inputs:
            is_switched |= op.type == "Switch"
            op = ops[op.inputs[0].op]
        return is_switched and op.id in self._operands.constants

    def _unfit_shape(self, shape: Optional[Shape], converter: Converter) -> Optional[Refusal]:
        if shape is None:
            return None if converter.rank else _NO_RANK
        batch_axes = self.rules.batch_axes
        if batch_axes and not shape:
            return _SCALAR
        if len(shape) > _MAX_RANK + batch_axes:
            return misuse(f"Its input has {len(shape)} dimensions, more than TensorRT allows.")
        return misuse("Its input is empty.") if 0 in shape[batch_axes:] else None

    def _unfit_use(self, candidate: Candidate, converter: Converter) -> Optional[Refusal]:
        op, inputs, data, rules = candidate
        if not rules.use_dynamic_shape and converter.dynamic_only:
            return misuse(f"{op.type} has no converter in implicit batch mode.")
        if not rules.use_dynamic_shape and rules.tensorflow >= (2, 3) and not _has_batch(candidate):
            return _NO_BATCH
        if rules.static_engines and rules.tensorflow >= (2, 3):
            output = self._operands[Tensor(op.id, 0)]
            if UNKNOWN_DIM in output.dims[1:] or not output.has_rank:
                return misuse("Static engines need every dimension but the batch to be known.")
        constants = converter.constant
        if not rules.use_dynamic_shape:
            constants = {**constants, **converter.constant_in_implicit}
        for name, index in constants.items():
            if self._is_switched_constant(at(op.inputs, index)):
                return Refusal(
                    "control_flow", f"Its input '{name}' must be a constant, and a branch hides that."
                )
            if not at(inputs, index).is_constant:
                return misuse(f"Its input '{name}' is computed at run time, and must be a constant.")
        for index in converter.tensor:
            if at(inputs, index).is_constant:
                return misuse("It has a constant where the converter needs a computed tensor.")
        if converter.dtypes is not None and data.dtype is not None and data.dtype not in converter.dtypes:
            allowed = " or ".join(sorted(converter.dtypes))
            return wrong_dtype(f"It works on {data.dtype}, and {op.type} converts only on {allowed}.")
        for check in converter.checks:
            refusal = CHECKS[check](candidate)
            if refusal is not None:
                return refusal
        return None


def _has_batch(candidate: Candidate) -> bool:
    shapes = [x.dims for x in batch_inputs(candidate.op.type, candidate.inputs)]
    rank = max(map(len, shapes))
    batches = [dims[0] for dims in shapes if len(dims) == rank > 1]
    return bool(batches) and (UNKNOWN_DIM not in batches or max(batches) <= 1)
