from keras_ner.taggers.training import train  # isort: skip
import keras
import numpy as np
import pytest


def test_an_epochs_loss_is_the_mean_over_all_windows_though_batches_are_unequal():
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="ones")])
    model.compile(keras.optimizers.SGD(0.0), "mean_squared_error")
    (epoch,) = train(
        model,
        windows=lambda epoch: [1.0, 2.0, 3.0, 4.0, 5.0],
        step=lambda batch: model.train_on_batch(np.array(batch)[:, None], np.zeros((len(batch), 1)), return_dict=True),
        validate=dict,
        batch_size=3,
        epochs=1,
        seed=0,
    )
    assert epoch["loss"] == pytest.approx((1 + 4 + 9 + 16 + 25) / 5)
