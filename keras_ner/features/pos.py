"""Part-of-speech tags (Silva, section 5.2.2).

The thesis uses nlpnet, which no longer compiles. This tagger is a CRF trained on the same corpus.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from keras_ner.cache import CacheEntry, fingerprint
from keras_ner.corpus.catalogue import MACMORPHO
from keras_ner.corpus.document import Document
from keras_ner.corpus.macmorpho import read_macmorpho
from keras_ner.errors import KerasNerError
from keras_ner.features.crfsuite import Attributes, Example, cached_model, open_tagger
from keras_ner.features.orthography import word_shape, word_type

_PARAMETERS = {"c1": 0.05, "c2": 0.05, "max_iterations": 80}
_ATTRIBUTES_VERSION = 1  # raise it when `_attributes` changes: cached models and runs depend on it


@dataclass(frozen=True)
class PosTagger:
    sentences: int | None = None  # train on the first ones only
    # A document's own POS tags. A model that learned one tag set must not be given another.
    column: Literal["if given", "needed", "ignored"] = "if given"
    saved: Path | None = None  # a saved model's copy, in place of the cache's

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
        return CacheEntry("pos", fingerprint(self.identity), ".crfsuite")

    def tag_document(self, document: Document) -> list[str]:
        """The document's own POS tags where it has them, and otherwise this tagger's."""
        if document.pos is not None and self.column != "ignored":
            return list(document.pos)
        if self.column == "needed" and document.tokens:
            raise KerasNerError(
                f"This model learned from its corpus's POS column, and document {document.id} has none."
            )
        return [tag for sentence in _sentences(document.words) if sentence for tag in self.tag_sentence(sentence)]

    def tag_sentence(self, words: Sequence[str]) -> list[str]:
        return self._model.tag(_attributes(words))

    @cached_property
    def file(self) -> Path:
        return self.saved or cached_model(self.cache_entry, self._examples, _PARAMETERS, "Training the POS tagger")

    @cached_property
    def _model(self) -> Any:
        return open_tagger(self.file)

    def _examples(self) -> Iterator[Example]:
        for sentence in read_macmorpho(MACMORPHO.fetch(), "train")[: self.sentences]:
            yield _attributes(sentence.words), list(sentence.pos or ())


def _sentences(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """Mac-Morpho comes in sentences and HAREM does not: cut after `.`, `!` or `?` before a capital."""
    start = 0
    for position in range(1, len(words)):
        before = words[position - 2] if position > 1 else ""
        abbreviation = len(before) <= 3 and before[:1].isupper()  # "J. Silva", "Sra. Silva"
        if words[position - 1] in (".", "!", "?") and words[position][:1].isupper() and not abbreviation:
            yield words[start:position]
            start = position
    yield words[start:]


def _attributes(words: Sequence[str]) -> list[Attributes]:
    lowered = ["<s>", "<s>", *(re.sub(r"\d", "0", word.lower()) for word in words), "</s>", "</s>"]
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
