"""The root cause of a refusal, inferred from the graph or read from the converter's message."""

from __future__ import annotations

import functools
import re
from typing import AbstractSet, Callable, Optional

from tftrt_board.converter.reasons.candidate import Refusal, Rules, misuse, wrong_dtype
from tftrt_board.converter.reasons.converters import all_converters
from tftrt_board.converter.reasons.validator import Validator, no_converter
from tftrt_board.graph.flatten.entry import CALL_OPS
from tftrt_board.model.graph import Op
from tftrt_board.model.names import is_kept_native
from tftrt_board.model.settings import DYNAMIC_SHAPES_SINCE, SETTINGS

BRANCHING = frozenset(
    {
        *("Enter", "Exit", "LoopCond", "Merge", "NextIteration", "Switch", "_SwitchN", "ControlTrigger"),
        *("RefEnter", "RefExit", "RefMerge", "RefNextIteration", "RefSwitch"),
        *("Case", "If", "While", "StatelessCase", "StatelessIf", "StatelessWhile"),
    }
)
_LOOP_STORAGE = ("TensorArray", "TensorList", "EmptyTensorList")

_IN_FUNCTION = Refusal(
    "control_flow", "It is in the function of a While, If or Case op, which is not converted."
)
_IN_CALL = Refusal(
    "jit_compiled",
    "It is in a function that is marked not to be inlined, as jit_compile=True does. The converter sees only"
    " the call, and refuses that.",
)
_KEPT = Refusal("kept_native", "`tftrt-board fix` moved it into a function that the converter leaves alone.")
_BRANCHES = Refusal("control_flow", "It steers a loop or a branch, and an engine can hold neither.")
_STORES = Refusal("control_flow", "It handles the list of tensors that a loop reads or fills.")
_OUTPUT = Refusal("graph_output", "It is an output of the model, and the converter keeps those in place.")
_INPUT = Refusal("graph_output", "It is an input of the model, and the converter keeps those in place.")
_ON_CPU = misuse("It is placed on the CPU, and engines run on the GPU.")
_FOREIGN_DTYPE = wrong_dtype("The converter does not support its data type.")
_NEEDS_BATCH = misuse("It does not fit implicit batch mode, which keeps the first axis for the batch.")

# The first match says what a message is about. Those of kind "batch" hold in implicit batch mode only.
_MESSAGES = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        ("device", r"can't be placed on GPU"),
        ("graph_output", r"excluded by segmenter option"),
        ("denylisted", r"(?:Deny|Black)listed"),
        ("no_converter", r"Op type \S+ is not supported|No converter registered|in TRT version < "),
        # printed before the converter is looked up
        ("unvetted", r"at least two dimensions|dynamic non-batch"),
        ("unsupported_dtype", r"[Dd]ata type \w+|Cast op is not|Output type \w+ is not|DT_INT32|of int32"),
        (
            "batch",
            r"(?i)(?:implici?t|explicit) batch|batch dim|batch size|dynamic shape mode|Infeasible broadcast"
            r'|"(?:values_\d+|shape|size)" for (?:Pack|ConcatV2|Reshape|Resize\w+) must|axis must be zero'
            r"|empty squeeze_dims|strided_slice_spec|batched constants|shape=\[\]|rank 2 or greater",
        ),
    )
]


def denylist_name(rules: Rules) -> str:
    return SETTINGS["op_denylist"].variable_in(rules.tensorflow) or "the denylist"


def denylisted(rules: Rules) -> Refusal:
    return Refusal("denylisted", f"Its type was listed in {denylist_name(rules)}.")


@functools.lru_cache(maxsize=4096)
def message_kind(message: str) -> str:
    if "Shape and data type are unknown" in message:
        return "other"
    return next((kind for kind, pattern in _MESSAGES if pattern.search(message)), "other")


def code_of_message(op_type: str, message: str) -> str:
    """The likeliest reason code for a logged refusal, when there is no graph to look at.

    An op that is blamed on its batch may have other faults too.
    """
    kind = message_kind(message)
    if kind in ("graph_output", "denylisted"):
        return kind
    if op_type in CALL_OPS:  # all other calls are inlined before the converter looks
        return _IN_CALL.code
    if by_structure(Op("", "", op_type)) is not None:
        return "control_flow"
    if kind == "unvetted" and op_type not in all_converters():
        return "no_converter"
    if kind in ("unvetted", "batch"):
        return "needs_dynamic_shape"
    return kind if kind in ("no_converter", "unsupported_dtype") else "unsupported_use"


class Judge:
    def __init__(
        self, rules: Rules, validator_of: Callable[[Rules], Validator], outputs: AbstractSet[str]
    ) -> None:
        self.rules = rules
        self._outputs = outputs
        self._validator = validator_of(rules)
        self._without_batch = validator_of(rules._replace(use_dynamic_shape=True))

    def inferred(self, op: Op) -> Optional[Refusal]:
        """Why the converter would refuse the op, judging by the graph. None if it looks acceptable."""
        refusal = by_structure(op)
        if refusal is not None:
            return refusal
        if op.id in self._outputs:
            return _OUTPUT
        if op.device and "CPU" in op.device.upper() and self.rules.tensorflow >= (2, 4):
            return _ON_CPU
        refusal = self._validator.refusal(op)
        if refusal is None or refusal.code != "unsupported_use" or self.rules.use_dynamic_shape:
            return refusal
        return self._without_batch.refusal(op) or self._by_batch_mode(refusal)

    def from_message(self, op: Op, message: str) -> Refusal:
        """The root cause of a logged refusal.

        The message gives the converter's first objection, which is often not the one that matters.
        """
        kind = message_kind(message)
        if kind == "graph_output" and op.call is None:
            return _OUTPUT if op.inputs else _INPUT
        known = by_structure(op) or {"device": _ON_CPU, "denylisted": denylisted(self.rules)}.get(kind)
        if known is not None:
            return known
        own = self._validator.refusal(op)
        if kind in ("no_converter", "unsupported_dtype"):
            if own is not None and own.code == kind:
                return own
            return no_converter(op.type) if kind == "no_converter" else _FOREIGN_DTYPE
        if own is not None and own.code != "unsupported_use":
            return own
        if kind == "other" or self.rules.use_dynamic_shape:
            return own or misuse(f"The converter does not support this use of {op.type}.")
        return self._without_batch.refusal(op) or self._by_batch_mode(own or _NEEDS_BATCH)

    def _by_batch_mode(self, refusal: Refusal) -> Refusal:
        if self.rules.tensorflow >= DYNAMIC_SHAPES_SINCE:
            return Refusal("needs_dynamic_shape", refusal.explanation)
        return misuse(f"{refusal.explanation} This TensorFlow has only implicit batch mode.")


def by_structure(op: Op) -> Optional[Refusal]:
    if op.call is not None:
        return _KEPT if is_kept_native(op.call) else _IN_CALL
    if op.type in BRANCHING:
        return _BRANCHES
    if op.owner is not None:
        return _IN_FUNCTION
    return _STORES if op.type.startswith(_LOOP_STORAGE) else None
