"""An environment whose converter is known to work."""

from __future__ import annotations

from tftrt_board.model.lines import MultilineError
from tftrt_board.model.release import LAST_TENSORFLOW, parse_release
from tftrt_board.recording.diagnosis import blocker
from tftrt_board.recording.environment import Environment


class Toolchain:
    def __init__(self, python: str) -> None:
        self.environment = Environment(python)
        installation = self.environment.probe()
        problem = blocker(self.environment, installation)
        if problem:
            raise MultilineError([problem.what, *problem.fix.split("\n")])
        self.version = installation.tensorflow
        self.release = parse_release(self.version) or LAST_TENSORFLOW
        self.has_nms_plugin = installation.has_nms_plugin
        self.has_gpu = bool(installation.gpus)
