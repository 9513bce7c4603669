"""The settings that a conversion was made with, as far as its files tell."""

from __future__ import annotations

from tftrt_board.model.log import ConversionLog, Sign
from tftrt_board.model.run import Run, RunKind
from tftrt_board.model.settings import NO_CAP, Settings


def known_settings(run: Run) -> Settings:
    """The run's settings. Recorded values win over the log's, and the log's over the engines'."""
    log = run.log or ConversionLog("")
    settings = _from_engines(run).overridden_by(_from_cap_line(log))
    if run.recording.settings or Sign.CONVERTER_RAN in log.signs:
        denied = sorted({rejection.op_type for rejection in log.denylisted.values()})
        settings = settings.overridden_by(Settings(op_denylist=tuple(denied)))
    return settings.overridden_by(run.recording.settings)


def _from_engines(run: Run) -> Settings:
    if run.kind is not RunKind.MODEL or not (run.graph and run.graph.engines):
        return Settings()
    engine = next(iter(run.graph.engines.values()))
    is_calibrated = engine.attrs.get("use_calibration") is not False
    return Settings(
        precision_mode=engine.precision,
        use_dynamic_shape=engine.use_dynamic_shape,
        maximum_cached_engines=engine.cache_size,
        use_calibration=is_calibrated if engine.precision == "INT8" else None,
    )


def _from_cap_line(log: ConversionLog) -> Settings:
    if log.cap is None:
        return Settings()
    return Settings(max_engines=log.cap.limit or NO_CAP, minimum_segment_size=log.cap.minimum_segment_size)
