"""Silva's BiLSTM on frozen BERT vectors and linguistic features (sections 5.2 to 5.5).

Keras is imported inside the functions, so that a script can name this model and print its stored runs without
starting TensorFlow.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from keras_ner.corpus.document import Document
from keras_ner.corpus.split import hold_out
from keras_ner.encoding.frozen_vectors import FrozenVectors, pool, read_window
from keras_ner.encoding.pieces import Pieces
from keras_ner.models.inputs import FEATURES, ID, REAL, PieceReader, Window, Windowed, stacked, windows_of
from keras_ner.models.model_folder import Manifest, head_weights, load_variables, save_variables
from keras_ner.models.tagger import WindowTagger
from keras_ner.models.training import Job
from keras_ner.settings import BiLSTMConfig

if TYPE_CHECKING:
    import keras

# BERTimbau's last four layers concatenated, 512 units each way, dropout 0.5, Adam, batches of 32, 50 epochs.
THESIS = BiLSTMConfig()


def build_model(
    config: BiLSTMConfig, width: int, tags: int, vocabulary_sizes: Sequence[int] = (), lists: int = 0
) -> "keras.Model":
    """Silva's Figure 5.2: frozen BERT vectors and features, a BiLSTM, dropout, and a score for each tag.

    Args:
        config: the sizes of the window and of the layers.
        width: that of a piece's frozen vector.
        tags: how many there are.
        vocabulary_sizes: how many values each feature with an embedding has.
        lists: how many word lists the lexical feature has.
    """
    import keras

    from keras_ner.layers import CRF, BiLSTM, FeatureEmbedding

    vectors = keras.Input((config.window, width), name="vectors")
    inputs = [vectors]
    parts = [vectors]  # the BiLSTM reads their concatenation

    if config.features:
        embedding = FeatureEmbedding(
            vocabulary_sizes=list(vocabulary_sizes), size=config.feature_size, lists=lists, name="feature_embedding"
        )
        features = keras.Input((config.window, embedding.features), dtype="int32", name="features")
        inputs.append(features)
        parts.append(embedding(features))

    mask = None  # the thesis has none: it trains on padding, as the tag PAD (section 5.3.1)
    if not config.spurious_labels:
        mask = keras.Input((config.window,), dtype="bool", name="mask")
        inputs.append(mask)

    bilstm = BiLSTM(config.units, input_dropout=config.input_dropout, name="bilstm")
    states = bilstm(parts, mask=mask)  # (windows, pieces, 2 * units)
    head = keras.layers.Dense(tags, name="head")
    logits = head(keras.layers.Dropout(config.dropout)(states))  # (windows, pieces, tags); the softmax is in the loss
    if config.crf:
        logits = CRF(name="crf")(logits)
    return keras.Model(inputs, logits)


def compile_model(model: "keras.Model", config: BiLSTMConfig) -> None:
    """Give the `model` Adam, with a rate that falls as 1 / (1 + decay * step), and the loss of its `config`."""
    import keras

    from keras_ner.layers.backend import COMPILE_WHOLE_STEPS
    from keras_ner.models.fitting import tag_loss

    rate = keras.optimizers.schedules.InverseTimeDecay(config.learning_rate, 1, config.rate_decay)
    model.compile(
        optimizer=keras.optimizers.Adam(rate, epsilon=1e-7),
        loss=tag_loss(model, crf=config.crf, every_piece=config.spurious_labels),
        metrics=[keras.metrics.SparseCategoricalAccuracy("accuracy")] if config.spurious_labels else None,
        jit_compile=COMPILE_WHOLE_STEPS,
    )


def train(config: BiLSTMConfig, job: Job) -> WindowTagger["VectorReader"]:
    """One run of the model that `config` describes, on the documents of the `job` (section 5.5)."""
    from keras_ner.models import fitting

    reader = VectorReader.for_training(config, job)
    if config.validation_unit == "windows":  # only a variant of Table 5.3 asks for this
        dev = []
        every_window = windows_of(reader.read(job.documents, cached=True))
        train_windows, dev_windows = hold_out(every_window, config.validation_share, job.seed)
    else:
        train_documents, dev_documents = job.split(config.validation_share)
        train_windows = windows_of(reader.read(train_documents, cached=True))
        dev = reader.read(dev_documents, cached=True)
        dev_windows = windows_of(dev)
    reader.free_encoder()  # training reads the vectors from disk

    fitting.start_afresh(job.seed)
    tagger = _untrained(config, reader)
    compile_model(tagger.model, config)

    batches = fitting.WindowBatches(lambda epoch: train_windows, reader, config.batch_size, job)
    validation = fitting.Validation(tagger, dev_windows, dev)
    log = fitting.open_log(tagger, job)
    with fitting.usual_callbacks(batches, validation, log, job) as callbacks:
        tagger.model.fit(
            fitting.for_fit(batches),
            initial_epoch=len(log.history),  # above 0 if the run is resumed
            epochs=log.last_epoch,
            callbacks=callbacks,
            shuffle=False,  # the batches shuffle their own windows
            verbose=0,
        )
    tagger.history = log.history
    return tagger


def save(tagger: WindowTagger["VectorReader"], folder: Path) -> None:
    """Write the `tagger`'s files in `folder`, with a copy of its frozen encoder."""
    from keras_ner.encoders.weights import save_weights

    tagger.reader.save(folder)
    save_weights(tagger.reader.source.load(), folder / "encoder")
    save_variables(head_weights(tagger.model), folder)


def load(config: BiLSTMConfig, folder: Path, manifest: Manifest) -> WindowTagger["VectorReader"]:
    """The model in `folder`, which its `config` and `manifest` describe."""
    tagger = _untrained(config, VectorReader.load(config, folder, manifest))
    load_variables(head_weights(tagger.model), folder)
    return tagger


def _untrained(config: BiLSTMConfig, reader: "VectorReader") -> WindowTagger["VectorReader"]:
    """A tagger with `build_model`'s network, in the sizes that the reader's encoder, tags and features give."""
    from keras_ner.layers.backend import COMPILE_WHOLE_STEPS

    width = reader.source.architecture().width
    if config.pooling.concatenates:
        width *= config.pooling.layers
    model = build_model(config, width, len(reader.tags), reader.features.vocabulary_sizes, reader.features.lists)
    model.jit_compile = COMPILE_WHOLE_STEPS
    return WindowTagger(config, reader, model, config.batch_size)


class VectorReader(PieceReader):
    """Gives the network the frozen encoder's vectors in place of the pieces' numbers (section 5.2.1)."""

    config: BiLSTMConfig

    def read(self, documents: Sequence[Document], *, cached: bool = False) -> list[Windowed]:
        """The windows of the `documents`. If `cached`, their vectors are computed once and kept on disk."""
        windowed = super().read(documents)
        if not cached:
            return windowed
        pieces = []
        for document in windowed:
            ids = document.table[: document.length, ID].tolist()
            pieces.append(Pieces(tuple(ids), tuple(document.word_rows)))
        files = self._frozen.files(pieces)  # one for each document

        with_vectors = []
        for document, file in zip(windowed, files, strict=True):
            windows = [replace(window, cached_at=(file, place)) for place, window in enumerate(document.windows)]
            with_vectors.append(replace(document, windows=windows))
        return with_vectors

    def inputs(self, windows: Sequence[Window]) -> list[np.ndarray]:
        """What the network takes for a batch of `windows`: their vectors, any feature numbers, and any mask."""
        table = stacked(windows)  # (windows, pieces, columns)
        mask = table[..., REAL] > 0
        places = [window.cached_at for window in windows if window.cached_at]
        if places:
            vectors = [read_window(file, place, self.config.pooling) for file, place in places]
        else:
            last_layers = self._frozen.compute(table[..., ID], mask)  # of the encoder, for each window
            vectors = [pool(layers, self.config.pooling) for layers in last_layers]

        inputs = [np.stack(vectors)]  # (windows, pieces, width)
        if self.config.features:
            inputs.append(table[..., FEATURES])
        if not self.config.spurious_labels:
            inputs.append(mask)
        return inputs

    def free_encoder(self) -> None:
        """Give the encoder's memory back. It is loaded again when it is needed."""
        vars(self).pop("_frozen", None)

    @cached_property
    def _frozen(self) -> FrozenVectors:
        return FrozenVectors(self.source, self.windowing, self.tokenizer.pad_id)
