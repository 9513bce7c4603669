"""All the settings of the conversion as it was, for the next one to start from."""

from __future__ import annotations

from dataclasses import replace
from typing import Optional, Sequence

from tftrt_board.advice.plan.obstacles import obstacle_to_dynamic_shapes
from tftrt_board.advice.script.target import Api, Target
from tftrt_board.converter.decisions import ConverterDecisions
from tftrt_board.converter.settings import known_settings
from tftrt_board.converter.version import tensorflow_release
from tftrt_board.graph.facts import GraphFacts
from tftrt_board.model.graph import CALIBRATION_OP, Engine
from tftrt_board.model.release import Release
from tftrt_board.model.settings import DEFAULT_MINIMUM_SIZE, SETTINGS, Settings

_WHOLE_WORKSPACE_SINCE = (2, 1)
_MIB = 1 << 20


def present_settings(decisions: ConverterDecisions, target: Target) -> Settings:
    """The run's settings: those that are known, or else inferred, or else TensorFlow's defaults."""
    defaults = Settings(precision_mode=SETTINGS["precision_mode"].default, use_dynamic_shape=False)
    settings = defaults.overridden_by(_inferred(decisions))
    settings = settings.overridden_by(_from_engine_attrs(decisions.facts, target))
    settings = settings.overridden_by(known_settings(decisions.facts.run))
    if target.tensorflow != tensorflow_release(decisions.facts.run):
        settings = _as_far_as_it_has_them(settings, target)
    return replace(
        settings,
        input_saved_model_signature_key=target.signature_key,
        op_denylist=settings.op_denylist or (),
        others={},
    )


def _as_far_as_it_has_them(settings: Settings, target: Target) -> Settings:
    """The settings for another release than the one that converted."""
    lacking = {name: each.before for name, each in SETTINGS.items() if target.tensorflow < each.since}
    if obstacle_to_dynamic_shapes(target, settings):
        lacking.update(use_dynamic_shape=False, dynamic_shape_profile_strategy=None)
    return replace(settings, **lacking)


def _inferred(decisions: ConverterDecisions) -> Settings:
    graph, limits = decisions.facts.graph, decisions.conversion.limits
    logged = {op_id: reason for op_id, reason in decisions.reasons.items() if reason.evidence == "log"}
    denied = {graph.ops[op_id].type for op_id, reason in logged.items() if reason.code == "denylisted"}
    shows_its_minimum = limits.minimum_is_known or bool(graph.engines)
    is_being_calibrated = any(op.type == CALIBRATION_OP for op in graph.ops.values())
    return Settings(
        precision_mode="INT8" if is_being_calibrated else None,
        minimum_segment_size=limits.minimum_size if shows_its_minimum else DEFAULT_MINIMUM_SIZE,
        max_engines=limits.cap,
        op_denylist=tuple(sorted(denied)),
    )


def _from_engine_attrs(facts: GraphFacts, target: Target) -> Settings:
    engines = list(facts.graph.engines.values())
    if not engines:
        return Settings()
    first = engines[0]
    workspace = _workspace(engines, tensorflow_release(facts.run))
    if target.api is Api.V2:
        strategy = first.attrs.get("profile_strategy") if first.use_dynamic_shape else None
        return Settings(
            max_workspace_size_bytes=workspace,
            dynamic_shape_profile_strategy=strategy if isinstance(strategy, str) and strategy else None,
            allow_build_at_runtime=first.builds_at_runtime,
        )
    batches = [engine.max_batch_size for engine in engines if engine.max_batch_size]
    return Settings(
        max_workspace_size_bytes=workspace,
        max_batch_size=max(batches, default=None),
        is_dynamic_op=not first.static,
    )


def _workspace(engines: Sequence[Engine], tensorflow: Release) -> Optional[int]:
    stored = [engine.attrs.get("workspace_size_bytes") for engine in engines]
    sizes = [size for size in stored if isinstance(size, int) and size > 0]
    if len(sizes) < len(engines):
        return None
    if tensorflow >= _WHOLE_WORKSPACE_SINCE or len(sizes) == 1:
        return sizes[0]
    # Older releases share out half of the budget among several engines, and round each share down.
    return round(2 * sum(sizes) / _MIB) * _MIB or None
