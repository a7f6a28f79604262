"""Predictions matched with the gold documents that they belong to."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from keras_ner.corpus.document import Document
from keras_ner.corpus.tokens import split_at_entities
from keras_ner.errors import KerasNerError


def aligned(gold: Sequence[Document], predicted: Sequence[Document]) -> list[Document]:
    """The gold documents with the predicted entities.

    Documents match by id, or else in order. Two match if they have the same text, or the same
    words: a file with a word a line keeps no spacing.
    """
    by_id = {document.id: document for document in predicted}
    if len(gold) == len(predicted) and all(document.id in by_id for document in gold):
        reordered = [by_id[document.id] for document in gold]
        if not _first_difference(gold, reordered) or _first_difference(gold, predicted):
            predicted = reordered
    if difference := _first_difference(gold, predicted):
        raise KerasNerError(f"The gold standard and the predictions do not match: {difference}.")
    return [_moved(actual, expected) for expected, actual in zip(gold, predicted, strict=True)]


def _first_difference(gold: Sequence[Document], predicted: Sequence[Document]) -> str | None:
    for number, (expected, actual) in enumerate(zip_longest(gold, predicted), start=1):
        if expected is None or actual is None:
            counts = f"they have {len(gold)} and {len(predicted)} documents"
            return f"{counts}, and document {number} ({(expected or actual).id}) is the first without a partner"
        if expected.text != actual.text and not _with_words_of(actual, expected):
            pairs = enumerate(zip_longest(expected.words, actual.words), start=1)
            position, words = next((position, words) for position, words in pairs if words[0] != words[1])
            ours, theirs = ("missing" if word is None else repr(word[:40]) for word in words)
            return f"in document {number} ({expected.id}), word {position} is {ours} in one and {theirs} in the other"
    return None


def _with_words_of(actual: Document, expected: Document) -> Document | None:
    """The gold document as it is, or as it is written with tags, if that has the predictions' words."""
    return next((each for each in (expected, split_at_entities(expected)) if each.words == actual.words), None)


def _moved(actual: Document, expected: Document) -> Document:
    target = None if actual.text == expected.text else _with_words_of(actual, expected)
    if target is None:
        return replace(expected, entities=actual.entities)
    starts = [start for start, _ in actual.tokens]

    def offset(position: int, character: int) -> int:
        """As far into the word of `character`, or at its end: composing accents may have changed its length."""
        word = max(bisect_right(starts, character) - 1, 0)
        (start, end), (own_start, own_end) = target.tokens[word], actual.tokens[word]
        return end if position >= own_end else start + position - own_start

    moved = (replace(e, start=offset(e.start, e.start), end=offset(e.end, e.end - 1)) for e in actual.entities)
    return replace(expected, entities=tuple(moved))
