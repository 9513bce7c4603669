"""`tftrt_board.record`: record a conversion that the user's own code runs."""

from __future__ import annotations

import contextlib
import os
import sys
import warnings
from typing import Any, Callable, Iterator, Optional, Union

from tftrt_board.model.errors import InputError
from tftrt_board.model.run import Measurement, Recording
from tftrt_board.readers.remote import is_remote
from tftrt_board.recording import sources, verbosity
from tftrt_board.recording.capture import LogCapture
from tftrt_board.recording.folders import make_writable
from tftrt_board.recording.latency import measure_latency
from tftrt_board.recording.writer import KeptLocally, write_recording

# Every verbose conversion has this line, if only for the graph's own source and sink.
_VERBOSE_LINE = "Not a TF-TRT candidate"
_LOG_MISSED = (
    "The recorded log does not give the converter's reason for each node. Call convert() inside the block, "
    f"and set {verbosity.VMODULE}=segment=1 before TensorFlow is imported."
)


class RecordedRun:
    """What `record` gives to its block."""

    def __init__(self, recording: Recording, capture: LogCapture) -> None:
        self._recording = recording
        self._capture: Optional[LogCapture] = capture
        self._converter: Any = None

    def add(self, converted: Any, original: Any = None) -> None:
        """Store a converter's graphs and settings. Takes whatever `log_graph` takes.

        A later call replaces the converted graph and keeps the rest, so adding the saved model after
        its converter brings in the engines that were built.
        """
        capture, recording = self._open_capture(), self._recording
        if sources.is_converter(converted):
            if self._converter is not None and self._converter is not converted:
                raise InputError("a run holds one conversion: give each converter a record() of its own")
            self._converter = converted
            recording.settings = sources.settings_of(converted)
            recording.preview = not sys.modules["tensorflow"].config.experimental.list_physical_devices("GPU")
        recording.converted = sources.stored_model(converted)
        if original is not None:
            recording.original = sources.stored_model(original)
        elif recording.original is None:
            recording.original = sources.original_of(converted)
        capture.keep_in_case_of_death(recording)

    def measure(self, label: str, fn: Callable[[], Any], calls: int = 20) -> Measurement:
        """Store the latency of `fn()`: its first call, and the median of `calls` more.

        Measure each converted SavedModel in a process of its own: TensorFlow caches engines by name, and
        models that were converted in separate processes have the same engine names.
        """
        capture = self._open_capture()
        measurement = measure_latency(str(label), fn, calls)
        self._recording.measurements.append(measurement)
        capture.keep_in_case_of_death(self._recording)
        return measurement

    def _open_capture(self) -> LogCapture:
        if self._capture is None:
            raise InputError("this run is already written: call add() and measure() inside the `with` block")
        return self._capture


@contextlib.contextmanager
def record(logdir: Union[str, os.PathLike[str]]) -> Iterator[RecordedRun]:
    """Record what happens in the block as a run in `logdir`, even if the block fails.

    with tftrt_board.record("runs/fp16") as run:
        converter.convert()
        run.add(converter)
    """
    verbosity.request_reasons()
    obstacle = verbosity.why_no_reasons()
    if obstacle:
        warnings.warn(obstacle, stacklevel=3)
    folder = os.fspath(logdir)
    if not is_remote(folder):
        folder = os.path.abspath(os.path.expanduser(folder))  # the block may change the working directory
    make_writable(folder)
    recording = Recording()
    capture = LogCapture(folder)
    run = RecordedRun(recording, capture)
    try:
        with _detailed_report():
            yield run
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            recording.error = f"{type(error).__name__}: {error}".rstrip(": ")
        raise
    finally:
        run._capture = None
        recording.log_text = capture.stop()
        try:
            write_recording(folder, recording)
        except KeptLocally as kept:  # an error would stop the program before it has saved its model
            warnings.warn(str(kept), stacklevel=3)
        capture.discard()
    if run._converter is not None and not obstacle and _VERBOSE_LINE not in recording.log_text:
        warnings.warn(_LOG_MISSED, stacklevel=3)


@contextlib.contextmanager
def _detailed_report() -> Iterator[None]:
    """Turns on the converter's report by op type, which works even after TensorFlow is imported."""
    if verbosity.DETAILED_REPORT in os.environ:
        yield
        return
    os.environ[verbosity.DETAILED_REPORT] = "1"
    try:
        yield
    finally:
        os.environ.pop(verbosity.DETAILED_REPORT, None)
