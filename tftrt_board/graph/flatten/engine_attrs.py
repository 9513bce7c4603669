"""What a TRTEngineOp's attributes mean, in every era of TensorFlow."""

from __future__ import annotations

import itertools
from typing import Any, List, Optional, Tuple, TypeVar

from tftrt_board.model.attrs import Attrs, bytes_attr
from tftrt_board.model.graph import BuiltEngine, Engine, TensorSpec
from tftrt_board.model.stored import (
    CALIBRATION_BYTES,
    ENGINE_BYTES,
    StoredModel,
    serialized_engine_attr,
    stated_size,
)

_T = TypeVar("_T")


def _typed(attrs: Attrs, key: str, default: _T) -> _T:
    value = attrs.get(key)
    return value if type(value) is type(default) else default


def _specs(attrs: Attrs, dtypes_key: str, *shape_keys: str) -> List[TensorSpec]:
    shapes: List[Any] = next(filter(None, (_typed(attrs, key, []) for key in shape_keys)), [])
    dtypes: List[Any] = _typed(attrs, dtypes_key, [])
    return [
        TensorSpec(str(dtype), getattr(shape, "shape", None))
        for dtype, shape in zip(dtypes, itertools.chain(shapes, itertools.repeat(None)))
    ]


def _size(node: Any, key: Optional[str], elided_key: str) -> int:
    return len(bytes_attr(node, key)) or stated_size(Attrs(node), elided_key)


def describe_engine(name: str, node: Any, model: StoredModel) -> Engine:
    """An engine with no members yet. Defaults are TensorFlow's, since SavedModels leave those out."""
    attrs = Attrs(node)
    requested = _typed(attrs, "precision_mode", "").upper()
    engine = Engine(
        name,
        input_specs=_specs(attrs, "InT", "input_shapes"),
        output_specs=_specs(attrs, "OutT", "output_shapes", "_output_shapes"),
        precision=requested.replace("CALIB", "") or None,
        use_dynamic_shape=not _typed(attrs, "_use_implicit_batch", True),
        static=serialized_engine_attr(attrs) is not None,
        builds_at_runtime=_typed(attrs, "_allow_build_at_runtime", True),
        cache_size=_typed(attrs, "max_cached_engines_count", 1),
        attrs=attrs,
        device=node.device,
    )
    batch = max([_typed(attrs, "max_batch_size", 0), *_int_list(attrs, "cached_engine_batches")])
    engine.max_batch_size = batch if batch > 0 and not engine.use_dynamic_shape else None
    engine.built = _built(engine, node, model)
    engine.build_was_tried = engine.short_name in (model.engine_assets or ())
    engine.uncalibrated = (
        engine.precision == "INT8"
        and _typed(attrs, "use_calibration", True)
        and not _size(node, "calibration_data", CALIBRATION_BYTES)
        and not engine.built
    )
    return engine


def _int_list(attrs: Attrs, key: str) -> List[int]:
    values: List[Any] = _typed(attrs, key, [])
    return [value for value in values if isinstance(value, int)]


def _built(engine: Engine, node: Any, model: StoredModel) -> Optional[Tuple[BuiltEngine, ...]]:
    if engine.static:
        size = _size(node, serialized_engine_attr(engine.attrs), ENGINE_BYTES)
        return (BuiltEngine(tuple(spec.shape for spec in engine.input_specs), size),) if size else ()
    return None if model.engine_assets is None else model.engine_assets.get(engine.short_name, ())
