import pytest


@pytest.fixture
def eagerly():
    """For a few steps of a tiny model, compiling takes longer than running. The models' own tests do compile."""
    import tensorflow as tf

    tf.config.run_functions_eagerly(True)
    yield
    tf.config.run_functions_eagerly(False)
