"""AdamW as BERT is fine-tuned with it: a warm-up, a separate rate for the head, and no decay for biases."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import keras
from keras import ops

from keras_ner.layers.backend import Tensor, as_graph

_IN_ENCODER = re.compile(r"(^|/)(encoder|bert_encoder(_\d+)?)/")  # searched in a weight's path
_BLOCK = re.compile(r"/block_(\d+)/")


@keras.saving.register_keras_serializable(package="keras_ner")
class WarmUpThenDecay(keras.optimizers.schedules.LearningRateSchedule):
    """A learning rate that rises from zero in a straight line, and falls to zero in another.

    Args:
        peak: The highest rate.
        warm_up: The update at which the rate is highest.
        total: The update at which it is zero again.
    """

    def __init__(self, peak: float, warm_up: int, total: int) -> None:
        self.peak = peak
        self.warm_up = warm_up
        self.total = total

    def __call__(self, step: Tensor) -> Tensor:
        step = ops.cast(step, "float32")
        rising = step / max(self.warm_up, 1)
        falling = ops.maximum(self.total - step, 0.0) / max(self.total - self.warm_up, 1)
        return self.peak * ops.where(step < self.warm_up, rising, falling)

    def get_config(self) -> dict[str, Any]:
        return {"peak": self.peak, "warm_up": self.warm_up, "total": self.total}


@keras.saving.register_keras_serializable(package="keras_ner")
class FineTuningAdamW(keras.optimizers.Adam):
    """Adam with weight decay as in PyTorch, and a faster rate outside the encoder.

    Args:
        learning_rate: The encoder's rate: a number, or a schedule such as `WarmUpThenDecay`.
        decay_factor: A step takes rate * `decay_factor` off each weight, biases and layer norms
            excepted. TensorFlow Addons's `weight_decay` is that product.
        head_factor: Weights outside the encoder learn at this many times the rate. The encoder is the
            layer named `encoder`, or a `BertEncoder` that was given no name.
        depth_factor: Each block of a `BertEncoder` learns at this many times the rate of the one above it, and
            its embeddings at that of a block below the first (Howard and Ruder, 2018).
        **kwargs: Those of `keras.optimizers.Adam`.
    """

    def __init__(
        self,
        learning_rate: float | WarmUpThenDecay,
        *,
        decay_factor: float,
        head_factor: float = 1.0,
        depth_factor: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, **kwargs)
        self.schedule = learning_rate
        self.decay_factor = decay_factor
        self.head_factor = head_factor
        self.depth_factor = depth_factor

    def build(self, variables: Sequence[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        self._rate_factors = self._factors_of([variable.path for variable in variables])
        self._is_decayed = [len(variable.shape) > 1 for variable in variables]  # biases and norms are vectors
        # Fused by XLA, the update passes over the weights once instead of a dozen times.
        self._fused_apply: Callable[..., Any] = as_graph(super().apply, xla=True)

    def apply(self, grads: Sequence[Tensor], trainable_variables: Sequence[keras.Variable] | None = None) -> None:
        """Takes a gradient, or None, for every variable that the optimiser was built on, in their order."""
        if keras.backend.backend() != "tensorflow":
            return super().apply(grads, trainable_variables)
        import tensorflow as tf

        if trainable_variables is not None:
            self.build(trainable_variables)
        dense_gradients = []
        for gradient in grads:
            if gradient is not None:
                # An embedding's sparse gradient lists a piece once per use, which would falsify the norm.
                gradient = tf.convert_to_tensor(gradient)
            dense_gradients.append(gradient)
        self._fused_apply(dense_gradients)

    def drop_unfinished_batch(self) -> None:
        """Forget the gradients that have been accumulated since the last update."""
        parts = self.gradient_accumulation_steps or 1
        accumulated_parts = int(self._iterations.numpy()) % parts
        if accumulated_parts:
            self._iterations.assign_sub(accumulated_parts)
            for gradient in self._accumulated_gradients:
                gradient.assign(ops.zeros(gradient.shape, gradient.dtype))

    def update_step(self, gradient: Tensor, variable: Tensor, learning_rate: Tensor) -> None:
        index = self._get_variable_index(variable)
        rate = learning_rate
        if callable(self.schedule):
            # Keras's `learning_rate` follows the parts of an accumulated batch; `iterations` counts updates.
            rate = self.schedule(self.iterations)
        if self._rate_factors[index] != 1:
            rate = rate * self._rate_factors[index]
        if self.decay_factor and self._is_decayed[index]:
            self.assign_sub(variable, variable * (rate * self.decay_factor))
        super().update_step(gradient, variable, rate)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "decay_factor": self.decay_factor,
            "head_factor": self.head_factor,
            "depth_factor": self.depth_factor,
        }

    def _factors_of(self, paths: Sequence[str]) -> list[float]:
        """For the weight at each of the `paths`, its rate as a multiple of the schedule's."""
        levels = []  # the embeddings are level 0, and the first block is level 1
        for path in paths:
            block = _BLOCK.search(path)
            levels.append(int(block[1]) + 1 if block else 0)
        factors = []
        for path, level in zip(paths, levels, strict=True):
            if _IN_ENCODER.search(path):
                factors.append(self.depth_factor ** (max(levels) - level))
            else:
                factors.append(self.head_factor)
        return factors
