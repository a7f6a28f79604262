"""A long sequence to overlapping windows, and back (Silva, sections 5.3.3 and 5.3.5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np


def centrality(position: int, length: int) -> float:
    """How much context the piece at `position` has in a window of `length` (Silva, equation 5.1)."""
    return min(position, length - 1 - position) + 0.01 * length


@dataclass(frozen=True, kw_only=True)
class Windowing:
    """Cuts a document's `[CLS] pieces [SEP]`. If `wrapped`, every window gets those two ends around its pieces."""

    size: int  # the thesis's S
    stride: int  # its P
    wrapped: bool = False

    @property
    def _ends(self) -> int:
        return 2 if self.wrapped else 0

    def starts(self, length: int) -> range:
        """Where each window of a sequence of `length` begins. The last is the first one that reaches the end."""
        return range(0, max(length - self.size, 0) + self.stride, self.stride)

    def cut[T](self, sequence: Sequence[T], padding: T) -> list[list[T]]:
        """The windows of Table 5.9. The last is filled up with `padding`."""
        room = self.size - self._ends
        return [self._window(sequence, start, start + room, padding) for start in self.starts(len(sequence))]

    def cut_at_random[T](self, sequence: Sequence[T], padding: T, random: np.random.Generator) -> list[list[T]]:
        """Windows that do not overlap. Their number depends on the length alone.

        The first and the last share the spare room, so the borders move from draw to draw. What does
        not fit in one window gets an eighth of a window to spare, at least.

        Args:
            sequence: A value for each of a document's pieces.
            padding: Fills a window up.
            random: Draws the first border.
        """
        room = self.size - self._ends
        length = len(sequence) - self._ends
        if length <= room:
            return [self._window(sequence, 0, length, padding)]
        count = ceil((length + room // 8) / room)
        spare = count * room - length
        # Neither the first window nor the last may be left empty.
        least_in_first = max(spare - room + 1, 0)
        most_in_first = min(spare, room - 1)
        first_border = room - int(random.integers(least_in_first, most_in_first + 1))
        borders = [0, *range(first_border, first_border + (count - 1) * room, room), length]
        return [self._window(sequence, start, end, padding) for start, end in pairwise(borders)]

    def join(self, windows: np.ndarray, length: int) -> np.ndarray:
        """Undo `cut`: (windows, size, ...) to (length, ...).

        Each position is taken from the window where it is most central, the earlier one on a tie.
        A window's length is S, padding included, as equation 5.1 has it. So the [CLS] and [SEP] that
        wrap a window lose to the pieces at those places in its neighbours.
        """
        scores = np.array([centrality(position, self.size) for position in range(self.size)])
        best = np.zeros(length + self.size)
        joined = np.empty((length + self.size, *windows.shape[2:]), windows.dtype)
        for start, window in zip(self.starts(length), windows, strict=True):
            better = np.flatnonzero(scores > best[start : start + self.size])
            best[start + better] = scores[better]
            joined[start + better] = window[better]
        return joined[:length]

    def _window[T](self, sequence: Sequence[T], start: int, end: int, padding: T) -> list[T]:
        if self.wrapped:
            end = min(end, len(sequence) - 2)
            window = [sequence[0], *sequence[start + 1 : end + 1], sequence[-1]]
        else:
            window = list(sequence[start:end])
        return window + [padding] * (self.size - len(window))
