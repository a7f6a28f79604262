"""Dividing a corpus."""

from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from keras_ner.corpus.document import Document
from keras_ner.corpus.statistics import by_wording, label_counts

T = TypeVar("T")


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
