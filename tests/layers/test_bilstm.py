import gc
import weakref

import keras_ner.layers  # noqa: F401  # isort: skip
import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from keras import ops

from keras_ner.layers import bilstm
from keras_ner.layers.bilstm import BiLSTM


def stock_twin(layer, width):
    stock = keras.layers.Bidirectional(keras.layers.LSTM(layer.units, return_sequences=True))
    stock.build((None, None, width))
    stock.set_weights(layer.get_weights())
    return stock


def random_layer(units, shape, random):
    layer = BiLSTM(units)
    layer.build(shape)
    layer.set_weights([random.normal(scale=0.5, size=weights.shape) for weights in layer.get_weights()])
    return layer


def assert_equals_stock(gradients_of, batch, steps, width, units, mask, seed):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(batch, steps, width)).astype("float32")
    upstream = random.normal(size=(batch, steps, 2 * units)).astype("float32")
    mask = None if mask is None else ops.convert_to_tensor(mask)
    layer = random_layer(units, inputs.shape, random)
    fast, stock = (gradients_of(each, inputs, upstream, mask=mask) for each in (layer, stock_twin(layer, width)))
    assert len(fast) == 8  # the output, and the gradients of the input and six weights
    for actual, expected in zip(fast, stock, strict=True):
        np.testing.assert_allclose(actual, expected, atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize(
    "mask",
    [
        None,
        np.arange(9) < np.array([[9], [4], [1]]),
        np.array([[0, 0, 1, 1, 0, 1, 1, 0, 1], [0] * 9, [1, 0] * 4 + [0]], bool),
    ],
    ids=["no mask", "padding", "holes"],
)
def test_outputs_and_gradients_equal_stock_keras(gradients_of, mask):
    assert_equals_stock(gradients_of, 3, 9, 5, 4, mask, seed=0)


@pytest.mark.slow
@settings(max_examples=6)
@given(st.integers(1, 3), st.integers(1, 6), st.integers(1, 4), st.integers(1, 4), st.integers(0, 99))
def test_it_equals_stock_keras_at_any_size(gradients_of, batch, steps, width, units, seed):
    mask = np.random.default_rng(seed).random((batch, steps)) < 0.7
    assert_equals_stock(gradients_of, batch, steps, width, units, mask, seed)


def test_parts_stand_for_their_concatenation():
    random = np.random.default_rng(0)
    parts = [random.normal(size=(2, 6, width)).astype("float32") for width in (3, 2)]
    layer = random_layer(4, [part.shape for part in parts], random)
    np.testing.assert_allclose(layer(parts), stock_twin(layer, 5)(np.concatenate(parts, -1)), atol=1e-5)


def test_the_route_taken_on_a_gpu_gives_the_same_outputs(monkeypatch):
    random = np.random.default_rng(0)
    parts = [random.normal(size=(2, 6, width)).astype("float32") for width in (3, 2)]
    layer = random_layer(4, [part.shape for part in parts], random)
    mask = ops.convert_to_tensor(np.arange(6) < np.array([[6], [2]]))
    fast = layer(parts, mask=mask)
    monkeypatch.setattr(bilstm, "has_gpu", lambda: True)
    monkeypatch.setattr(bilstm, "_recurrence", None)
    np.testing.assert_allclose(layer(parts, mask=mask), fast, atol=1e-5)


def test_on_a_gpu_no_wholly_masked_row_reaches_cudnn_and_its_output_is_zero(monkeypatch):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(3, 6, 2)).astype("float32")
    layer = random_layer(4, [inputs.shape], random)
    mask = ops.convert_to_tensor(np.arange(6) < np.array([[6], [0], [2]]))
    fast = layer(inputs, mask=mask)

    def as_strict_as_cudnn(self, sequences, mask=None, training=None):
        assert ops.convert_to_numpy(mask).any(axis=1).all()
        return stock_call(self, sequences, mask=mask, training=training)

    stock_call = keras.layers.Bidirectional.call
    monkeypatch.setattr(keras.layers.Bidirectional, "call", as_strict_as_cudnn)
    monkeypatch.setattr(bilstm, "has_gpu", lambda: True)
    monkeypatch.setattr(bilstm, "_recurrence", None)
    np.testing.assert_allclose(layer(inputs, mask=mask), fast, atol=1e-5)


def test_input_dropout_removes_the_same_inputs_at_every_step(gradients_of):
    keras.utils.set_random_seed(0)
    layer = BiLSTM(3, input_dropout=0.5)
    inputs = np.ones((1, 7, 200), "float32")
    layer.build(inputs.shape)
    _, _, forward_kernel, _, _, backward_kernel, _, _ = gradients_of(layer, inputs, 1.0, training=True)
    forward, backward = (~gradient.any(axis=1) for gradient in (forward_kernel, backward_kernel))
    assert 70 < forward.sum() < 130
    assert (forward != backward).any()
    np.testing.assert_allclose(layer(inputs), stock_twin(layer, 200)(inputs), atol=1e-5)


def test_a_model_with_a_mask_is_saved_and_loaded(tmp_path):
    words = keras.Input((None,), dtype="int32")
    model = keras.Model(words, BiLSTM(3)(keras.layers.Embedding(9, 4, mask_zero=True)(words)))
    model.save(tmp_path / "model.keras")
    padded = keras.saving.load_model(tmp_path / "model.keras").predict_on_batch(np.array([[5, 2, 0, 0]]))
    np.testing.assert_allclose(padded[:, :2], model.predict_on_batch(np.array([[5, 2]])), atol=1e-6)
    assert not padded[:, 2:].any()


def test_a_traced_training_step_on_parts_moves_every_weight_as_stock_keras_does(monkeypatch):
    random = np.random.default_rng(0)
    batch = [random.normal(size=(3, 6, 5)).astype("float32"), random.integers(4, size=(3, 6))]
    targets = random.normal(size=(3, 6, 8))

    def change_of_weights():
        keras.utils.set_random_seed(0)
        vectors, features = keras.Input((6, 5)), keras.Input((6,), dtype="int32")
        model = keras.Model([vectors, features], BiLSTM(4)([vectors, keras.layers.Embedding(4, 2)(features)]))
        model.compile(keras.optimizers.SGD(1.0), "mean_squared_error")
        before = model.get_weights()
        model.train_on_batch(batch, targets)
        return [new - old for new, old in zip(model.get_weights(), before, strict=True)]

    fast = change_of_weights()
    monkeypatch.setattr(bilstm, "has_gpu", lambda: True)
    for actual, stock in zip(fast, change_of_weights(), strict=True):
        assert actual.any()
        np.testing.assert_allclose(actual, stock, atol=1e-6)


@pytest.mark.skipif(keras.backend.backend() != "tensorflow", reason="about TensorFlow's graphs")
def test_a_finished_training_graph_is_freed():
    """Or else a table's forty runs would keep forty models in memory."""
    import tensorflow as tf

    layer = BiLSTM(2)
    layer.build((1, 3, 2))
    step = tf.function(lambda inputs: tf.gradients(layer(inputs), inputs), autograph=False)
    graph = weakref.ref(step.get_concrete_function(tf.ones((1, 3, 2))).graph)
    del step
    gc.collect()
    assert graph() is None
