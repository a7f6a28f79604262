"""Text to tokens (Silva, section 5.1.2)."""

import re
from collections.abc import Iterable
from itertools import pairwise

# `\w` leaves out combining accents, which belong to the letter before them.
_TOKEN = re.compile(r"\w[\w\u0300-\u036f]*|\S")


def tokenize(text: str, borders: Iterable[int] = ()) -> tuple[tuple[int, int], ...]:
    """The offsets of each run of letters and digits, and of each other non-space character.

    No token crosses one of the `borders`.
    """
    cuts = sorted({0, len(text), *borders})
    return tuple(match.span() for start, end in pairwise(cuts) for match in _TOKEN.finditer(text, start, end))
