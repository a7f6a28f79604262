import keras_ner.layers  # noqa: F401  # isort: skip
import keras
import numpy as np
import pytest
from keras import ops

from keras_ner.layers.optimizer import FineTuningAdamW, WarmUpThenDecay


def make_optimizer(settings, parts=None):
    return FineTuningAdamW(
        WarmUpThenDecay(settings["peak"], settings["warm_up"], settings["total"]),
        decay_factor=settings["decay"],
        head_factor=settings["head_factor"],
        global_clipnorm=settings["clip_norm"],
        epsilon=1e-8,
        gradient_accumulation_steps=parts,
    )


@pytest.mark.parametrize("shares", [[1.0], [0.5, 2.0, 0.5]], ids=["whole", "accumulated"])
def test_every_step_equals_tensorflow_addons_with_the_decay_converted(golden, shares):
    inputs, weights = golden.inputs, []
    for path, value in zip(inputs.ADAMW_SHAPES, inputs.adamw_values("start"), strict=True):
        with keras.name_scope(path.split("/")[0]):
            weights.append(keras.Variable(value, name=path.split("/")[1]))
    optimizer = make_optimizer(inputs.ADAMW, len(shares) if len(shares) > 1 else None)
    for step, expected in enumerate(golden.adamw):
        for share in shares:
            optimizer.apply([ops.array(share * gradient) for gradient in inputs.adamw_values(step)], weights)
        np.testing.assert_allclose(np.concatenate([w.numpy().ravel() for w in weights]), expected, atol=2e-5)


def test_the_optimiser_is_rebuilt_from_its_config(golden):
    optimizer = make_optimizer(golden.inputs.ADAMW)
    assert keras.optimizers.deserialize(keras.optimizers.serialize(optimizer)).get_config() == optimizer.get_config()
