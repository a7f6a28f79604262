"""A bidirectional LSTM that trains fast on a CPU.

The layer comes first, then the LSTM's equations (`_forward`), then their gradient (`_backward`).
Below the layer, tensors have the steps first: (steps, batch, ...). The four gates come in Keras's
order and go by their usual letters: input `i`, forget `f`, candidate `g` and output `o`.
"""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from keras_ner.layers.backend import Shape, Tensor, Tensors, has_gpu, traced


@keras.saving.register_keras_serializable(package="keras_ner")
class BiLSTM(keras.layers.Layer):
    """`Bidirectional(LSTM(units, return_sequences=True))`: its weights and its maths, in a faster order.

    The stock layer runs instead on a GPU and on the PyTorch backend, since it can use cuDNN there.
    So it does when the number of steps varies from batch to batch, which `ops.scan` cannot handle.

    Args:
        units: The size of each direction's state.
        input_dropout: The share of the inputs to drop in training. A sequence loses the same ones at every step.

    Call arguments:
        inputs: (batch, steps, width), or a list of such tensors that stands for their concatenation.
            Pass frozen vectors as a part of their own, and no gradient is computed for them.
        mask: Booleans, (batch, steps). A false step leaves the state as it is and outputs zeros.
            Keras passes it on from an `Embedding` with `mask_zero=True`.

    Returns:
        (batch, steps, 2 * units): the forward state, then the backward one.

    Example:
        >>> import keras
        >>> import numpy as np
        >>> from keras_ner.layers import BiLSTM
        >>> words = keras.Input((None,), dtype="int32")
        >>> vectors = keras.layers.Embedding(10, 8, mask_zero=True)(words)
        >>> states = BiLSTM(16)(vectors)
        >>> model = keras.Model(words, keras.layers.Dense(3, activation="softmax")(states))
        >>> model.compile("adam", "sparse_categorical_crossentropy")
        >>> sentences = np.array([[4, 5, 6, 7], [8, 9, 0, 0]])  # 0 is padding
        >>> tags = np.array([[1, 2, 0, 0], [0, 1, 0, 0]])
        >>> history = model.fit(sentences, tags, verbose=0)
        >>> model.predict(sentences, verbose=0).shape
        (2, 4, 3)
    """

    def __init__(self, units: int, *, input_dropout: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.supports_masking = True
        inherited = {"dtype": self.dtype_policy}
        lstm = keras.layers.LSTM(units, dropout=input_dropout, return_sequences=True, **inherited)
        self.stock = keras.layers.Bidirectional(lstm, **inherited)  # holds the weights
        self.stock.trainable = self.trainable
        self.dropout = keras.layers.Dropout(input_dropout, noise_shape=(1, None, None), **inherited)

    def build(self, input_shape: Any) -> None:
        shapes = _shapes_of_parts(input_shape)
        batch, steps, _ = shapes[0]
        width = sum(shape[-1] for shape in shapes)
        self.stock.build((batch, steps, width))

    def call(self, inputs: Tensor | list[Tensor], mask: Tensor | None = None, training: bool = False) -> Tensor:
        parts = keras.tree.flatten(inputs)
        mask = self.compute_mask(inputs, mask)
        if _prefers_stock_layer() or parts[0].shape[1] is None:
            return self._call_stock(ops.concatenate(parts, axis=-1), mask, training)

        parts = [ops.transpose(part, (1, 0, 2)) for part in parts]  # (steps, batch, width)
        if mask is None:
            active = ops.ones_like(parts[0][..., :1], "bool")
        else:
            active = ops.transpose(ops.cast(mask, "bool"))[..., None]  # (steps, batch, 1)

        directions = []
        for lstm in (self.stock.forward_layer, self.stock.backward_layer):
            dropped = [self.dropout(part, training=training) for part in parts]
            projected = _project(dropped, lstm.cell)  # (steps, batch, 4 * units)
            # TensorFlow never frees a graph that holds a custom gradient. In a graph of its own, which
            # takes a copy of the kernel, it cannot keep a finished model's weights alive.
            kernel = ops.copy(lstm.cell.recurrent_kernel)
            directions.append(traced(_recurrence, xla=False)(projected, kernel, active, lstm.go_backwards))

        outputs = ops.concatenate(directions, axis=-1)  # (steps, batch, 2 * units)
        if mask is not None:
            outputs = outputs * ops.cast(active, outputs.dtype)
        return ops.transpose(outputs, (1, 0, 2))

    def _call_stock(self, inputs: Tensor, mask: Tensor | None, training: bool) -> Tensor:
        if mask is None:
            return self.stock(inputs, training=training)
        # cuDNN refuses a batch in which a sequence is wholly masked. So that one is read, and its output masked.
        mask = ops.cast(mask, "bool")
        is_empty = ops.logical_not(ops.any(mask, axis=1, keepdims=True))
        outputs = self.stock(inputs, mask=ops.logical_or(mask, is_empty), training=training)
        return outputs * ops.cast(mask[..., None], outputs.dtype)

    def compute_mask(self, inputs: Tensor | list[Tensor], mask: Tensor | None = None) -> Tensor | None:
        """The first mask among the parts."""
        for part_mask in keras.tree.flatten(mask):
            if part_mask is not None:
                return part_mask
        return None

    def compute_output_shape(self, input_shape: Any) -> Shape:
        batch, steps, _ = _shapes_of_parts(input_shape)[0]
        return (batch, steps, 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "input_dropout": self.dropout.rate}


def _prefers_stock_layer() -> bool:
    return keras.backend.backend() == "torch" or has_gpu()


def _shapes_of_parts(input_shape: Any) -> list[Any]:
    if isinstance(input_shape[0], list | tuple):
        return list(input_shape)
    return [input_shape]


def _project(parts: list[Tensor], cell: keras.layers.LSTMCell) -> Tensor:
    """The input's share of every step's gates, (steps, batch, 4 * units).

    It does not depend on the state, so one large product per part replaces one per step.
    """
    projected = cell.bias
    first_row = 0
    for part in parts:
        width = part.shape[-1]
        kernel = cell.kernel[first_row : first_row + width]
        projected = ops.matmul(ops.reshape(part, (-1, width)), kernel) + projected
        first_row += width
    steps, batch, _ = ops.shape(parts[0])
    return ops.reshape(projected, (steps, batch, 4 * cell.units))


def _recurrence(projected: Tensor, kernel: Tensor, mask: Tensor, reverse: bool) -> Tensor:
    """The hidden state after each step, (steps, batch, units), with its gradient written out.

    Automatic differentiation adds to the kernel's gradient at every step, a small product and a large
    sum each time. Here the loop only collects the gates' gradients, and one product over all steps follows.

    XLA is for the two loops alone: it fuses their small operations, but oneDNN multiplies large matrices faster.

    Args:
        projected: The result of `_project`, (steps, batch, 4 * units).
        kernel: The recurrent kernel, (units, 4 * units).
        mask: Booleans, (steps, batch, 1). The state passes a false step unchanged.
        reverse: Whether to read from the last step to the first.
    """

    @ops.custom_gradient
    def recurrence(projected: Tensor, kernel: Tensor) -> tuple[Tensor, Callable[..., Tensors]]:
        # Otherwise TensorFlow still prepares to differentiate the loop itself.
        projected = ops.stop_gradient(projected)
        kernel = ops.stop_gradient(kernel)
        hidden, cells, *gates = traced(_forward, xla=True)(projected, kernel, mask, reverse)

        def gradient(d_hidden: Tensor) -> Tensors:
            d_gates = traced(_backward, xla=True)(d_hidden, kernel, mask, cells, gates, reverse)
            units = kernel.shape[0]
            previous_hidden = ops.reshape(_previous(hidden, reverse), (-1, units))
            d_kernel = ops.matmul(ops.transpose(previous_hidden), ops.reshape(d_gates, (-1, 4 * units)))
            return d_gates, d_kernel

        return hidden, gradient

    return recurrence(projected, kernel)


def _forward(projected: Tensor, kernel: Tensor, mask: Tensor, reverse: bool) -> Tensors:
    """The LSTM's equations. Gives every step's hidden state, cell and four gates, each (steps, batch, units)."""

    def step(state: Tensors, inputs: Tensors) -> tuple[Tensors, Tensors]:
        hidden, cell, *_ = state
        projection, active = inputs
        i, f, g, o = ops.split(projection + ops.matmul(hidden, kernel), 4, axis=-1)
        i = ops.sigmoid(i)  # how much of the candidate enters the cell
        f = ops.sigmoid(f)  # how much of the cell is kept
        g = ops.tanh(g)  # the candidate
        o = ops.sigmoid(o)  # how much of the cell is shown
        cell = ops.where(active, f * cell + i * g, cell)
        hidden = ops.where(active, o * ops.tanh(cell), hidden)
        state = (hidden, cell, i, f, g, o)
        return state, state  # TensorFlow's `ops.scan` collects only what has the state's form

    units = kernel.shape[0]
    zeros = ops.zeros_like(projected[0, :, :units])
    _, states = ops.scan(step, (zeros,) * 6, (projected, mask), reverse=reverse)
    return states


def _backward(
    d_outputs: Tensor, kernel: Tensor, mask: Tensor, cells: Tensor, gates: list[Tensor], reverse: bool
) -> Tensor:
    """Backpropagation through time, in which `d_x` is the gradient of the loss for `x`.

    Gives that of every step's gates before their activations, (steps, batch, 4 * units).
    """
    transposed_kernel = ops.transpose(kernel)

    def step(state: Tensors, inputs: Tensors) -> tuple[Tensors, Tensors]:
        _, d_hidden, d_next_cell = state
        d_output, active, previous_cell, cell, i, f, g, o = inputs
        d_hidden = d_hidden + d_output
        squashed = ops.tanh(cell)
        d_cell = d_next_cell + d_hidden * o * (1 - squashed * squashed)
        d_i = d_cell * g * i * (1 - i)
        d_f = d_cell * previous_cell * f * (1 - f)
        d_g = d_cell * i * (1 - g * g)
        d_o = d_hidden * squashed * o * (1 - o)
        d_gates = ops.concatenate([d_i, d_f, d_g, d_o], axis=-1) * ops.cast(active, d_i.dtype)
        d_previous_hidden = ops.where(active, ops.matmul(d_gates, transposed_kernel), d_hidden)
        d_previous_cell = ops.where(active, d_cell * f, d_next_cell)
        state = (d_gates, d_previous_hidden, d_previous_cell)
        return state, state

    zeros = ops.zeros_like(d_outputs[0])
    start = (ops.concatenate([zeros] * 4, axis=-1), zeros, zeros)
    inputs = (d_outputs, mask, _previous(cells, reverse), cells, *gates)
    _, (d_gates, _, _) = ops.scan(step, start, inputs, reverse=not reverse)
    return d_gates


def _previous(states: Tensor, reverse: bool) -> Tensor:
    """The state that each step started from."""
    zeros = ops.zeros_like(states[:1])
    if reverse:
        return ops.concatenate([states[1:], zeros], axis=0)
    return ops.concatenate([zeros, states[:-1]], axis=0)
