"""Text to tokens (Silva, section 5.1.2)."""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise

from keras_ner.corpus.document import Document, Span

# `\w` leaves out combining accents, which belong to the letter before them.
_TOKEN = re.compile(r"\w[\w\u0300-\u036f]*|\S")


def tokenize(text: str) -> tuple[tuple[int, int], ...]:
    """The offsets of each run of letters and digits, and of each other non-space character."""
    return tuple(match.span() for match in _TOKEN.finditer(text))


def inside_words(document: Document) -> list[Span]:
    """The entities that begin or end within a token."""
    if not document.entities:
        return []
    starts, ends = {start for start, _ in document.tokens}, {end for _, end in document.tokens}
    return [entity for entity in document.entities if entity.start not in starts or entity.end not in ends]


def split_at_entities(document: Document) -> Document:
    """The document with its tokens cut where an entity begins or ends, so that tags can spell it exactly."""
    borders = sorted({border for start, end, _ in inside_words(document) for border in (start, end)})
    if not borders:
        return document
    parts = [
        (index, part)
        for index, (start, end) in enumerate(document.tokens)
        for part in pairwise([start, *borders[bisect_right(borders, start) : bisect_right(borders, end - 1)], end])
        if document.text[slice(*part)].strip()
    ]
    pos = document.pos and tuple(document.pos[index] for index, _ in parts)
    return replace(document, tokens=tuple(part for _, part in parts), pos=pos)
