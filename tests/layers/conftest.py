import keras_ner.layers  # noqa: F401  # isort: skip
import keras
import numpy as np
import pytest
from keras import ops


def _on_tensorflow(layer, inputs, upstream, **arguments):
    import tensorflow as tf

    inputs = tf.constant(inputs)
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        outputs = layer(inputs, **arguments)
        loss = ops.sum(outputs * upstream)
    gradients = tape.gradient(loss, [inputs, *layer.trainable_weights], unconnected_gradients="zero")
    return [tf.convert_to_tensor(value).numpy() for value in (outputs, *gradients)]


def _on_jax(layer, inputs, upstream, **arguments):
    import jax

    fixed = [variable.value for variable in layer.non_trainable_variables]

    def loss(inputs, weights):
        outputs, _ = layer.stateless_call(weights, fixed, inputs, **arguments)
        return ops.sum(outputs * upstream), outputs

    weights = [variable.value for variable in layer.trainable_variables]
    (d_inputs, d_weights), outputs = jax.grad(loss, (0, 1), has_aux=True)(inputs, weights)
    return [np.asarray(value) for value in (outputs, d_inputs, *d_weights)]


@pytest.fixture(scope="session")
def gradients_of():
    """A layer's output, then the gradients of sum(output * upstream) for its input and each weight."""
    return {"tensorflow": _on_tensorflow, "jax": _on_jax}[keras.backend.backend()]
