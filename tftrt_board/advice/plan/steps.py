"""What a plan asks of the user, in words."""

from __future__ import annotations

from typing import AbstractSet, Iterator, List, NamedTuple, Sequence

from tftrt_board.advice.hazard_wording import by_hazard, described
from tftrt_board.advice.plan.score import Scorer
from tftrt_board.advice.script.keywords import UNLIMITED_WORKSPACE
from tftrt_board.advice.script.shapes import has_open_sizes
from tftrt_board.advice.script.target import Api, Target
from tftrt_board.converter.decisions import ConverterDecisions
from tftrt_board.converter.hazards import Struck
from tftrt_board.converter.segmenter import Segment, largest
from tftrt_board.converter.what_if import Prediction
from tftrt_board.model.graph import Op
from tftrt_board.model.limits import describe_bytes
from tftrt_board.model.release import LAST_TENSORFLOW, Release, dotted
from tftrt_board.model.run import Finding
from tftrt_board.model.settings import (
    CALIBRATED_DYNAMIC_SHAPES_SINCE,
    ENGINE_CAP_VARIABLE,
    NO_CAP,
    SETTINGS,
    Settings,
)
from tftrt_board.model.wording import joined, plural, tally
from tftrt_board.rewriter.rules.table import FIRST_TENSORFLOW

_MOST_HAZARDS = 2  # that a step spells out
_CHOSEN_BY_USER = (
    *("precision_mode", "input_saved_model_signature_key", "op_denylist", "max_workspace_size_bytes"),
    *("max_batch_size", "maximum_cached_engines", "use_calibration", "allow_build_at_runtime"),
)


class Step(NamedTuple):
    action: str
    why: str


FIRST_CONVERSION = Step(
    "Convert the model with the script.",
    "It has no engine now, and by the converter's rules it would get one.",
)
RANGE_PROFILE = Step(
    'Change the profile strategy to "Range".',
    "Under the present one, a shape that was not built can fall back to TensorFlow.",
)


def put_right(finding: Finding) -> Step:
    return Step(
        f"First follow the remedy of the finding “{finding.title}”.",
        "The script does not deal with that, and is likely to meet it too.",
    )


def denylist_step(allowed: AbstractSet[str], present: Settings, target: Target) -> Step:
    types = joined(sorted(allowed))
    variable = SETTINGS["op_denylist"].variable_in(target.tensorflow) or "the denylist"
    if allowed.isdisjoint(present.op_denylist or ()):
        return Step(
            f"Convert without {types} in {variable}.",
            "The files show no denylist, but one is the likeliest reason why those ops stayed native.",
        )
    return Step(
        f"Take {types} off the denylist, {variable}.",
        "They have no known hazard here. If you listed them for a fault, see that the script's check passes.",
    )


def placement_steps(
    decisions: ConverterDecisions,
    present: Settings,
    planned: Settings,
    prediction: Prediction,
    scorer: Scorer,
) -> Iterator[Step]:
    """A step names a setting's present value only if the files state it."""
    if planned.use_dynamic_shape != present.use_dynamic_shape:
        yield _dynamic_shape_step(decisions)
    if planned.max_engines != present.max_engines:
        cap = (
            f"of {plural(present.max_engines or 0, 'engine')}"
            if decisions.limits.cap_is_known
            else "on engines"
        )
        yield Step(
            f"Lift the cap {cap}: {ENGINE_CAP_VARIABLE}={NO_CAP}.",
            f"The model falls into {prediction.engine_count:,} segments that are worth an engine.",
        )
    before, after = present.minimum_segment_size or 0, planned.minimum_segment_size or 0
    if before != after:
        low, high = sorted((before, after))
        between = [each for each in largest(prediction.segments, low, NO_CAP) if each.size < high]
        moved = list(filter(prediction.can_be_engine, between))
        yield _minimum_size_step(before, after, decisions.limits.minimum_is_known, moved, scorer)


def _dynamic_shape_step(decisions: ConverterDecisions) -> Step:
    ops, reasons = decisions.facts.graph.native_ops, decisions.reasons
    refused = sum(reasons[op.id].code == "needs_dynamic_shape" for op in ops)
    return Step(
        "Convert in dynamic-shape mode: use_dynamic_shape=True.",
        f"Implicit batch mode refuses {plural(refused, 'op')}, and each cuts the segments around it."
        if refused
        else "The model is predicted to convert better in that mode.",
    )


def _minimum_size_step(
    before: int, after: int, is_known: bool, between: Sequence[Segment], scorer: Scorer
) -> Step:
    segments = plural(len(between), "segment")
    action = f"Set minimum_segment_size={after}."
    if is_known:
        action = f"{'Lower' if after < before else 'Raise'} minimum_segment_size from {before} to {after}."
    if after < before:
        condition = "That" if is_known else "The files do not tell its present value. If it is larger, that"
        return Step(action, f"{condition} converts {segments} more.")
    looped = sum(scorer.is_in_loop(segment.ops) for segment in between)
    if looped:
        segments += " in a loop" if looped == len(between) else f" ({looped:,} of them in a loop)"
    return Step(action, f"That drops {segments} that would hold too little work to be worth an engine.")


def release_step(target: Target, before: Release) -> Step:
    return Step(
        f"Convert with TensorFlow {dotted(target.tensorflow)}, and serve with it too.",
        f"This run was converted with {dotted(before)}, whose converter takes other ops.",
    )


def last_steps(target: Target, planned: Settings, is_fixed: bool) -> Iterator[Step]:
    """Those from the script on. `fix` writes its own, for dynamic-shape mode."""
    script = "fixed/convert.py" if is_fixed else "the script"
    if planned.is_calibrated:
        yield Step(
            "Save a few hundred real inputs as .npz files, and name them after DEST.",
            "The script calibrates INT8 on them, and does not run without.",
        )
    if has_open_sizes(target) and (is_fixed or planned.use_dynamic_shape):
        yield Step(
            f"At the top of {script}, enter the smallest and the largest input that you serve.",
            "An input outside that range falls back to TensorFlow.",
        )
    elif has_open_sizes(target):
        yield Step(
            "At the top of the script, enter each input size that you serve, at its largest batch.",
            "It builds an engine for each before it saves, so that no request waits for a build."
            if target.api is Api.V2
            else "A batch above max_batch_size can fall back to TensorFlow.",
        )
    command = f"python {'fixed/convert.py fixed/model' if is_fixed else 'convert.py SOURCE'} DEST"
    yield Step(
        f"On the GPU that will serve the model, run `{command}`.",
        "Its last line says whether the engines ran, the outputs agree and the model is faster. With DEST in "
        "the logdir, the tab shows that too.",
    )


def fix_step(
    target: Target,
    planned: Settings,
    command: str,
    hazards: Sequence[Struck],
    fixable: Sequence[Op],
    has_denylist: bool,
    unfit_engines: int,
) -> Step:
    gains = list(_repairs(hazards))
    if unfit_engines:
        gains.append(
            "It keeps the selection of boxes native as a whole, where the converter otherwise makes "
            f"{plural(unfit_engines, 'engine')}."
        )
    if fixable:
        ops = f"{plural(len(fixable), 'op')} that no setting converts: {tally(op.type for op in fixable)}"
        gains.append(f"It is predicted to replace {ops}.")
    gains.append(f"Its script converts with use_dynamic_shape=True and {ENGINE_CAP_VARIABLE}={NO_CAP}.")
    if has_denylist:
        gains.append("It uses no denylist.")
    oldest = CALIBRATED_DYNAMIC_SHAPES_SINCE if planned.is_calibrated else FIRST_TENSORFLOW
    if target.tensorflow < oldest:
        gains.append(f"It needs TensorFlow {dotted(oldest)} to {dotted(LAST_TENSORFLOW)}.")
    verb = "Repair" if hazards else "Rewrite"
    return Step(f"{verb} the unconverted MODEL with `{command}`.", " ".join(gains))


def _repairs(hazards: Sequence[Struck]) -> Iterator[str]:
    groups = by_hazard(hazards)
    yield from map(described, groups[:_MOST_HAZARDS])
    if others := [each for group in groups[_MOST_HAZARDS:] for each in group]:
        yield f"Other hazards strike {tally(each.op.type for each in others)}."
    if groups:
        yield "The command replaces such ops, or keeps them native."


def kept_settings(present: Settings, planned: Settings) -> List[str]:
    """What the user chose and the plan leaves alone, as `name=value`."""
    kept = []
    for name in _CHOSEN_BY_USER:
        value = getattr(planned, name)
        is_worth_naming = name == "precision_mode" or value not in (None, SETTINGS[name].default)
        if not is_worth_naming or value != getattr(present, name):
            continue
        if name == "max_workspace_size_bytes":
            kept += [f"a workspace of {describe_bytes(value)}"] if value < UNLIMITED_WORKSPACE else []
        elif name != "use_calibration" or planned.precision_mode == "INT8":
            kept.append(f"{name}={','.join(value) if isinstance(value, tuple) else value}")
    return kept


def offers(planned: Settings) -> List[str]:
    """Changes that alter the outputs, so only the user can choose them."""
    if planned.precision_mode != "FP32":
        return []
    return [
        'With precision_mode="FP16" in the script, a GPU with Tensor Cores is usually faster than in FP32, '
        "but the outputs change. The script checks by how much."
    ]
