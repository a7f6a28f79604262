"""Running a function as a TensorFlow graph. On other backends it runs as it is."""

from collections.abc import Callable
from functools import cache

import keras

from keras_ner.layers.tensor import Tensor


def as_graph(function: Callable[..., Tensor], *, xla: bool) -> Callable[..., Tensor]:
    if keras.backend.backend() != "tensorflow":
        return function
    import tensorflow as tf

    # XLA compiles once per shape anyway; a plain graph can serve every shape.
    return tf.function(function, jit_compile=xla, autograph=False, reduce_retracing=not xla)


traced = cache(as_graph)  # for a module's functions, which outlive every model
