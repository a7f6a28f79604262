"""What the Keras backend and the machine offer a model, and every choice that depends on them.

Which of TensorFlow's two engines is faster on a CPU depends on the work:

| Work                        | AVX-512 | AVX2                     |
|-----------------------------|---------|--------------------------|
| The encoder, when tagging   | XLA     | XLA                      |
| The encoder, in training    | oneDNN  | oneDNN, with no fusions  |
| The BiLSTM's large products | oneDNN  | oneDNN, with no fusions  |
| Its loops, GELU, and AdamW  | XLA     | XLA                      |

Over all of the encoder's training, XLA gains nothing, and would draw other dropout masks from the same seed.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from math import prod
from typing import Any, NamedTuple

import keras
import numpy as np

from keras_ner.provenance import instruction_set, processor_has_bfloat16

type Tensor = Any  # its class depends on the backend
type Tensors = tuple[Tensor, ...]
type Shape = tuple[int | None, ...]

# Keras's `jit_compile`. JAX is slow without it. On TensorFlow, XLA over a whole step rules out cuDNN.
COMPILE_WHOLE_STEPS = keras.backend.backend() == "jax"

_ALIGNMENT = 64  # bytes, of a TensorFlow tensor's memory


def configure() -> None:
    """Set the backend up for this package's models. It holds for the whole process.

    TF32 goes off. Recent GPUs would otherwise round float32 products to 10 bits, and give other results than a CPU.
    """
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        tf.config.experimental.enable_tensor_float_32_execution(False)
        if instruction_set() == "AVX2" and not has_gpu():
            # There, oneDNN's product with a fused bias is slower than the two steps apart.
            tf.config.optimizer.set_experimental_options({"remapping": False})
    elif keras.backend.backend() == "torch":
        import torch

        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False
    else:
        import jax

        jax.config.update("jax_default_matmul_precision", "highest")


def allows_tf32() -> bool:
    """Whether a GPU may compute float32 products in TF32."""
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        return tf.config.experimental.tensor_float_32_execution_enabled()
    if keras.backend.backend() == "torch":
        import torch

        return torch.backends.cuda.matmul.allow_tf32 or torch.backends.cudnn.allow_tf32
    import jax

    return jax.config.jax_default_matmul_precision != "highest"


class Gpu(NamedTuple):
    name: str
    generation: int  # NVIDIA's major compute capability, or 0 if it states none


def gpus() -> list[Gpu]:
    """Those that the backend can use."""
    usable = []
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        for device in tf.config.get_visible_devices("GPU"):
            details = tf.config.experimental.get_device_details(device)
            generation, _ = details.get("compute_capability", (0, 0))
            usable.append(Gpu(details.get("device_name", device.name), generation))
    elif keras.backend.backend() == "torch":
        import torch

        for number in range(torch.cuda.device_count() if torch.cuda.is_available() else 0):
            generation, _ = torch.cuda.get_device_capability(number)
            usable.append(Gpu(torch.cuda.get_device_name(number), generation))
        if torch.backends.mps.is_available():
            usable.append(Gpu("Apple MPS", 0))
    else:
        import jax

        for device in jax.local_devices():
            if device.platform == "gpu":
                generation, _, _ = getattr(device, "compute_capability", "").partition(".")
                usable.append(Gpu(device.device_kind, int(generation) if generation.isdecimal() else 0))
    return usable


def has_gpu() -> bool:
    """Whether Keras computes on a GPU."""
    return bool(gpus())


def fastest_policy() -> str:
    """Mixed precision where the hardware computes in 16 bits."""
    if not has_gpu():
        return "mixed_bfloat16" if processor_has_bfloat16() else "float32"
    generation = gpus()[0].generation
    if generation >= 8:
        return "mixed_bfloat16"
    if generation == 7:
        return "mixed_float16"
    return "float32"


@contextmanager
def dtype_policy(policy: str) -> Iterator[None]:
    """Layers made inside compute under `policy`, such as "mixed_bfloat16". Their weights stay float32."""
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(policy)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)


def as_graph(function: Callable[..., Tensor], *, xla: bool, any_shape: bool = False) -> Callable[..., Tensor]:
    """`function` as a TensorFlow graph. Other backends get it back unchanged.

    Args:
        function: Takes and returns tensors.
        xla: Whether XLA compiles the graph.
        any_shape: Whether one graph comes to serve every shape. Otherwise each gets its own, and sizes are known.
    """
    if keras.backend.backend() != "tensorflow":
        return function
    import tensorflow as tf

    return tf.function(function, jit_compile=xla, autograph=False, reduce_retracing=any_shape)


traced = cache(as_graph)  # for a module's functions, which outlive every model


def with_one_program(layers: Sequence[keras.Layer]) -> Sequence[Callable[..., Tensor]]:
    """The `layers` as functions for tagging.

    In a TensorFlow graph on a CPU, XLA compiles the first layer, and all run that program with their own weights.
    Twelve layers are then traced and compiled in the time of one. Elsewhere, or if they differ in their class or
    in the shapes of their weights, the layers come back unchanged.
    """
    if keras.backend.backend() != "tensorflow" or has_gpu():
        return layers
    import tensorflow as tf

    first = layers[0]
    if tf.executing_eagerly() or first.compute_dtype != "float32":
        return layers
    if any(_structure(layer) != _structure(first) for layer in layers):
        return layers

    def first_with(weights: list[Tensor], *inputs: Tensor) -> Tensor:
        with keras.StatelessScope(list(zip(first.weights, weights, strict=True)), initialize_variables=False):
            return first(*inputs)

    program = as_graph(first_with, xla=True)

    def as_function(layer: keras.Layer) -> Callable[..., Tensor]:
        weights = [tf.convert_to_tensor(weight) for weight in layer.weights]
        return lambda *inputs, training: program(weights, *inputs)

    return [as_function(layer) for layer in layers]


def _structure(layer: keras.Layer) -> tuple[Any, ...]:
    return type(layer), [(weight.name, weight.shape, weight.dtype) for weight in layer.weights]


def product_operations_per_second() -> float:
    """How fast the backend multiplies two float32 matrices of a size that is typical of our models."""
    rows = keras.ops.ones((1024, 768))
    kernel = keras.ops.ones((768, 3072))
    seconds = []
    for _ in range(25):
        started = time.perf_counter()
        keras.ops.convert_to_numpy(keras.ops.matmul(rows, kernel)[0, 0])  # waits for the result
        seconds.append(time.perf_counter() - started)
    return 2 * prod(rows.shape) * kernel.shape[1] / float(np.median(seconds))


def as_weights(values: np.ndarray) -> Tensor:
    """A float32 copy of the `values`, which a variable can take over. TensorFlow's own conversion copies twice."""
    array = _aligned_zeros(values.shape)
    array[...] = values
    return _sharing_memory(array)


def blank_weights(shape: Sequence[int], dtype: str | None = None) -> Tensor:
    """An initialiser of zeros, for weights that are about to be replaced. They take no memory until they are used."""
    return keras.ops.cast(_sharing_memory(_aligned_zeros(shape)), dtype or "float32")


def _aligned_zeros(shape: Sequence[int]) -> np.ndarray:
    size = 4 * prod(shape)
    memory = np.zeros(size + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + size].view(np.float32).reshape(shape)


def _sharing_memory(array: np.ndarray) -> Tensor:
    if keras.backend.backend() != "tensorflow":
        return keras.ops.convert_to_tensor(array)
    import tensorflow as tf

    with tf.init_scope():  # a layer may be built while a graph is traced
        return tf.experimental.dlpack.from_dlpack(array.__dlpack__())
