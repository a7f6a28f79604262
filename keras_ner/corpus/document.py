"""A text with its tokens and entities."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """A labelled stretch `[start, end)`. In a `Document` it counts code points of the text.

    It compares and unpacks as (start, end, label).
    """

    start: int
    end: int
    label: str
    text: str | None = field(default=None, compare=False)
    score: float | None = field(default=None, compare=False)  # a model's confidence, 0 to 1

    def __iter__(self) -> Iterator[Any]:
        return iter((self.start, self.end, self.label))


@dataclass(frozen=True)
class Document:
    """A text with its tokens and entities. `read` makes them, and a tagger gives them back."""

    id: str
    text: str
    tokens: tuple[tuple[int, int], ...] = field(repr=False)  # start and end of each word in the text
    entities: tuple[Span, ...] = ()  # in order; they may nest or overlap
    pos: tuple[str, ...] | None = field(default=None, repr=False)  # one tag per token, where the corpus has them
    confidence: float | None = field(default=None, compare=False)  # a model's, in its least certain word
    # Where the second and each later sentence starts in the text, if the corpus marks its sentences.
    sentence_starts: tuple[int, ...] = field(default=(), repr=False, compare=False)
    fields: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)  # the user's other columns
    file: str | None = field(default=None, repr=False, compare=False)  # the file of a folder that held it

    @classmethod
    def from_words(cls, id: str, words: Sequence[str], pos: Sequence[str] | None = None) -> Self:
        """A document whose text is the `words`, one space apart, with this `id` and a `pos` tag for each word."""
        tokens = []
        start = 0
        for word in words:
            tokens.append((start, start + len(word)))
            start += len(word) + 1
        return cls(id, " ".join(words), tuple(tokens), pos=None if pos is None else tuple(pos))

    @cached_property
    def words(self) -> list[str]:
        """The tokens with their accents composed, as models expect them."""
        return [unicodedata.normalize("NFC", self.text[start:end]) for start, end in self.tokens]

    def in_case(self, change: Callable[[str], str]) -> Self:
        """The document after a `change` such as `str.upper`. A letter that would become two, as ß does, stays."""
        changed = {ord(letter): change(letter) for letter in set(self.text) if len(change(letter)) == 1}
        entities = tuple(replace(entity, text=None) for entity in self.entities)
        return replace(self, text=self.text.translate(changed), entities=entities)

    def _repr_html_(self) -> str:
        """How a notebook draws it."""
        from keras_ner.corpus.formats.html import highlighted

        return highlighted(self.text, self.entities, {})
