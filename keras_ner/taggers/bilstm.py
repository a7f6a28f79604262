"""Silva's BiLSTM on frozen BERT vectors and linguistic features (Figure 5.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np
from scipy.special import log_softmax

from keras_ner.cache import CacheEntry
from keras_ner.corpus.document import Document
from keras_ner.corpus.split import hold_out
from keras_ner.encoding.frozen_vectors import FrozenVectors, read_window
from keras_ner.encoding.pieces import PAD, Pieces, PieceTokenizer
from keras_ner.encoding.source import resolve_encoder
from keras_ner.encoding.windows import Windowing
from keras_ner.evaluation.scores import count_entities, micro
from keras_ner.features.extractor import FeatureExtractor
from keras_ner.layers.bilstm import BiLSTM
from keras_ner.settings import BiLSTMConfig
from keras_ner.taggers.numbering import FeatureNumbers, TagNumbers
from keras_ner.taggers.training import Epoch, batches, train


def build_model(config: BiLSTMConfig, width: int, classes: int, embedding: keras.Layer | None) -> keras.Model:
    """[vectors, and feature numbers if there is an `embedding`] to a score per class for each piece."""
    inputs = [keras.Input((config.window, width), name="vectors")]
    parts = list(inputs)
    if embedding:
        inputs.append(keras.Input((config.window, embedding.features), dtype="int32", name="features"))
        parts.append(embedding(inputs[-1]))
    # No mask: the thesis trains on padding, as the class PAD (section 5.3.1).
    states = BiLSTM(config.units, input_dropout=config.input_dropout)(parts)
    logits = keras.layers.Dense(classes)(keras.layers.Dropout(config.dropout)(states))

    model = keras.Model(inputs, logits)
    rate = keras.optimizers.schedules.InverseTimeDecay(config.learning_rate, 1, config.rate_decay)
    model.compile(
        optimizer=keras.optimizers.Adam(rate, epsilon=1e-7),
        loss=keras.losses.SparseCategoricalCrossentropy(from_logits=True),  # the softmax is in the loss
        metrics=[keras.metrics.SparseCategoricalAccuracy("accuracy")],
        jit_compile=False,  # XLA over the whole step is slower on a CPU, and rules out cuDNN
    )
    return model


@dataclass(frozen=True)
class _Window:
    vectors: Path  # the document's file
    index: int  # this window's place in it
    features: np.ndarray  # (pieces, features)
    tags: np.ndarray  # (pieces,)


@dataclass(frozen=True)
class _Encoded:
    document: Document
    pieces: Pieces
    windows: list[_Window]


class BiLSTMTagger:
    def __init__(self, config: BiLSTMConfig, extractor: FeatureExtractor) -> None:
        self.config = config
        self._extractor = extractor
        self._source = resolve_encoder(config.encoder, online=True)
        self._tokenizer = PieceTokenizer(self._source.fetch())
        self._windowing = Windowing(size=config.window, stride=config.stride)

    def fit(self, documents: Sequence[Document], *, seed: int, checkpoint: CacheEntry | None = None) -> list[Epoch]:
        """One round (section 5.5): hold a share out for validation, train, and keep the last weights."""
        config = self.config
        self._tags = TagNumbers(documents)
        self._features = FeatureNumbers(self._extractor, documents)
        encoded = self._encode(documents)
        if config.validation_unit == "documents":
            kept, held_out = hold_out(encoded, config.validation_share, seed)
            training, validation = _windows_of(kept), _windows_of(held_out)
        else:
            held_out = []
            training, validation = hold_out(_windows_of(encoded), config.validation_share, seed)

        keras.backend.clear_session()  # frees the graphs of earlier rounds
        keras.utils.set_random_seed(seed)
        width = self._inputs(training[:1])[0].shape[-1]
        embedding = self._features.embedding(config.feature_size) if config.features else None
        self.model = build_model(config, width, len(self._tags), embedding)
        return train(
            self.model,
            windows=training,
            load_batch=lambda batch: (self._inputs(batch), np.stack([window.tags for window in batch])),
            validate=lambda: self._validate(validation, held_out),
            batch_size=config.batch_size,
            epochs=config.epochs,
            seed=seed,
            checkpoint=checkpoint,
        )

    def predict(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with the predicted entities in place of their own."""
        encoded = self._encode(documents)
        return self._decode(encoded, self._logits(_windows_of(encoded))) if encoded else []

    def _encode(self, documents: Sequence[Document]) -> list[_Encoded]:
        all_pieces = [self._tokenizer.split(document.words) for document in documents]
        files = FrozenVectors(self._source, self._windowing, self._tokenizer.pad_id).files(all_pieces)
        encoded = []
        for document, pieces, file in zip(documents, all_pieces, files, strict=True):
            features = self._windowing.cut(self._features.encode(document, pieces), self._features.constant(PAD))
            tags = self._windowing.cut(self._tags.encode(document, pieces), self._tags.values.index(PAD))
            arrays = zip(np.array(features, np.int32), np.array(tags, np.int32), strict=True)
            encoded.append(_Encoded(document, pieces, [_Window(file, i, *pair) for i, pair in enumerate(arrays)]))
        return encoded

    def _inputs(self, batch: Sequence[_Window]) -> list[np.ndarray]:
        vectors = np.stack([read_window(window.vectors, window.index, self.config.pooling) for window in batch])
        return [vectors, np.stack([window.features for window in batch])] if self.config.features else [vectors]

    def _logits(self, windows: Sequence[_Window]) -> np.ndarray:
        """(windows, pieces, classes)"""
        in_batches = batches(windows, self.config.batch_size)
        return np.concatenate([self.model.predict_on_batch(self._inputs(batch)) for batch in in_batches])

    def _decode(self, encoded: Sequence[_Encoded], logits: np.ndarray) -> list[Document]:
        borders = np.cumsum([len(item.windows) for item in encoded])[:-1]
        return [
            self._tags.decode(item.document, item.pieces, self._windowing.join(best, len(item.pieces.ids)))
            for item, best in zip(encoded, np.split(logits.argmax(axis=-1), borders), strict=True)
        ]

    def _validate(self, windows: Sequence[_Window], held_out: Sequence[_Encoded]) -> Epoch:
        """Loss and accuracy per piece, as in Figure 5.3, and F1 where whole documents are held out."""
        if not windows:
            return {}
        logits, tags = self._logits(windows), np.stack([window.tags for window in windows])
        measured = {
            "validation_loss": -np.take_along_axis(log_softmax(logits, axis=-1), tags[..., None], -1).mean(),
            "validation_accuracy": (logits.argmax(axis=-1) == tags).mean(),
        }
        if held_out:
            gold = [item.document for item in held_out]
            measured["validation_f1"] = micro(count_entities(gold, self._decode(held_out, logits))).f1
        return measured


def _windows_of(encoded: Sequence[_Encoded]) -> list[_Window]:
    return [window for item in encoded for window in item.windows]
