"""Tagging with a network that reads windows: the way from documents to entities (Silva, section 5.3.5)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from keras_ner.corpus.document import Document
from keras_ner.encoding.windows import Windowing
from keras_ner.models.decoding import best_tags, with_entities
from keras_ner.models.inputs import REAL, TagNumbers, Window, Windowed, windows_of
from keras_ner.models.training import Epoch, in_batches
from keras_ner.models.words import passages
from keras_ner.progress import bar
from keras_ner.settings import BiLSTMConfig, FineTuneConfig, WordBiLSTMConfig

_MANY_WINDOWS = 500  # from so many on, as in one long text, tagging shows its own progress


class Reader(Protocol):
    """Turns documents into what one kind of network takes. `inputs.PieceReader` describes the members."""

    tags: TagNumbers
    windowing: Windowing

    @property
    def vocabularies(self) -> Mapping[str, Sequence[str]]: ...

    def read(self, documents: Sequence[Document], *, cached: bool = False) -> list[Windowed]: ...

    def inputs(self, windows: Sequence[Window]) -> list[np.ndarray]: ...


@dataclass
class WindowTagger[R: Reader]:
    """A network with the reader that feeds it. Users hold it inside an `api.tagger.Tagger`."""

    config: BiLSTMConfig | FineTuneConfig | WordBiLSTMConfig
    reader: R
    model: Any  # the `keras.Model`
    batch_size: int  # when predicting
    full_batches: bool = False  # fill the last batch up, where compiling for a new size costs more than computing
    history: list[Epoch] = field(default_factory=list)
    policy: str = "float32"  # the dtype policy that it was trained under

    @property
    def labels(self) -> list[str]:
        """Those that it can give."""
        return self.reader.tags.labels

    @property
    def vocabularies(self) -> Mapping[str, Sequence[str]]:
        """What the numbers of its inputs stand for."""
        return self.reader.vocabularies

    def predict(self, documents: Sequence[Document], *, cached: bool = False) -> list[Document]:
        """The `documents` with the predicted entities in place of their own. `cached` keeps frozen vectors on disk."""
        if not documents:
            return []
        windowed = self.reader.read(documents, cached=cached)  # see `inputs.PieceReader.read`
        return self.decode(windowed, self.scored(windows_of(windowed)))

    def logits(self, windows: Sequence[Window]) -> np.ndarray:
        """The network's scores for the `windows`, (windows, pieces, tags)."""
        logits = np.zeros((len(windows), self.config.window, len(self.reader.tags)), np.float32)
        for index, scores in self.scored(windows):
            logits[index, : len(scores)] = scores
        return logits

    def scored(self, windows: Sequence[Window]) -> Iterator[tuple[int, np.ndarray]]:
        """The index of each of the `windows` with its scores, (pieces, tags). Those of its padding may be missing."""
        # Windows of like length share a batch, which then needs little padding.
        lengths = [window.table[:, REAL].sum() for window in windows]
        longest_first = sorted(range(len(windows)), key=lambda index: -lengths[index])
        batches = in_batches([windows[index] for index in longest_first], self.batch_size)
        with bar("Tagging windows", len(batches), hidden=len(windows) < _MANY_WINDOWS) as progress:
            for indexes, scores in zip(in_batches(longest_first, self.batch_size), self._run(batches), strict=True):
                yield from zip(indexes, scores, strict=False)  # the batch may have been filled up
                progress.advance()

    def decode(self, documents: Sequence[Windowed], scored: Iterable[tuple[int, np.ndarray]]) -> list[Document]:
        """The `documents` with the entities that their windows spell. `scored` is what that method gives for them.

        A word is scored by its first piece, in the window where that piece is most central. A path of tags runs
        through a whole passage, across its windows.
        """
        window_of_word, place_of_word = self._places_of_words(documents)
        word_scores = np.zeros((len(window_of_word), len(self.reader.tags)), np.float32)
        for index, scores in scored:
            first, end = np.searchsorted(window_of_word, [index, index + 1])
            word_scores[first:end] = scores[place_of_word[first:end]]

        # The passages of all documents are decoded together, which is faster than one by one.
        lengths = []
        for windowed in documents:
            lengths += [passage.stop - passage.start for passage in passages(windowed.as_read, self.config)]
        numbers, probabilities = best_tags(word_scores, lengths, self._transitions())

        tagged = []
        first_word = 0
        for windowed in documents:
            words = slice(first_word, first_word + len(windowed.word_rows))
            tags = self.reader.tags.decode(numbers[words])
            tagged.append(with_entities(windowed.document, windowed.as_read, self.config, tags, probabilities[words]))
            first_word = words.stop
        return tagged

    def _run(self, batches: Iterable[Sequence[Window]]) -> Iterator[np.ndarray]:
        """The network's output for each of the `batches`."""
        for batch in batches:
            if self.full_batches:
                batch = [*batch, *[batch[0]] * (self.batch_size - len(batch))]
            yield self.model.predict_on_batch(self.reader.inputs(batch))

    def _places_of_words(self, documents: Sequence[Windowed]) -> tuple[np.ndarray, np.ndarray]:
        """For each word, the index of the window that scores it, and the place of its first piece there."""
        size = self.config.window
        places = []  # counted through all windows
        first_place = 0
        for windowed in documents:
            window_places = first_place + np.arange(len(windowed.windows) * size).reshape(-1, size)
            piece_places = self.reader.windowing.join(window_places, windowed.length)
            places.append(piece_places[list(windowed.word_rows)])
            first_place += window_places.size
        return np.divmod(np.concatenate(places), size)

    def _crf_transitions(self) -> np.ndarray:
        return self.model.get_layer("crf").transitions.numpy()

    def _transitions(self) -> np.ndarray | None:
        """The CRF's scores, and the rules of `legal_tags`, as `best_tags` takes them."""
        if not self.config.crf and not self.config.legal_tags:
            return None
        tags = len(self.reader.tags)
        transitions = np.zeros((tags + 1, tags), np.float32)
        if self.config.crf:
            transitions[:-1] = self._crf_transitions()
        if self.config.legal_tags:
            transitions[~self.reader.tags.legal_transitions()] = -np.inf
        return transitions
