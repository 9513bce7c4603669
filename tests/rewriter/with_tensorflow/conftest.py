import pytest
import tensorflow as tf


@pytest.fixture(autouse=True, scope="package")
def without_grappler():
    """As in the rewriter's own process."""
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    yield
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": False})
