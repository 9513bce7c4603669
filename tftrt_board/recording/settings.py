"""The settings that `convert` can vary: their values, their combinations and the names of their runs."""

from __future__ import annotations

import itertools
import re
from typing import Any, Callable, Dict, Iterable, List, NamedTuple, Sequence

from tftrt_board.model.errors import InputError

Settings = Dict[str, Any]

MAX_COMBINATIONS = 1000


class Setting(NamedTuple):
    flag: str
    help: str
    parse: Callable[[str], Any]  # raises ValueError with what was expected
    label: Callable[[Any], str]  # a value's part of a run's name


def _choice(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        for choice in choices:
            if choice.lower() == text.lower():
                return choice
        raise ValueError(f"one of {', '.join(choices)}")

    return parse


def _integer(minimum: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,18}", text) or int(text) < minimum:
            raise ValueError(f"a whole number, {minimum} or more")
        return int(text)

    return parse


def boolean(text: str) -> bool:
    if text.lower() not in ("true", "false", "1", "0"):
        raise ValueError("true or false")
    return text.lower() in ("true", "1")


def _op_types(text: str) -> List[str]:
    # A sweep's values are split at commas, so there a plus joins the types of one value.
    if not re.fullmatch(r"[\w,+ ]*", text):
        raise ValueError("op types such as Pad,Mul")
    return re.findall(r"\w+", text)


def _either(if_true: str, if_false: str) -> Callable[[bool], str]:
    return lambda value: if_true if value else if_false


# By TrtGraphConverterV2's keyword, but for max_engines and op_denylist, which are environment variables.
SETTINGS = {
    "precision_mode": Setting(
        "--precision-mode", "FP32 (the default), FP16 or INT8", _choice("FP32", "FP16", "INT8"), str.lower
    ),
    "use_dynamic_shape": Setting(
        "--dynamic-shape",
        "use dynamic-shape mode instead of implicit batch mode",
        boolean,
        _either("dynamic", "implicit"),
    ),
    "dynamic_shape_profile_strategy": Setting(
        "--profile-strategy",
        "with dynamic shapes: Range (the default), Optimal, Range+Optimal or ImplicitBatchModeCompatible",
        _choice("Range", "Optimal", "Range+Optimal", "ImplicitBatchModeCompatible"),
        str.lower,
    ),
    "minimum_segment_size": Setting(
        "--minimum-segment-size", "the fewest nodes in an engine (default: 3)", _integer(1), "min{}".format
    ),
    "max_engines": Setting(
        "--max-engines",
        "keep only this many of the largest engines; 0 lifts the cap (default: 20)",
        _integer(0),
        lambda cap: f"cap{cap}" if cap else "uncapped",
    ),
    "maximum_cached_engines": Setting(
        "--maximum-cached-engines",
        "how many built engines each TRTEngineOp keeps (default: 1)",
        _integer(1),
        "cache{}".format,
    ),
    "max_workspace_size_bytes": Setting(
        "--max-workspace-size-bytes",
        "the GPU memory that TensorRT may use as scratch space",
        _integer(1),
        "workspace{}".format,
    ),
    "op_denylist": Setting(
        "--op-denylist",
        "op types to keep out of TensorRT, such as Pad,Mul",
        _op_types,
        lambda types: "deny-" + ("+".join(types) or "none"),
    ),
    "use_calibration": Setting(
        "--no-calibration",
        "with INT8: take the ranges from the model's quantization ops",
        boolean,
        _either("calibration", "no-calibration"),
    ),
    "allow_build_at_runtime": Setting(
        "--no-build-at-runtime",
        "forbid building engines during inference",
        boolean,
        _either("runtime-build", "no-runtime-build"),
    ),
}


def parse_value(name: str, text: str) -> Any:
    try:
        return SETTINGS[name].parse(text.strip())
    except ValueError as expected:
        raise InputError(f"{name} must be {expected}, not {text!r}") from None


def combinations(fixed: Settings, sweeps: Sequence[str]) -> List[Settings]:
    """Each combination of the swept values, over the fixed ones. A sweep reads NAME=VALUE,VALUE."""
    axes: Dict[str, List[Any]] = {}
    for sweep in sweeps:
        name, equals, values = sweep.partition("=")
        name = name.strip().replace("-", "_")
        if not equals or name not in SETTINGS:
            raise InputError(f"--sweep {sweep}: give NAME=VALUE,VALUE with one of {', '.join(SETTINGS)}")
        axes.setdefault(name, []).extend(parse_value(name, text) for text in values.split(","))
    product = list(itertools.islice(itertools.product(*axes.values()), MAX_COMBINATIONS + 1))
    if len(product) > MAX_COMBINATIONS:
        raise InputError(f"the sweep has more than {MAX_COMBINATIONS} combinations")
    combined = [{**fixed, **dict(zip(axes, values))} for values in product]
    if "dynamic_shape_profile_strategy" in combined[0] and not any(map(_is_dynamic, combined)):
        raise InputError("a profile strategy has no effect without --dynamic-shape")
    return _distinct(map(_without_idle_strategy, combined))


def label(settings: Settings) -> str:
    parts = [setting.label(settings[name]) for name, setting in SETTINGS.items() if name in settings]
    return "-".join(parts) or "default"


def _is_dynamic(settings: Settings) -> bool:
    return bool(settings.get("use_dynamic_shape"))


def _without_idle_strategy(settings: Settings) -> Settings:
    if _is_dynamic(settings):
        return settings
    return {name: value for name, value in settings.items() if name != "dynamic_shape_profile_strategy"}


def _distinct(many: Iterable[Settings]) -> List[Settings]:
    return list({label(settings): settings for settings in many}.values())
