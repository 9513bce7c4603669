"""What to do about one refused op, where more can be said than its reason code tells."""

from __future__ import annotations

import re
from typing import Optional

from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.model.graph import Op, is_from_layout_pass
from tftrt_board.model.run import Reason, Run
from tftrt_board.rewriter.rules import REWRITES

_LAYER_NORM_NAME = re.compile(r"layer_?norm|(?<![a-z])ln(?![a-z])", re.IGNORECASE)
# The converter's first objection to one depends on whether its sizes are known.
_AS_A_LAYER_NORM = re.compile(r'is_training|input "scale"')
_NO_SETTING_HELPS = ("no_converter", "unsupported_dtype", "unsupported_use")
_ABOUT_SIZES = re.compile(r"computed at run time|does not know|(?:known|fixed) (?:height|shape)|to be known")

IN_SELECTION = (
    "Leave it native. It belongs to the selection, where sizes depend on values, so an engine there would "
    "meet shapes that it was not built for."
)
_LAYER_NORM = (
    "Keras computes LayerNormalization with this op unless its epsilon is 1e-5 or less. Build the layers "
    "with epsilon=1e-5 and load the same weights. That changes the outputs slightly."
)
_TRAINING = "Export the model with training=False, so that it uses the statistics that it has learned."
_ALIGN_CORNERS = (
    "With align_corners=True it converts, but that moves the sampling grid and so changes the outputs: check "
    "the accuracy, or train again."
)
_DILATED = (
    "TensorFlow puts SpaceToBatchND and BatchToSpaceND around a dilated convolution. One convolution with "
    "its dilations attribute set does the same, and converts."
)
_FIXED_SHAPES = (
    "Exporting with fixed input shapes can help, since sizes that are computed then become constants."
)
_FROM_LAYOUT_PASS = (
    "It is not in your model: Grappler's layout pass added it, to reorder a size that is computed at run"
    " time. Exporting with fixed input shapes, batch included, can let Grappler fold it away."
)


def op_advice(op: Op, reason: Reason, run: Run, is_in_selection: bool = False) -> str:
    if is_in_selection:
        return IN_SELECTION
    return after_fix(reason.rewrite, _advice_by_hand(op, reason, run))


def after_fix(rewrite: Optional[str], by_hand: str) -> str:
    """The advice `by_hand`, after the advice to run `fix` if it has a rewrite for the op."""
    if rewrite is None:
        return by_hand
    sentence = REWRITES[rewrite].sentence
    return f"Run `tftrt-board fix` on the unconverted model. {sentence} Or change the model's code. {by_hand}"


def _advice_by_hand(op: Op, reason: Reason, run: Run) -> str:
    if op.type.startswith("DataFormat") and is_from_layout_pass(op) and reason.code in _NO_SETTING_HELPS:
        return _FROM_LAYOUT_PASS
    own = _own_remedy(op, reason, run) if reason.code == "unsupported_use" else None
    return own or reason_wording(reason.code, run).advice


def message_advice(op_type: str, message: Optional[str]) -> Optional[str]:
    """Advice for a refused op, where only its type and the converter's message are known."""
    if op_type.startswith("FusedBatchNorm") and _AS_A_LAYER_NORM.search(message or ""):
        likeliest = f"This is most often a layer normalization. {_LAYER_NORM}"
        return f"{likeliest} If it is a real batch norm instead: {_TRAINING}"
    if op_type.startswith("DataFormat"):
        return _FROM_LAYOUT_PASS
    if op_type in ("SpaceToBatchND", "BatchToSpaceND"):
        return _DILATED
    return _ALIGN_CORNERS if "align_corners" in (message or "") else None


def _own_remedy(op: Op, reason: Reason, run: Run) -> Optional[str]:
    if op.type.startswith("FusedBatchNorm") and op.attrs.get("is_training", True):
        return _LAYER_NORM if _is_layer_norm(op, run) else _TRAINING
    if "align_corners" in reason.explanation:
        return _ALIGN_CORNERS
    return _FIXED_SHAPES if _ABOUT_SIZES.search(reason.explanation) else None


def _is_layer_norm(op: Op, run: Run) -> bool:
    """Whether a batch norm op computes a Keras LayerNormalization, by its name or its input.

    Keras reshapes that layer's input so that each row is a channel. A real batch norm has no Reshape.
    """
    source = run.graph.ops.get(op.inputs[0].op) if run.graph and op.inputs else None
    scope = op.name.rpartition("/")[0]
    is_fed_its_own_reshape = source is not None and source.name == f"{scope}/Reshape"
    return is_fed_its_own_reshape or bool(_LAYER_NORM_NAME.search(scope))
