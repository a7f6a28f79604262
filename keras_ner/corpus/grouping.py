"""Which documents must stay in one part of a split: those that repeat each other, and those of one file.

A group is given as a number for each document. Groups count from 0, in the order of their first documents.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from keras_ner.corpus.document import Document
from keras_ner.errors import KerasNerError
from keras_ner.phrases import listed

MIN_FILES = 10  # with fewer, whole files cannot give the usual ratios

_RUN = 4  # two texts share a word if they share a run of so many words around it
_MIN_WORDS = 6  # shorter texts resemble each other by chance
_MAX_DIFFERENT_SHARE = 0.2
_BOILERPLATE_TEXTS = 10  # a run that is in more texts than this is a formula, such as a form's heading
_FEW_WORDS, _FEW_WORDS_SHARE = 3, 0.03  # copies of a formula that differ in no more are still near-duplicates
_CANDIDATES = 3  # the texts that each is compared with
_MAX_CHAIN_SHARE = 0.2  # of the documents, in files that are joined only by a text that they share
_FEW_FILES = 3  # a text that is in more is a formula
_MAX_COPIES_SHARE = 0.9  # of the documents, in files that are joined as near-duplicates

# Findall gives an empty string for a number, so all numbers are equal.
_WORD = re.compile(r"\d+\b(?:\W+\d+\b)*|(\w+)")
_MULTIPLIER = 0x5851F42D4C957F2D  # odd and large, so that it mixes the hashes of a run's words

type Pair = tuple[int, int]


class Groups(NamedTuple):
    """The documents that stay together."""

    numbers: np.ndarray  # each document's group
    repeats: np.ndarray  # each document's group by its text alone
    unit: str | None  # "file" or a field's name, if documents were grouped by one
    units: int  # how many files or values


def group(documents: Sequence[Document], group_by: str | None = None) -> Groups:
    """Duplicates and near-duplicates always stay together.

    Args:
        documents: the corpus.
        group_by: what else does: `file`, a field's name, or `none`. By default files, if there are ten or more.
    """
    unit, keys = _unit_keys(documents, group_by)
    repeats = repeat_groups([document.text for document in documents])
    if unit is None:
        return Groups(repeats, repeats, None, 0)
    units = _numbered(keys)
    return Groups(_joined_units(documents, units, repeats), repeats, unit, int(units.max()) + 1)


def repeat_groups(texts: Sequence[str]) -> np.ndarray:
    """Each text's group of duplicates and near-duplicates.

    A text nearly repeats one at least as long if no more than a fifth of its words are not in it. Case, punctuation
    and the values of numbers do not count. Nor does boilerplate, so forms that only share a heading stay apart.
    """
    folded = [unicodedata.normalize("NFC", text).casefold() for text in texts]
    wordings = _numbered("".join(text.split()) for text in folded)
    _, first_copies = np.unique(wordings, return_index=True)
    distinct = [folded[index] for index in first_copies]
    return _connected(len(distinct), _near_duplicates(distinct))[wordings]


def _near_duplicates(texts: Sequence[str]) -> list[Pair]:
    """Enough pairs to connect each group. No step compares all pairs, so the time grows with the number of words."""
    pairs: list[Pair] = []
    words: dict[int, np.ndarray] = {}
    first_with_words: dict[int, int] = {}
    for index, text in enumerate(texts):
        text_words = _WORD.findall(text)
        if len(text_words) - text_words.count("") < _MIN_WORDS:
            continue
        # Copies that differ only in numbers count once, or their number would make them boilerplate.
        first = first_with_words.setdefault(hash(tuple(text_words)), index)
        if first == index:
            words[index] = np.fromiter(map(hash, text_words), np.int64)
        else:
            pairs.append((index, first))
    if len(words) < 2:
        return pairs

    longest_first = sorted(words, key=lambda index: -len(words[index]))
    runs = _Runs([words[index] for index in longest_first])
    is_joined = np.zeros(len(words), bool)
    for candidates in runs.candidates():
        is_near = runs.different_words(candidates) <= runs.allowed_differences
        is_near &= candidates >= 0
        # An excerpt joins one text. Otherwise a quoted sentence would chain all the texts that quote it.
        is_excerpt = runs.lengths < (1 - _MAX_DIFFERENT_SHARE) * runs.lengths[candidates]
        is_near &= ~(is_excerpt & is_joined)
        is_joined |= is_near
        for text_number in np.flatnonzero(is_near):
            pairs.append((longest_first[text_number], longest_first[candidates[text_number]]))
    return pairs


class _Runs:
    """Every run of words in a corpus, in arrays with a place for each.

    The texts stand end to end with padding between, so a run never holds words of two,
    and the run at a place starts with the word at that place.

    Args:
        texts: the hashes of each text's words, the longest text first.
    """

    def __init__(self, texts: Sequence[np.ndarray]) -> None:
        self.lengths = np.array([len(text) for text in texts])
        self._texts = len(texts)
        self._text_at = np.repeat(np.arange(len(texts), dtype=np.int32), self.lengths + _RUN - 1)
        starts = np.cumsum(self.lengths + _RUN - 1) - self.lengths
        words = np.full(len(self._text_at) + _RUN - 1, -1, np.int64)  # no string hashes to -1
        for start, text in zip(starts, texts, strict=True):
            words[start : start + len(text)] = text
        self._is_word = words[: len(self._text_at)] != -1

        hashes = np.zeros(len(self._text_at), np.int64)
        for offset in range(_RUN):
            hashes *= _MULTIPLIER
            hashes += words[offset : offset + len(hashes)]
        self._run_at = np.unique(hashes, return_inverse=True)[1]

        # Each run with each text that has it, as one sorted number.
        holdings = np.sort(self._run_at * self._texts + self._text_at)
        self._holdings = holdings[np.diff(holdings, prepend=-1) > 0]
        texts_per_run = np.bincount(self._holdings // self._texts)
        first_holdings = self._holdings[np.cumsum(texts_per_run) - texts_per_run]
        self._first_text_at = (first_holdings % self._texts)[self._run_at]

        particular_words = self._words_outside(texts_per_run[self._run_at] > _BOILERPLATE_TEXTS)
        few_words = np.maximum(_FEW_WORDS, _FEW_WORDS_SHARE * self.lengths)
        allowed = np.maximum(_MAX_DIFFERENT_SHARE * particular_words, few_words)
        self.allowed_differences = np.minimum(allowed, _MAX_DIFFERENT_SHARE * self.lengths)

    def candidates(self) -> np.ndarray:
        """(candidates, texts): the earlier texts in which most of a text's runs first appear, or -1."""
        is_repeated = self._first_text_at < self._text_at
        could_be_near = self._words_outside(is_repeated) <= self.allowed_differences
        is_vote = is_repeated & could_be_near[self._text_at]
        ballots = self._text_at[is_vote].astype(np.int64) * self._texts + self._first_text_at[is_vote]
        ballots, votes = np.unique(ballots, return_counts=True)
        voters, earlier_texts = np.divmod(ballots, self._texts)

        most_votes_first = np.lexsort((-votes, voters))
        ranks = np.arange(len(voters)) - np.searchsorted(voters, voters)
        is_chosen = ranks < _CANDIDATES
        candidates = np.full((_CANDIDATES, self._texts), -1)
        candidates[ranks[is_chosen], voters[is_chosen]] = earlier_texts[most_votes_first][is_chosen]
        return candidates

    def different_words(self, others: np.ndarray) -> np.ndarray:
        """For each text, how many of its words it does not share with the text that `others` names for it."""
        other_at = others[self._text_at]
        places = np.flatnonzero(other_at >= 0)
        wanted = self._run_at[places] * self._texts + other_at[places]
        nearest = np.searchsorted(self._holdings, wanted).clip(max=len(self._holdings) - 1)
        is_shared = np.zeros(len(other_at), bool)
        is_shared[places] = self._holdings[nearest] == wanted
        return self._words_outside(is_shared)

    def _words_outside(self, is_marked: np.ndarray) -> np.ndarray:
        """For each text, how many of its words are in none of the marked runs."""
        is_inside = is_marked.copy()
        for offset in range(1, _RUN):
            is_inside[offset:] |= is_marked[:-offset]
        return np.bincount(self._text_at[self._is_word & ~is_inside], minlength=self._texts)


def _unit_keys(documents: Sequence[Document], group_by: str | None) -> tuple[str | None, list[Hashable]]:
    """What the documents are grouped by, and each one's value of it. One without a value gets its own place."""
    files = {document.file for document in documents} - {None}
    if group_by is None and len(files) >= MIN_FILES:
        group_by = "file"
    if group_by is None or group_by.casefold() == "none":
        return None, []
    if group_by.casefold() == "file" and files:
        return "file", [document.file or place for place, document in enumerate(documents)]

    values = [_field_value(document, group_by) for document in documents]
    if not any(values):
        names: set[str] = set()
        for document in documents:
            names.update(map(str, document.fields))
        cause = f"no document has a value in that field. The fields are: {listed(sorted(names))}"
        if group_by.casefold() == "file":
            cause = "the corpus is not a folder of files"
        raise KerasNerError(f"Cannot group by {group_by}: {cause}.")
    return group_by, [value or place for place, value in enumerate(values)]


def _field_value(document: Document, field: str) -> str:
    """As text without case or spacing, since `5 DP` and `5dp` are typed for the same thing."""
    for name, value in document.fields.items():
        is_missing = value is None or value != value  # a data frame's empty cell is NaN
        if str(name).strip().casefold() == field.strip().casefold() and not is_missing:
            return "".join(str(value).split()).casefold()
    return ""


def _joined_units(documents: Sequence[Document], units: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    """Each document's group, when files that repeat each other's text are joined. The same holds for a field.

    Formulas, such as the opening of every court decision, can chain all the files. If they do, only those files are
    joined that are near-duplicates as wholes, and then, a few at a time, those that share the most.
    """
    texts_by_unit: dict[int, list[str]] = defaultdict(list)
    for document, unit in zip(documents, units.tolist(), strict=True):
        texts_by_unit[unit].append(document.text)
    if len(texts_by_unit) == len(documents):
        return repeats
    wholes = repeat_groups(["\n".join(texts) for texts in texts_by_unit.values()])[units]
    # Where one template fills all the files, joining them would leave no split.
    if np.bincount(wholes).max() <= _MAX_COPIES_SHARE * len(documents):
        units = wholes

    holders: dict[int, dict[int, int]] = defaultdict(dict)  # of each text, the units that have it, and its length there
    for document, unit, repeat in zip(documents, units.tolist(), repeats.tolist(), strict=True):
        holders[repeat][unit] = len(document.text)
    pairs: list[Pair] = []
    shared_characters: Counter[Pair] = Counter()
    for lengths in holders.values():
        pairs += pairwise(lengths)
        if len(lengths) <= _FEW_FILES:
            for pair in combinations(sorted(lengths), 2):
                shared_characters[pair] += min(lengths.values())

    sizes = np.bincount(units)
    largest = int(sizes.max())
    longest_chain = _MAX_CHAIN_SHARE * len(documents)
    numbers = _connected(len(sizes), pairs)[units]
    if np.bincount(numbers).max() <= max(longest_chain, largest):
        return numbers
    closest_first = [pair for pair, _ in shared_characters.most_common()]
    return _connected(len(sizes), closest_first, sizes, min(longest_chain, _FEW_FILES * largest))[units]


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    """Equal keys get the same number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def _connected(count: int, pairs: Iterable[Pair], sizes: np.ndarray | None = None, largest: float = inf) -> np.ndarray:
    """The group of each of `count` things, when each pair is in one group (union-find).

    A pair is passed over if the `sizes` of its group would add up to more than `largest`.
    """
    parents = list(range(count))
    totals = [1] * count if sizes is None else sizes.tolist()

    def root(item: int) -> int:
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    for one, other in pairs:
        one, other = root(one), root(other)
        if one != other and totals[one] + totals[other] <= largest:
            parents[one] = other
            totals[other] += totals[one]
    return _numbered(map(root, range(count)))
