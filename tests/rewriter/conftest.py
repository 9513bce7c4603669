import os

import pytest

os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # as `fix` does, for channels first on the CPU


@pytest.fixture(scope="module")
def without_grappler():
    """As in the rewriter's own process."""
    import tensorflow as tf

    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    yield
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": False})
