"""The settings that a conversion was made with, as far as its files tell."""

from __future__ import annotations

from typing import Any, Dict

from tftrt_board.model.run import Run


def known_settings(run: Run) -> Dict[str, Any]:
    """By TrtGraphConverterV2's keyword names. What was recorded beats the graph and the log."""
    settings: Dict[str, Any] = {}
    engine = next(iter(run.graph.engines.values()), None) if run.graph and run.model else None
    if engine:
        settings.update(use_dynamic_shape=not engine.implicit_batch, maximum_cached_engines=engine.cache_size)
        if engine.precision == "INT8":
            settings["use_calibration"] = engine.attrs.get("use_calibration", True) is not False
        if engine.precision:
            settings["precision_mode"] = engine.precision
    log = run.log
    if log and log.cap:
        settings["max_engines"] = log.cap.limit or 0
        if log.cap.minimum_segment_size is not None:
            settings["minimum_segment_size"] = log.cap.minimum_segment_size
    if run.recording.settings or (log and "converter_ran" in log.signs):
        settings["op_denylist"] = sorted({each.op_type for each in log.denylisted.values()}) if log else []
    return {**settings, **run.recording.settings}
