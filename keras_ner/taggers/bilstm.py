"""Silva's BiLSTM on frozen BERT vectors and linguistic features (Figure 5.2)."""

from collections.abc import Sequence
from dataclasses import replace

import keras
import numpy as np

from keras_ner.cache import CacheEntry
from keras_ner.corpus.document import Document
from keras_ner.corpus.split import hold_out
from keras_ner.encoding.frozen_vectors import FrozenVectors, read_window
from keras_ner.layers.bilstm import BiLSTM
from keras_ner.settings import BiLSTMConfig
from keras_ner.taggers.piece_tagger import PieceTagger, tag_scores
from keras_ner.taggers.training import Epoch, train
from keras_ner.taggers.windowed import FEATURES, REAL, TAG, Window, Windowed, stacked, windows_of


def build_model(config: BiLSTMConfig, width: int, classes: int, embedding: keras.Layer | None) -> keras.Model:
    """[vectors, feature numbers if there is an `embedding`, a mask unless PAD is a class] to a score per class."""
    inputs = [keras.Input((config.window, width), name="vectors")]
    parts, mask = list(inputs), None
    if embedding:
        inputs.append(keras.Input((config.window, embedding.features), dtype="int32", name="features"))
        parts.append(embedding(inputs[-1]))
    # The thesis has no mask: it trains on padding, as the class PAD (section 5.3.1).
    if not config.spurious_labels:
        inputs.append(mask := keras.Input((config.window,), dtype="bool", name="mask"))
    states = BiLSTM(config.units, input_dropout=config.input_dropout)(parts, mask=mask)
    dense = keras.layers.Dense(classes)
    logits, loss = tag_scores(config, keras.layers.Dropout(config.dropout)(states), dense)

    model = keras.Model(inputs, logits)
    rate = keras.optimizers.schedules.InverseTimeDecay(config.learning_rate, 1, config.rate_decay)
    model.compile(
        optimizer=keras.optimizers.Adam(rate, epsilon=1e-7),
        loss=loss,
        metrics=[keras.metrics.SparseCategoricalAccuracy("accuracy")] if config.spurious_labels else None,
        jit_compile=False,  # XLA over the whole step is slower on a CPU, and rules out cuDNN
    )
    return model


class BiLSTMTagger(PieceTagger[BiLSTMConfig]):
    def _fit(self, encoded: list[Windowed], seed: int, checkpoint: CacheEntry | None) -> list[Epoch]:
        config = self.config
        if config.validation_unit == "documents":
            kept, held_out = hold_out(encoded, config.validation_share, seed)
            training, validation = windows_of(kept), windows_of(held_out)
        else:
            held_out = []
            training, validation = hold_out(windows_of(encoded), config.validation_share, seed)

        width = self._inputs(training[:1])[0].shape[-1]
        self.model = build_model(config, width, len(self._maker.tags), self._embedding())
        return train(
            self.model,
            windows=lambda epoch: training,
            step=lambda batch: self.model.train_on_batch(
                self._inputs(batch), stacked(batch)[..., TAG], return_dict=True
            ),
            validate=lambda: self._validate(validation, held_out),
            batch_size=config.batch_size,
            epochs=config.epochs,
            seed=seed,
            checkpoint=checkpoint,
        )

    def _encode(self, documents: Sequence[Document]) -> list[Windowed]:
        encoded = super()._encode(documents)
        vectors = FrozenVectors(self._source, self._maker.windowing, self._tokenizer.pad_id)
        return [
            replace(item, windows=[Window(window.table, (file, at)) for at, window in enumerate(item.windows)])
            for item, file in zip(encoded, vectors.files([item.pieces for item in encoded]), strict=True)
        ]

    def _inputs(self, batch: Sequence[Window]) -> list[np.ndarray]:
        table = stacked(batch)
        vectors = np.stack([read_window(*window.vectors, self.config.pooling) for window in batch if window.vectors])
        features = [table[..., FEATURES]] if self.config.features else []
        return [vectors, *features, *([] if self.config.spurious_labels else [table[..., REAL] > 0])]
