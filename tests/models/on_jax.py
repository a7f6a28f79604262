"""Run by `test_other_backends.py`, in a process whose Keras is on JAX."""

import keras_ner.layers  # isort: skip
import keras
import pytest

from keras_ner.settings import TINY_ENCODER

SHARED = {"window": 24, "stride": 16, "batch_size": 9, "epochs": 8}
SETTINGS = {
    "bert": {"crf": True, "learning_rate": 2e-3, "head_rate": 0.1, "accumulation": 3},
    "bilstm": {"encoder": TINY_ENCODER, "features": "orthographic", "units": 16, "learning_rate": 0.05, "dropout": 0},
    "word-bilstm": {"units": 16, "learning_rate": 0.05, "dropout": 0},
}


def test_the_backend_is_jax():
    assert keras.backend.backend() == "jax"


@pytest.mark.parametrize("model", SETTINGS)
def test_each_model_learns_across_an_interruption_and_predicts_the_same_after_saving(
    documents, tmp_path, model, shallow_encoder
):
    def stop_in_the_third_epoch(epoch, logs):
        if epoch == 2:
            raise KeyboardInterrupt

    settings = {"model": model, **SHARED, **SETTINGS[model]}
    if model == "bert":
        settings["encoder"] = shallow_encoder
    stop = keras.callbacks.LambdaCallback(on_epoch_begin=stop_in_the_third_epoch)
    with pytest.raises(KeyboardInterrupt):
        keras_ner.train(documents, callbacks=[stop], **settings)
    tagger = keras_ner.train(documents, out=tmp_path, **settings)
    assert tagger.history[2]["loss"] < tagger.history[0]["loss"]
    predicted = tagger.predict(documents)
    assert keras_ner.evaluate(documents, predicted).f1 > 0.9
    assert keras_ner.load(tmp_path).predict(documents) == predicted
