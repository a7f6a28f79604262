"""From a document to the windows of numbers that a network takes (Silva, sections 5.3.1 to 5.3.4).

A document becomes a table with a row for each piece of a word, and the table is cut into windows:

    piece   ID     REAL  TAG    FEATURES
    [CLS]   101    1     CLS    CLS ...
    Zul     ...    1     B-PES  NPROP ...
    ##mira  ...    1     X      X ...
    [PAD]   0      0     PAD    PAD ...

Tags and features stand in it as numbers. Nothing here needs Keras.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from keras_ner.corpus.document import Document
from keras_ner.corpus.statistics import label_counts
from keras_ner.corpus.tags import OUTSIDE, legal_transitions, tag_set, tags_of
from keras_ner.encoding.pieces import PAD, SPURIOUS, Pieces
from keras_ner.encoding.source import PREPARED, EncoderSource, resolve_encoder
from keras_ner.encoding.windows import Windowing
from keras_ner.features.extractor import FeatureExtractor
from keras_ner.models.model_folder import Manifest
from keras_ner.models.training import Job
from keras_ner.models.words import as_read
from keras_ner.settings import EncoderConfig

ID, REAL, TAG, FEATURES = 0, 1, 2, slice(3, None)  # the columns of the table
PADDING_ROW = -1  # the last row of a document's table, which fills its windows up
IGNORED = -1  # the tag of a piece that the loss leaves out


@dataclass(frozen=True)
class Window:
    """Some rows of a document's table, filled up with padding."""

    table: np.ndarray  # (pieces, columns)
    cached_at: tuple[Path, int] | None = None  # the document's file of frozen vectors, and this window's place in it


@dataclass(frozen=True)
class Windowed:
    """A document on its way through a network."""

    document: Document  # as it was given
    as_read: Document  # with the words that the model reads
    table: np.ndarray  # (pieces + 1, columns): the last row is the padding
    word_rows: Sequence[int]  # the row of each word's first piece
    windows: Sequence[Window]

    @property
    def length(self) -> int:
        """In pieces, without the padding."""
        return len(self.table) - 1


def cut_into_windows(table: np.ndarray, windowing: Windowing) -> list[Window]:
    """The windows that `windowing` makes of a `table` whose last row is the padding."""
    rows_by_window = windowing.cut(range(len(table) - 1), PADDING_ROW)  # each window's row numbers
    return [Window(table[rows]) for rows in rows_by_window]


def windows_of(documents: Iterable[Windowed]) -> list[Window]:
    """The windows of all `documents`, in order."""
    windows: list[Window] = []
    for document in documents:
        windows += document.windows
    return windows


def stacked(windows: Sequence[Window]) -> np.ndarray:
    """The tables of the `windows` as one array, (windows, pieces, columns)."""
    return np.stack([window.table for window in windows])


def trimmed(tables: np.ndarray) -> np.ndarray:
    """Stacked `tables` without the padding that none needs. XLA compiles each length, so there are few."""
    longest = tables[..., REAL].sum(axis=1).max()
    return tables[:, : 16 * int(np.ceil(longest / 16))]


class Vocabulary:
    """Numbers the `values` in order. Any other value gets the first one's number, 0."""

    def __init__(self, values: Iterable[str]) -> None:
        self.values = list(values)
        self._numbers = {value: number for number, value in enumerate(self.values)}

    def __len__(self) -> int:
        return len(self.values)

    def numbers(self, values: Iterable[str]) -> list[int]:
        """The number of each of the `values`."""
        return [self._numbers.get(value, 0) for value in values]


class TagNumbers(Vocabulary):
    """O, then the tags of each label (Silva, section 5.3.4).

    Args:
        labels: such as PES and LOC.
        spurious: whether X, CLS, SEP and PAD are tags too. If not, the loss leaves their pieces out.
        ends_marked: IOBES tags in place of BIO.
    """

    def __init__(self, labels: Iterable[str], *, spurious: bool, ends_marked: bool = False) -> None:
        self.labels = sorted(set(labels))
        self._ends_marked = ends_marked
        tags = tag_set(self.labels, "BIES" if ends_marked else "BI")
        if spurious:
            tags += SPURIOUS
        super().__init__(tags)
        if not spurious:
            self._numbers |= dict.fromkeys(SPURIOUS, IGNORED)

    def encode(self, document: Document, pieces: Pieces) -> list[int]:
        """A tag's number for each of the `document`'s `pieces`."""
        return self.numbers(pieces.align(tags_of(document)))

    def decode(self, numbers: Iterable[int]) -> list[str]:
        """The tags that the `numbers` stand for. A spurious one counts as O (section 5.3.5)."""
        tags = [self.values[number] for number in numbers]
        return [OUTSIDE if tag in SPURIOUS else tag for tag in tags]

    def legal_transitions(self) -> np.ndarray:
        """Booleans, (tags + 1, tags). Row i says what may follow tag i, and the last row what may come first."""
        return np.array(legal_transitions(self.values, ends_marked=self._ends_marked))


class FeatureNumbers:
    """A number per piece for each linguistic feature. Number 0 is an unseen value, or no word list.

    Args:
        extractor: gives each word's features.
        values: by feature, its values in the order of their numbers.
    """

    def __init__(self, extractor: FeatureExtractor, values: Mapping[str, Sequence[str]]) -> None:
        self.extractor = extractor
        self.values = values
        self._vocabularies = {feature: Vocabulary(values[feature]) for feature in values}

    @classmethod
    def seen_in(cls, extractor: FeatureExtractor, documents: Iterable[Document]) -> Self:
        """Number the values that the `extractor` finds in the training `documents`."""
        seen: defaultdict[str, set[str]] = defaultdict(set)
        for document in documents:
            for feature, word_values in extractor.extract(document).items():
                seen[feature].update(word_values)
        # "" takes number 0, and so stands for any value that training lacks.
        values = {feature: ["", *SPURIOUS, *sorted(seen[feature])] for feature in seen}
        if "lexical" in values:
            values["lexical"] = ["", *extractor.word_lists]
        return cls(extractor, values)

    def encode(self, document: Document, pieces: Pieces) -> np.ndarray:
        """The numbers of the `document`'s `pieces`, (pieces, features)."""
        word_values = self.extractor.extract(document)
        numbers = np.zeros((len(pieces.ids), len(self._vocabularies)), np.int32)
        for column, (feature, vocabulary) in enumerate(self._vocabularies.items()):
            numbers[:, column] = vocabulary.numbers(pieces.align(word_values[feature]))
        return numbers

    def padding(self) -> list[int]:
        """The numbers of a piece of padding."""
        return [vocabulary.numbers([PAD])[0] for vocabulary in self._vocabularies.values()]

    @property
    def vocabulary_sizes(self) -> list[int]:
        """Of the features that have a trained embedding, which all but the lexical one do."""
        return [len(values) for feature, values in self.values.items() if feature != "lexical"]

    @property
    def lists(self) -> int:
        """How many word lists the lexical feature has, or 0 without that feature."""
        return len(self.values.get("lexical", [""])) - 1


class PieceReader:
    """Makes the windows of a model that reads an encoder's pieces.

    Args:
        config: gives the windows' size and stride.
        source: the encoder, whose tokenizer cuts words into pieces.
        labels: those that the model can give.
        features: the numbering of the linguistic features.
    """

    def __init__(
        self, config: EncoderConfig, source: EncoderSource, labels: Iterable[str], features: FeatureNumbers
    ) -> None:
        self.config = config
        self.source = source
        self.tokenizer = source.tokenizer()
        self.tags = TagNumbers(labels, spurious=config.spurious_labels)
        self.features = features
        self.windowing = Windowing(size=config.window, stride=config.stride, wrapped=config.wrap_windows)

    @classmethod
    def for_training(cls, config: EncoderConfig, job: Job) -> Self:
        """A reader for the model of `config`, which knows the labels and feature values of the `job`'s documents."""
        assert job.extractor, "a model with an encoder needs a feature extractor, even if it extracts nothing"
        source = resolve_encoder(config.encoder, online=True)
        documents = [as_read(document, config) for document in job.documents]
        features = FeatureNumbers.seen_in(job.extractor, documents)
        return cls(config, source, label_counts(documents), features)

    @classmethod
    def load(cls, config: EncoderConfig, folder: Path, manifest: Manifest) -> Self:
        """The reader of the model in `folder`, which its `config` and `manifest` describe."""
        checksum = manifest.files[manifest.encoder_file]
        is_prepared = f"{PREPARED}/tokenizer.json" in manifest.files
        prepared = folder / PREPARED if is_prepared else None
        source = EncoderSource("folder", checksum, folder / "encoder", manifest.format == 1, prepared)
        extractor = FeatureExtractor.load(folder / "features", config.features, manifest.word_lists)
        features = FeatureNumbers(extractor, manifest.feature_values)
        return cls(config, source, manifest.labels, features)

    def save(self, folder: Path) -> None:
        """Put the encoder's tokenizer and configuration, and what makes the features, in a model's `folder`."""
        self.source.save(self.tokenizer, folder)
        self.features.extractor.save(folder / "features")

    @property
    def vocabularies(self) -> Mapping[str, Sequence[str]]:
        """What the numbers of each feature stand for."""
        return self.features.values

    def read(self, documents: Sequence[Document], *, cached: bool = False) -> list[Windowed]:
        """The windows of the `documents`. `cached` matters only to a reader of frozen vectors."""
        return [self._read(document) for document in documents]

    def inputs(self, windows: Sequence[Window]) -> list[np.ndarray]:
        """What the network takes for a batch of `windows`: piece numbers, a mask, and any feature numbers."""
        table = stacked(windows)  # (windows, pieces, columns)
        if not self.config.spurious_labels:
            table = trimmed(table)
        inputs = [table[..., ID], table[..., REAL] > 0]
        if self.config.features:
            inputs.append(table[..., FEATURES])
        return inputs

    def _read(self, document: Document) -> Windowed:
        read = as_read(document, self.config)
        pieces = self.tokenizer.split(read.words)
        is_real = np.ones(len(pieces.ids))
        tags = self.tags.encode(read, pieces)
        features = self.features.encode(read, pieces)
        rows = np.column_stack([pieces.ids, is_real, tags, features])  # ID, REAL, TAG, FEATURES
        padding = [self.tokenizer.pad_id, 0, *self.tags.numbers([PAD]), *self.features.padding()]
        table = np.vstack([rows, padding]).astype(np.int32)
        return Windowed(document, read, table, pieces.first, cut_into_windows(table, self.windowing))
