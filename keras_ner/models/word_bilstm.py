"""Chaves's BiLSTM-CRF: word embeddings, a BiLSTM, a dense layer and a CRF, with IOBES tags (sections 4.3.2 and 5.4).

Keras is imported inside the functions, so that an export to ONNX can use the reader without it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from keras_ner.corpus.document import Document
from keras_ner.corpus.statistics import label_counts
from keras_ner.corpus.tags import tags_of
from keras_ner.encoding.whole_words import WordNumbers, content_places, seen_once
from keras_ner.encoding.windows import Windowing
from keras_ner.errors import KerasNerError
from keras_ner.models.inputs import (
    ID,
    IGNORED,
    REAL,
    TagNumbers,
    Window,
    Windowed,
    cut_into_windows,
    stacked,
    windows_of,
)
from keras_ner.models.model_folder import Manifest, head_weights, load_variables, save_variables
from keras_ner.models.tagger import WindowTagger
from keras_ner.models.training import Job
from keras_ner.models.words import as_read
from keras_ner.settings import WordBiLSTMConfig

if TYPE_CHECKING:
    import keras

# The table has a row for each word. Its last column is the number that the word would have if training lacked it.
AS_UNKNOWN = 3


def build_model(config: WordBiLSTMConfig, words: int, tags: int) -> "keras.Model":
    """The network with the sizes of `config`, for so many different `words` and `tags`."""
    import keras

    from keras_ner.layers import CRF, BiLSTM

    numbers = keras.Input((config.window,), dtype="int32", name="numbers")
    mask = keras.Input((config.window,), dtype="bool", name="mask")
    vectors = keras.layers.Embedding(words, config.embedding_size, name="words")(numbers)
    bilstm = BiLSTM(config.units, name="bilstm")
    states = bilstm(keras.layers.Dropout(config.dropout)(vectors), mask=mask)  # (windows, words, 2 * units)
    states = keras.layers.Dropout(config.dropout)(states)
    logits = keras.layers.Dense(tags, name="head")(states)  # (windows, words, tags)
    if config.crf:
        logits = CRF(name="crf")(logits)
    return keras.Model([numbers, mask], logits)


def train(config: WordBiLSTMConfig, job: Job) -> WindowTagger["WordReader"]:
    """One run of the model that `config` describes, on the documents of the `job`."""
    import keras

    from keras_ner.layers.backend import COMPILE_WHOLE_STEPS
    from keras_ner.models import fitting

    train_documents, dev_documents = job.split(config.validation_share)
    words = []
    for document in train_documents:
        words += _as_read(document, config).words
    if not words:
        raise KerasNerError("The training documents hold nothing but stop words and special characters.")
    reader = WordReader(config, label_counts(train_documents), WordNumbers.of(words))
    dev = reader.read(dev_documents)

    tables = stacked(windows_of(reader.read(train_documents)))
    tables = tables[tables[:, 0, REAL] > 0]  # a document without words teaches nothing
    is_rare = np.isin(tables[..., ID], reader.words.numbers(seen_once(words)))

    def train_windows(epoch: int) -> list[Window]:
        """Hiding some rare words teaches the network what to do with unknown ones."""
        hidden = is_rare & (job.random(epoch).random(is_rare.shape) < config.word_dropout)
        changed = tables.copy()
        changed[hidden, ID] = changed[hidden, AS_UNKNOWN]
        return [Window(table) for table in changed]

    fitting.start_afresh(job.seed)
    tagger = _untrained(config, reader)
    tagger.model.compile(
        optimizer=keras.optimizers.Adam(config.learning_rate),
        loss=fitting.tag_loss(tagger.model, crf=config.crf),
        jit_compile=COMPILE_WHOLE_STEPS,
    )

    batches = fitting.WindowBatches(train_windows, reader, config.batch_size, job)
    validation = fitting.Validation(tagger, windows_of(dev), dev)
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


def save(tagger: WindowTagger["WordReader"], folder: Path) -> None:
    """Write the `tagger`'s weights in `folder`. Its words go in the manifest."""
    save_variables(head_weights(tagger.model), folder)


def load(config: WordBiLSTMConfig, folder: Path, manifest: Manifest) -> WindowTagger["WordReader"]:
    """The model in `folder`, which its `config` and `manifest` describe."""
    tagger = _untrained(config, WordReader.load(config, manifest))
    load_variables(head_weights(tagger.model), folder)
    return tagger


def _untrained(config: WordBiLSTMConfig, reader: "WordReader") -> WindowTagger["WordReader"]:
    from keras_ner.layers.backend import COMPILE_WHOLE_STEPS

    model = build_model(config, len(reader.words), len(reader.tags))
    model.jit_compile = COMPILE_WHOLE_STEPS
    return WindowTagger(config, reader, model, config.batch_size, full_batches=True)


class WordReader:
    """Makes windows of whole words, for the model of `config` with these `labels` and known `words`."""

    def __init__(self, config: WordBiLSTMConfig, labels: Iterable[str], words: WordNumbers) -> None:
        self.config = config
        self.words = words
        self.tags = TagNumbers(labels, spurious=False, ends_marked=True)
        self.windowing = Windowing(size=config.window, stride=config.stride)

    @classmethod
    def load(cls, config: WordBiLSTMConfig, manifest: Manifest) -> Self:
        """The reader of the saved model that `config` and `manifest` describe."""
        return cls(config, manifest.labels, WordNumbers(manifest.feature_values["word"]))

    @property
    def vocabularies(self) -> Mapping[str, Sequence[str]]:
        """What the words' numbers stand for."""
        return {"word": self.words.known}

    def read(self, documents: Sequence[Document], *, cached: bool = False) -> list[Windowed]:
        """The windows of the `documents`. This model has nothing to keep, `cached` or not."""
        return [self._read(document) for document in documents]

    def inputs(self, windows: Sequence[Window]) -> list[np.ndarray]:
        """What the network takes for a batch of `windows`: the words' numbers and a mask."""
        table = stacked(windows)
        return [table[..., ID], table[..., REAL] > 0]

    def _read(self, document: Document) -> Windowed:
        read = _as_read(document, self.config)
        tags = self.tags.numbers(tags_of(read, "iobes"))
        is_real = np.ones(len(tags))
        rows = np.column_stack([self.words.numbers(read.words), is_real, tags, self.words.as_unknown(read.words)])
        padding = [0, 0, IGNORED, 0]  # ID, REAL, TAG, AS_UNKNOWN
        table = np.vstack([rows, padding]).astype(np.int32)
        return Windowed(document, read, table, range(len(tags)), cut_into_windows(table, self.windowing))


def _as_read(document: Document, config: WordBiLSTMConfig) -> Document:
    """Without its stop words, an entity is tagged on the words that remain. It takes the others in again afterwards."""
    document = as_read(document, config)
    if not config.content_words_only:
        return document
    tokens = [document.tokens[place] for place in content_places(document.words)]
    return replace(document, tokens=tuple(tokens), pos=None)
