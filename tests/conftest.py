"""A mistake in our own code fails the test that meets it, though a user would only get a message."""

import logging
import traceback

import pytest

from tftrt_board.model.errors import FAULT_LOGGER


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
    """The tracebacks so far. A test that causes one on purpose takes it out."""
    yield _COLLECTOR.faults
    unexpected, _COLLECTOR.faults = _COLLECTOR.faults, []
    assert not unexpected, "\n".join(unexpected)
