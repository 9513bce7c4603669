"""Fixtures that tests of several parts share."""

import importlib.util
import json
import logging
import os
import traceback

import pytest

from tests.corpus import ROOT, converted
from tftrt_board.model.errors import FAULT_LOGGER


def pytest_collection_modifyitems(items):
    if not importlib.util.find_spec("tensorrt"):
        for item in items:
            if item.get_closest_marker("converter"):
                item.add_marker(pytest.mark.skip(reason="needs the `converter` extra"))


class _Collector(logging.Handler):
    def __init__(self):
        super().__init__()
        self.faults = []

    def emit(self, record):
        self.faults.append("".join(traceback.format_exception(*record.exc_info)))


_COLLECTOR = _Collector()
FAULT_LOGGER.addHandler(_COLLECTOR)  # for good, so that it hears wider fixtures and background threads too


@pytest.fixture(autouse=True)
def own_faults():
    """A mistake in our own code fails the test that meets it, though a user would only get a message.

    Gives the tracebacks so far. A test that causes one on purpose takes it out.
    """
    yield _COLLECTOR.faults
    unexpected, _COLLECTOR.faults = _COLLECTOR.faults, []
    assert not unexpected, "\n".join(unexpected)


@pytest.fixture
def made_up_tensorflow(monkeypatch):
    """Makes child processes see a made-up TensorFlow: by default, 2.13 with TensorRT and a GPU."""

    def install(**facts):
        working = {
            "version": "2.13.1",
            "linked": [8, 4, 3],
            "loaded": [8, 5, 3],
            "gpus": ["/physical_device:GPU:0"],
            "converted": str(converted("tf2.13-mobilenet-denylist")),
        }
        monkeypatch.setenv("MADE_UP_TENSORFLOW", json.dumps({**working, **facts}))
        monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/recording/made_up"), prepend=os.pathsep)

    return install
