from pathlib import Path

import pytest

from tests.real_converter import saved_by


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    return saved_by(Path(__file__).with_name("save_models.py"), tmp_path_factory.mktemp("models"))
