"""Part-of-speech tags (Silva, section 5.2.2), and the training of a CRFsuite model, which the spotter shares.

The thesis uses nlpnet, which no longer compiles. This tagger is a CRF trained on the same corpus.
"""

import re
import tarfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pycrfsuite

from keras_ner.cache import CacheEntry, fingerprint
from keras_ner.corpus.catalogue import MACMORPHO
from keras_ner.corpus.document import Document
from keras_ner.errors import KerasNerError
from keras_ner.features.orthography import word_shape, word_type
from keras_ner.progress import Bar, bar

type Attributes = list[str] | dict[str, str | bool]  # of one word
type Example = tuple[list[Attributes], list[str]]  # a sequence of words, and their tags

_PARAMETERS = {"c1": 0.05, "c2": 0.05, "max_iterations": 80}
_ATTRIBUTES_VERSION = 1  # raise it when `_attributes` changes: cached models and runs depend on it


@dataclass(frozen=True)
class PosTagger:
    """A CRF that is trained on Mac-Morpho at first use, and kept in the cache.

    Args:
        sentences: Train on so many of the first sentences. By default, on all.
        column: What to do with POS tags that a document brings. A model that learned one tag set
            must not be given another.
        saved: A saved model's copy of the CRF, in place of the cache's.
    """

    sentences: int | None = None
    column: Literal["if given", "needed", "ignored"] = "if given"
    saved: Path | None = None

    @property
    def identity(self) -> dict[str, Any]:
        """All that decides the tags."""
        return {
            "corpus": MACMORPHO.sha256,
            "sentences": self.sentences,
            "attributes": _ATTRIBUTES_VERSION,
            **_PARAMETERS,
        }

    @property
    def cache_entry(self) -> CacheEntry:
        """Where the trained CRF is kept."""
        return CacheEntry("pos", fingerprint(self.identity), ".crfsuite")

    def tag_document(self, document: Document) -> list[str]:
        """The POS tags that `document` brings, and otherwise this tagger's."""
        if document.pos is not None and self.column != "ignored":
            return list(document.pos)
        if self.column == "needed" and document.tokens:
            raise KerasNerError(
                f"This model learned from its corpus's POS column, and document {document.id} has none."
            )
        tags = []
        for sentence in _sentences(document.words):
            tags += self.tag_sentence(sentence)
        return tags

    def tag_sentence(self, words: Sequence[str]) -> list[str]:
        """A POS tag for each of a sentence's `words`."""
        return self._model.tag(_attributes(words))

    @cached_property
    def file(self) -> Path:
        """The CRF's file, trained first if need be."""
        return self.saved or cached_model(self.cache_entry, self._examples, _PARAMETERS, "Training the POS tagger")

    @cached_property
    def _model(self) -> Any:
        return open_tagger(self.file)

    def _examples(self) -> Iterator[Example]:
        for sentence in read_macmorpho(MACMORPHO.fetch(), "train")[: self.sentences]:
            yield _attributes(sentence.words), list(sentence.pos or ())


def read_macmorpho(archive: Path, part: Literal["train", "dev", "test"]) -> list[Document]:
    """A document for each sentence in this `part` of the `archive`, with its POS tags."""
    with tarfile.open(archive) as files:
        file = files.extractfile(f"macmorpho-{part}.txt")
        assert file is not None
        lines = file.read().decode("utf-8").splitlines()  # a sentence a line, each word as word_TAG
    sentences = []
    for number, line in enumerate(filter(str.strip, lines), start=1):
        words, tags = zip(*(token.rsplit("_", 1) for token in line.split()), strict=True)
        sentences.append(Document.from_words(f"{part}-{number}", words, tags))
    return sentences


def _sentences(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """Mac-Morpho comes in sentences and HAREM does not: cut after `.`, `!` or `?` before a capital."""
    start = 0
    for position in range(1, len(words)):
        before = words[position - 2] if position > 1 else ""
        is_abbreviation = len(before) <= 3 and before[:1].isupper()  # "J. Silva", "Sra. Silva"
        follows_a_stop = words[position - 1] in (".", "!", "?")
        if follows_a_stop and words[position][:1].isupper() and not is_abbreviation:
            yield words[start:position]
            start = position
    if words:
        yield words[start:]


def _attributes(words: Sequence[str]) -> list[Attributes]:
    """What the CRF sees of each word: its spelling, its affixes, and two neighbours on each side."""
    lowered = [re.sub(r"\d", "0", word.lower()) for word in words]
    lowered = ["<s>", "<s>", *lowered, "</s>", "</s>"]
    shapes = ["<s>", *map(word_shape, words), "</s>"]
    attributes: list[Attributes] = []
    for position, word in enumerate(words):
        far_left, left, this, right, far_right = lowered[position : position + 5]
        attributes.append(
            [
                f"word={this}",
                f"cased={shapes[position + 1]} {this}",
                f"type={word_type(word)}",
                f"shapes={' '.join(shapes[position : position + 3])}",
                f"hyphen={'-' in word}",
                *(f"suffix{length}={this[-length:]}" for length in range(1, 6)),
                *(f"prefix{length}={this[:length]}" for length in (2, 4)),
                f"-2={far_left}",
                f"-1={left}",
                f"+1={right}",
                f"+2={far_right}",
                f"-1 suffix={left[-3:]}",
                f"+1 suffix={right[-3:]}",
                f"+1 ending={right[-1:]} {this}",
                f"-1 pair={left} {this}",
                f"+1 pair={this} {right}",
            ]
        )
    return attributes


class _Trainer(pycrfsuite.Trainer):
    """Shows CRFsuite's log as a progress bar."""

    bar: Bar

    def message(self, message: str) -> None:
        if self.logparser.feed(message) == "iteration":
            self.bar.advance()


def cached_model(
    entry: CacheEntry, examples: Callable[[], Iterable[Example]], parameters: Mapping[str, float], description: str
) -> Path:
    """A CRFsuite model's file. L-BFGS draws no random numbers, so a rebuilt model equals the first one.

    Args:
        entry: Where the cache keeps it.
        examples: Gives the training data, if the model is not there.
        parameters: CRFsuite's, with `max_iterations` among them.
        description: The text beside the progress bar.
    """

    def train(path: Path) -> None:
        trainer = _Trainer("lbfgs", dict(parameters))
        with bar(description, int(parameters["max_iterations"])) as trainer.bar:
            for attributes, tags in examples():
                trainer.append(attributes, tags)
            trainer.train(str(path))

    return entry.find_or_build(train)


def open_tagger(model: Path) -> pycrfsuite.Tagger:
    """The CRF in the file `model`, ready to tag."""
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))
    return tagger
