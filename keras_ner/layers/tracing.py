"""Running a function as a TensorFlow graph. On other backends it runs as it is."""

from collections.abc import Callable
from functools import cache

import keras

from keras_ner.layers.tensor import Tensor


def as_graph(function: Callable[..., Tensor], *, xla: bool, any_shape: bool = False) -> Callable[..., Tensor]:
    """With `any_shape`, one graph comes to serve every shape. Otherwise each gets its own, and sizes are known."""
    if keras.backend.backend() != "tensorflow":
        return function
    import tensorflow as tf

    return tf.function(function, jit_compile=xla, autograph=False, reduce_retracing=any_shape)


traced = cache(as_graph)  # for a module's functions, which outlive every model
