"""Dividing a corpus."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def hold_out(items: Sequence[T], share: float, seed: int) -> tuple[list[T], list[T]]:
    """Shuffle, then set `share` of the items aside: (kept, held out). Silva, section 5.5."""
    shuffled = [items[index] for index in np.random.default_rng(seed).permutation(len(items))]
    kept = max(1, round(len(items) * (1 - share)))
    return shuffled[:kept], shuffled[kept:]
