"""Dividing a corpus."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from keras_ner.corpus.document import Document
from keras_ner.corpus.statistics import by_wording, label_counts
from keras_ner.corpus.stratification import stratify

T = TypeVar("T")
Method = Literal["stratified", "shuffled", "in-order"]


class Parts(NamedTuple):
    train: list[Document]
    dev: list[Document]
    test: list[Document]


def without_duplicates(documents: Sequence[Document]) -> list[Document]:
    """Of each text, the first copy that has entities stays (Chaves, section 5.1)."""
    return [max(group, key=lambda document: bool(document.entities)) for group in by_wording(documents)]


def without_rare_labels(documents: Sequence[Document], min_mentions: int) -> list[Document]:
    """The texts all stay (Chaves, section 5.5)."""
    rare = {label for label, count in label_counts(documents).items() if count < min_mentions}
    return [
        replace(document, entities=tuple(entity for entity in document.entities if entity.label not in rare))
        for document in documents
    ]


def mention_counts(documents: Sequence[Document]) -> np.ndarray:
    """(documents, labels), the most frequent label first."""
    columns = {label: column for column, label in enumerate(label_counts(documents))}
    counts = np.zeros((len(documents), len(columns)), np.int32)
    for row, document in enumerate(documents):
        for entity in document.entities:
            counts[row, columns[entity.label]] += 1
    return counts


def divide(documents: Sequence[Document], ratios: Sequence[float], method: Method, seed: int, start: int = 0) -> Parts:
    """Chaves, sections 5.2 and 5.5. Each part keeps the corpus's order. A split in order begins at `start`."""
    random, used = np.random.default_rng(seed), np.flatnonzero(ratios)
    shares = np.array(ratios)[used] / sum(ratios)
    if method == "stratified":
        places = stratify(mention_counts(documents), shares, random)
    else:
        borders = np.round(np.cumsum(shares) * len(documents))
        places = np.searchsorted(borders, np.arange(len(documents)), side="right")
        places = random.permutation(places) if method == "shuffled" else np.roll(places, start)
    return Parts(*([documents[index] for index in np.flatnonzero(used[places] == part).tolist()] for part in range(3)))


def hold_out(items: Sequence[T], share: float, seed: int) -> tuple[list[T], list[T]]:
    """Shuffle, then set `share` of the items aside: (kept, held out). Silva, section 5.5."""
    shuffled = [items[index] for index in np.random.default_rng(seed).permutation(len(items))]
    kept = max(1, round(len(items) * (1 - share)))
    return shuffled[:kept], shuffled[kept:]


def set_aside(documents: Sequence[Document], share: float, seed: int) -> tuple[list[Document], list[Document]]:
    """`hold_out` for a user's corpus: duplicates stay together, and every label stays among the kept."""
    kept, drawn = hold_out(by_wording(documents), share, seed)
    labels = set(label_counts(chain(*kept)))
    held_out: list[list[Document]] = []
    for group in drawn:
        own = set(label_counts(group))
        (held_out if own <= labels else kept).append(group)
        labels |= own
    return list(chain(*kept)), list(chain(*held_out))
