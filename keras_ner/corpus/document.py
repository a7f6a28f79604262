"""A text with its tokens and entities."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self


class Span(NamedTuple):
    """A labelled stretch `[start, end)`. In a `Document` it counts code points of the text."""

    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    tokens: tuple[tuple[int, int], ...]  # start and end of each word in the text
    entities: tuple[Span, ...] = ()
    pos: tuple[str, ...] | None = None  # one tag per token, where the corpus has them

    @classmethod
    def from_words(cls, id: str, words: Sequence[str], pos: Sequence[str] | None = None) -> Self:
        """A document whose text is the words, one space apart."""
        tokens, start = [], 0
        for word in words:
            tokens.append((start, start + len(word)))
            start += len(word) + 1
        return cls(id, " ".join(words), tuple(tokens), pos=None if pos is None else tuple(pos))

    @cached_property
    def words(self) -> list[str]:
        """The tokens with their accents composed, as models expect them."""
        return [unicodedata.normalize("NFC", self.text[start:end]) for start, end in self.tokens]
