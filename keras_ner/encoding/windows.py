"""A long sequence to overlapping windows, and back (Silva, sections 5.3.3 and 5.3.5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def centrality(position: int, length: int) -> float:
    """How much context a piece has in its window (Silva, equation 5.1)."""
    return min(position, length - 1 - position) + 0.01 * length


@dataclass(frozen=True, kw_only=True)
class Windowing:
    size: int  # S
    stride: int  # P

    def starts(self, length: int) -> range:
        """Where each window begins. The last is the first one that reaches the end."""
        return range(0, max(length - self.size, 0) + self.stride, self.stride)

    def cut(self, sequence: Sequence[T], padding: T) -> list[list[T]]:
        """The windows of Table 5.9."""
        windows = [list(sequence[start : start + self.size]) for start in self.starts(len(sequence))]
        windows[-1] += [padding] * (self.size - len(windows[-1]))
        return windows

    def join(self, windows: np.ndarray, length: int) -> np.ndarray:
        """Undo `cut`: (windows, size, ...) to (length, ...).

        Each position is taken from the window where it is most central, the earlier one on a tie.
        A window's length is S, padding included, as equation 5.1 has it.
        """
        scores = np.array([centrality(position, self.size) for position in range(self.size)])
        best = np.zeros(length + self.size)
        joined = np.empty((length + self.size, *windows.shape[2:]), windows.dtype)
        for start, window in zip(self.starts(length), windows, strict=True):
            better = np.flatnonzero(scores > best[start : start + self.size])
            best[start + better] = scores[better]
            joined[start + better] = window[better]
        return joined[:length]
