"""BERT (Devlin et al., 2018; Silva, section 4.4). RoBERTa, XLM-RoBERTa and DistilBERT are nearly the same network."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import keras
from keras import ops

from keras_ner.errors import KerasNerError
from keras_ner.layers.backend import Shape, Tensor, blank_weights, traced, with_one_program


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """The sizes of an encoder, as its `config.json` gives them."""

    vocabulary_size: int
    width: int  # of a piece's vector
    depth: int  # the number of blocks
    heads: int  # of attention
    inner_width: int  # of the feed-forward network
    positions: int = 512
    first_position: int = 0  # RoBERTa leaves its first positions unused
    segments: int = 2  # DistilBERT has none
    epsilon: float = 1e-12  # of the layer norms
    dropout: float = 0.1
    attention_dropout: float = 0.1
    family: str = "bert"  # `model_type` in config.json
    transformers_config: str = ""  # as JSON, for a family that `TransformersEncoder` computes

    @property
    def longest_window(self) -> int:
        """How many pieces the encoder has positions for."""
        return self.positions - self.first_position

    def check_window(self, window: int) -> None:
        """Refuse a `window` of more pieces than the encoder has positions for."""
        if window > self.longest_window:
            raise KerasNerError(f"This encoder reads {self.longest_window} pieces at most, not {window}.")


@keras.saving.register_keras_serializable(package="keras_ner")
class BertEncoder(keras.layers.Layer):
    """Piece numbers to a vector for each piece in its context. `from_pretrained` gives one with its weights.

    Args:
        architecture: The sizes of the network.

    Call arguments:
        pieces: Piece numbers from the encoder's tokenizer, (batch, pieces).
        attention_mask: (batch, pieces), false or 0 at padding. No piece attends to padding. Padding still gets
            vectors, which the thesis's BiLSTM reads, so the output carries no Keras mask.

    Returns:
        A list of hidden states, each (batch, pieces, width): the embeddings, then the output of each block.

    Example:
        >>> import keras
        >>> import numpy as np
        >>> from keras_ner.layers import BertEncoder
        >>> encoder = BertEncoder.from_pretrained("tiny-random")  # or "neuralmind/bert-base-portuguese-cased"
        >>> pieces = keras.Input((None,), dtype="int32")
        >>> states = encoder(pieces, attention_mask=keras.ops.not_equal(pieces, 0))
        >>> model = keras.Model(pieces, keras.layers.Dense(3)(states[-1]))
        >>> loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=-1)
        >>> model.compile(keras.optimizers.Adam(5e-5), loss)
        >>> sentences = np.array([[2, 40, 41, 3], [2, 42, 3, 0]])  # BERT pads with 0, RoBERTa with 1
        >>> tags = np.array([[-1, 1, 2, -1], [-1, 0, -1, -1]])
        >>> history = model.fit(sentences, tags, verbose=0)
        >>> model.predict(sentences, verbose=0).shape
        (2, 4, 3)
    """

    def __init__(self, architecture: Architecture, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.architecture = architecture
        width = architecture.width
        policy = self.dtype_policy
        # Zeros, because pretrained weights replace them, and drawing 90 million numbers takes seconds.
        self.pieces = keras.layers.Embedding(
            architecture.vocabulary_size, width, blank_weights, dtype=policy, name="pieces"
        )
        self.positions = keras.layers.Embedding(architecture.positions, width, dtype=policy, name="positions")
        if architecture.segments:
            self.segments = keras.layers.Embedding(architecture.segments, width, dtype=policy, name="segments")
        self.norm = keras.layers.LayerNormalization(epsilon=architecture.epsilon, dtype=policy, name="norm")
        self.dropout = keras.layers.Dropout(architecture.dropout, dtype=policy)
        self.blocks = [
            TransformerBlock(architecture, dtype=policy, name=f"block_{index}") for index in range(architecture.depth)
        ]
        for layer in self._inner_layers():
            layer.trainable = self.trainable
        # Set this for faster tagging, if the blocks differ only in their weights.
        self.blocks_are_alike = False

    @staticmethod
    def from_pretrained(encoder: str | Path, **kwargs: Any) -> "BertEncoder":
        """An encoder with pretrained weights, which are downloaded if need be.

        For another family, such as DeBERTa, it is a `TransformersEncoder`, which is called in the same way.

        Args:
            encoder: A Hugging Face name, `name@revision`, or a folder.
            **kwargs: Those of any Keras layer, such as `name`, or `trainable=False` to freeze the weights.
        """
        # Imported late, because the code that finds and reads an encoder's files builds on this module.
        from keras_ner.encoding.source import resolve_encoder

        return resolve_encoder(str(encoder), online=True).load(**kwargs)

    def skip_random_weights(self) -> None:
        """Call before building, if pretrained weights follow. Drawing 85 million numbers takes a second."""
        for layer in self._inner_layers():
            if isinstance(layer, keras.layers.Dense):
                layer.kernel_initializer = blank_weights

    def build(self, input_shape: Any = None) -> None:
        self.pieces.build()
        self.positions.build()
        if self.architecture.segments:
            self.segments.build()
        for layer in (self.norm, *self.blocks):
            layer.build((None, None, self.architecture.width))

    def call(self, pieces: Tensor, attention_mask: Tensor | None = None, training: bool = False) -> list[Tensor]:
        if pieces.shape[1] is not None:
            self.architecture.check_window(pieces.shape[1])
        if attention_mask is None:
            attention_mask = ops.ones_like(pieces, "bool")

        positions = ops.arange(ops.shape(pieces)[1])[None] + self.architecture.first_position  # (1, pieces)
        embedded = self.pieces(pieces)  # (batch, pieces, width)
        if self.architecture.segments:
            embedded = embedded + self.segments(ops.zeros_like(positions))  # a document is one segment, the first
        embedded = embedded + self.positions(positions)

        states = [self.dropout(self.norm(embedded), training=training)]
        blocks: Sequence[Callable[..., Tensor]] = self.blocks
        if self.blocks_are_alike and not training:
            blocks = with_one_program(self.blocks)
        for block in blocks:
            states.append(block(states[-1], attention_mask, training=training))
        return states

    def compute_output_shape(self, pieces_shape: Any) -> list[Shape]:
        return [(*pieces_shape, self.architecture.width)] * (self.architecture.depth + 1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "architecture": asdict(self.architecture)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        config = dict(config)
        architecture = Architecture(**config.pop("architecture"))
        return cls(architecture, **config)

    def get_build_config(self) -> dict[str, Any]:
        """Keras does not save which of the layers inside are frozen, and a saved optimiser fits only the others."""
        return {"frozen": [index for index, layer in enumerate(self._inner_layers()) if not layer.trainable]}

    def build_from_config(self, config: dict[str, Any]) -> None:
        self.build()
        for index, layer in enumerate(self._inner_layers()):
            layer.trainable = index not in config.get("frozen", ())

    def _inner_layers(self) -> list[keras.Layer]:
        """Those with weights, each block before its parts."""
        layers = [self.pieces, self.positions, self.norm]
        if self.architecture.segments:
            layers.append(self.segments)
        for block in self.blocks:
            layers += [block, *block.parts()]
        return layers


class TransformerBlock(keras.layers.Layer):
    """One layer of BERT: self-attention, then a feed-forward network, each added to its input and normalised.

    Args:
        architecture: The sizes of the network.

    Call arguments:
        states: (batch, pieces, width), as is the output.
        attention_mask: (batch, pieces), false at the pieces that none may attend to.
    """

    def __init__(self, architecture: Architecture, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.architecture = architecture
        width = architecture.width
        epsilon = architecture.epsilon
        policy = self.dtype_policy
        self.query = keras.layers.Dense(width, dtype=policy, name="query")
        self.key = keras.layers.Dense(width, dtype=policy, name="key")
        self.value = keras.layers.Dense(width, dtype=policy, name="value")
        self.attention_dropout = keras.layers.Dropout(architecture.attention_dropout, dtype=policy)
        self.attention_output = keras.layers.Dense(width, dtype=policy, name="attention_output")
        self.attention_norm = keras.layers.LayerNormalization(epsilon=epsilon, dtype=policy, name="attention_norm")
        self.inner = keras.layers.Dense(architecture.inner_width, dtype=policy, name="inner")
        self.outer = keras.layers.Dense(width, dtype=policy, name="outer")
        self.outer_norm = keras.layers.LayerNormalization(epsilon=epsilon, dtype=policy, name="outer_norm")
        self.dropout = keras.layers.Dropout(architecture.dropout, dtype=policy)

    def parts(self) -> list[keras.Layer]:
        """The layers with weights, in the order in which they compute."""
        attention = [self.query, self.key, self.value, self.attention_output, self.attention_norm]
        return [*attention, self.inner, self.outer, self.outer_norm]

    def build(self, input_shape: Any) -> None:
        for layer in self.parts():
            if layer is self.outer:
                layer.build((None, self.architecture.inner_width))
            else:
                layer.build((None, self.architecture.width))

    def call(self, states: Tensor, attention_mask: Tensor, training: bool = False) -> Tensor:
        shape = ops.shape(states)
        # As one matrix, each dense layer is a single product.
        rows = ops.reshape(states, (-1, self.architecture.width))  # (batch * pieces, width)

        attended = self.attention_output(self._attend(rows, attention_mask, training))
        if self.architecture.family != "distilbert":
            attended = self.dropout(attended, training=training)
        rows = self.attention_norm(rows + attended)

        # Fused by XLA, the activation and its gradient pass over the rows once instead of a dozen times.
        gelu = traced(_gelu, xla=True, any_shape=True) if training else _gelu
        expanded = gelu(self.inner(rows))  # (batch * pieces, inner_width)
        transformed = self.dropout(self.outer(expanded), training=training)
        rows = self.outer_norm(rows + transformed)
        return ops.reshape(rows, shape)

    def _attend(self, rows: Tensor, attention_mask: Tensor, training: bool) -> Tensor:
        batch, pieces = ops.shape(attention_mask)
        heads = self.architecture.heads
        head_width = self.architecture.width // heads

        def by_head(rows: Tensor) -> Tensor:
            split = ops.reshape(rows, (batch, pieces, heads, head_width))
            return ops.transpose(split, (0, 2, 1, 3))  # (batch, heads, pieces, head_width)

        query = by_head(self.query(rows))
        key = by_head(self.key(rows))
        value = by_head(self.value(rows))
        scores = ops.matmul(query * head_width**-0.5, ops.transpose(key, (0, 1, 3, 2)))
        penalty = (1 - ops.cast(attention_mask, scores.dtype)) * -3e4  # within float16's range
        weights = ops.softmax(scores + penalty[:, None, None, :])  # (batch, heads, pieces, pieces)
        mixed = ops.matmul(self.attention_dropout(weights, training=training), value)
        mixed = ops.transpose(mixed, (0, 2, 1, 3))  # (batch, pieces, heads, head_width)
        return ops.reshape(mixed, (-1, self.architecture.width))

    def compute_output_shape(self, states_shape: Any) -> Shape:
        return states_shape


def _gelu(values: Tensor) -> Tensor:
    return ops.gelu(values, approximate=False)
