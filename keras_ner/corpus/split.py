"""A corpus in parts: train, dev and test.

`split_corpus` and `split_in_folds` are for a user's corpus, and keep each group of documents in one part.
`split_as_chaves` and `hold_out` are the theses' own methods, which take every document by itself.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from keras_ner.corpus.document import Document
from keras_ner.corpus.grouping import Groups, group
from keras_ner.corpus.statistics import by_wording, label_counts
from keras_ner.corpus.stratification import stratify
from keras_ner.errors import KerasNerError
from keras_ner.phrases import counted
from keras_ner.progress import console

Method = Literal["stratified", "shuffled", "in-order"]

RATIOS = (70, 10, 20)
_TRAIN, _DEV, _TEST = range(3)
_TOLERANCE = 0.03  # a part whose share of the documents is further from its ratio gets a note


class Split(NamedTuple):
    """A corpus in three parts. Each keeps the corpus's order."""

    train: list[Document]
    dev: list[Document]
    test: list[Document]


def split_corpus(
    documents: Sequence[Document],
    ratios: Sequence[float] = RATIOS,
    *,
    method: Method = "stratified",
    seed: int = 0,
    group_by: str | None = None,
) -> Split:
    """The split of `split`, `compare` and `train`. It says on standard error what it kept together.

    Args:
        documents: the corpus.
        ratios: of train, dev and test. A part is empty if its ratio is 0, or if the groups are too few.
        method: `stratified` gives each label's mentions the ratios, and trains on every label.
        seed: another gives another split.
        group_by: as in `grouping.group`.
    """
    groups = group(documents, group_by)
    _say_what_is_grouped(groups)
    counts, sizes = _group_counts(documents, groups)
    places = _place(counts, sizes, ratios, method, np.random.default_rng(seed))
    if method == "stratified":
        _train_on_every_label(places, counts)
    _say_what_falls_short(documents, groups, places[groups.numbers], ratios)
    return _parts(documents, places[groups.numbers])


def split_in_folds(
    documents: Sequence[Document],
    folds: int,
    ratios: Sequence[float] = RATIOS,
    *,
    method: Method = "stratified",
    seed: int = 0,
    group_by: str | None = None,
) -> list[Split]:
    """Splits for cross-validation: every document is in the test part of exactly one.

    Args:
        documents: the corpus.
        folds: how many splits.
        ratios: what a split does not test on goes to train and dev in the first two of these.
        method: as in `split_corpus`, like `seed` and `group_by`.
    """
    if folds < 2:
        raise KerasNerError(f"There must be at least 2 folds, not {folds}.")
    groups = group(documents, group_by)
    _say_what_is_grouped(groups)
    counts, sizes = _group_counts(documents, groups)
    if folds > len(sizes):
        raise KerasNerError(f"The corpus is too small for {folds} folds: it has {counted(len(sizes), 'group')}.")
    random = np.random.default_rng(seed)
    fold_of_group = _place(counts, sizes, [1] * folds, method, random)
    _fill_empty_folds(fold_of_group, sizes, folds)
    _say_what_falls_short(documents, groups, fold_of_group[groups.numbers], [1] * folds)

    splits = []
    for fold in range(folds):
        is_rest = fold_of_group != fold
        rest = _place(counts[is_rest], sizes[is_rest], ratios[:_TEST], method, random)
        if method == "stratified":
            _train_on_every_label(rest, counts[is_rest])
        places = np.full(len(sizes), _TEST)
        places[is_rest] = rest
        splits.append(_parts(documents, places[groups.numbers]))
    return splits


def split_as_chaves(
    documents: Sequence[Document], ratios: Sequence[float], method: Method, seed: int, start: int = 0
) -> Split:
    """Chaves's split (sections 5.2 and 5.5).

    Args:
        documents: the corpus.
        ratios: of train, dev and test.
        method: `stratified` gives each label's mentions the ratios, and the others only the documents.
        seed: another gives another split.
        start: the document at which a split in order begins.
    """
    sizes = np.ones(len(documents), np.int32)
    places = _place(mention_counts(documents), sizes, ratios, method, np.random.default_rng(seed))
    if method == "in-order":
        places = np.roll(places, start)
    return _parts(documents, places)


def hold_out[T](items: Sequence[T], share: float, seed: int) -> tuple[list[T], list[T]]:
    """Silva's split (section 5.5), as (train, dev): shuffle the items with this seed, and set `share` of them aside."""
    order = np.random.default_rng(seed).permutation(len(items))
    shuffled = [items[index] for index in order]
    train_size = max(1, round(len(items) * (1 - share)))
    return shuffled[:train_size], shuffled[train_size:]


def without_duplicates(documents: Sequence[Document]) -> list[Document]:
    """Of each text, the first copy that has entities stays (Chaves, section 5.1)."""
    return [max(copies, key=lambda document: bool(document.entities)) for copies in by_wording(documents)]


def without_rare_labels(documents: Sequence[Document], min_mentions: int) -> list[Document]:
    """All the texts, without the entities of labels that have under `min_mentions` (Chaves, section 5.5)."""
    counts = label_counts(documents)
    result = []
    for document in documents:
        entities = tuple(entity for entity in document.entities if counts[entity.label] >= min_mentions)
        result.append(replace(document, entities=entities))
    return result


def mention_counts(documents: Sequence[Document]) -> np.ndarray:
    """(documents, labels), the most frequent label first."""
    columns = {label: column for column, label in enumerate(label_counts(documents))}
    counts = np.zeros((len(documents), len(columns)), np.int32)
    for row, document in enumerate(documents):
        for entity in document.entities:
            counts[row, columns[entity.label]] += 1
    return counts


def _group_counts(documents: Sequence[Document], groups: Groups) -> tuple[np.ndarray, np.ndarray]:
    """The groups' mentions, as (groups, labels), and their numbers of documents."""
    by_document = mention_counts(documents)
    sizes = np.bincount(groups.numbers)
    counts = np.zeros((len(sizes), by_document.shape[1]), np.int32)
    np.add.at(counts, groups.numbers, by_document)
    return counts, sizes


def _place(
    counts: np.ndarray, sizes: np.ndarray, ratios: Sequence[float], method: Method, random: np.random.Generator
) -> np.ndarray:
    """Each group's part, as a place in `ratios`."""
    used = np.flatnonzero(ratios)
    shares = np.array(ratios)[used] / sum(ratios)
    if method == "stratified":
        return used[stratify(counts[:, counts.any(axis=0)], shares, random, sizes)]
    order = np.arange(len(sizes))
    if method == "shuffled":
        order = np.argsort(random.permutation(len(sizes)))
    # The groups stand in a row, and each goes to the part in which its middle document falls.
    middles = np.empty(len(sizes))
    middles[order] = np.cumsum(sizes[order]) - (sizes[order] + 1) / 2
    borders = np.round(np.cumsum(shares) * sizes.sum())
    return used[np.searchsorted(borders, middles, side="right")]


def _train_on_every_label(places: np.ndarray, counts: np.ndarray) -> None:
    """A model cannot learn a label that is only in dev or test, so a group that has one moves to train."""
    for mentions in counts.T:
        holders = np.flatnonzero(mentions)
        if len(holders) and _TRAIN not in places[holders]:
            places[holders[0]] = _TRAIN


def _fill_empty_folds(fold_of_group: np.ndarray, sizes: np.ndarray, folds: int) -> None:
    """Large groups can leave a fold empty. It takes the smallest group of the fold that has the most groups."""
    for fold in np.setdiff1d(range(folds), fold_of_group):
        spare = np.flatnonzero(fold_of_group == np.bincount(fold_of_group).argmax())
        fold_of_group[spare[sizes[spare].argmin()]] = fold


def _parts(documents: Sequence[Document], places: np.ndarray) -> Split:
    parts = Split([], [], [])
    for document, place in zip(documents, places.tolist(), strict=True):
        parts[place].append(document)
    return parts


def _say_what_is_grouped(groups: Groups) -> None:
    copies = np.bincount(groups.repeats)
    copies = copies[copies > 1]
    if len(copies):
        console.print(
            f"Note: duplicates and near-duplicates: {copies.sum()} documents in {counted(len(copies), 'group')}, "
            f"the largest of {copies.max()}. The split keeps such groups together."
        )
    if groups.unit is not None:
        note = f"Note: documents with the same {groups.unit} stay in one part: {counted(groups.units, 'group')}"
        joined = groups.numbers.max() + 1
        if joined < groups.units:
            note += f", or {joined} after joining those that repeat each other"
        console.print(f"{note}.")


def _say_what_falls_short(
    documents: Sequence[Document], groups: Groups, places: np.ndarray, ratios: Sequence[float]
) -> None:
    """`places` has each document's part."""
    sizes = np.bincount(groups.numbers)
    wanted = len(documents) * np.array(ratios) / sum(ratios)
    actual = np.bincount(places, minlength=len(ratios))
    worst_error = abs(actual - wanted).max()
    is_off = worst_error > max(1, _TOLERANCE * len(documents)) or not actual[wanted > 0].all()
    if is_off and sizes.max() > max(1, wanted[wanted > 0].min()):
        example = documents[int(np.argmax(groups.numbers == sizes.argmax()))]
        shares = " / ".join(f"{size / len(documents):.0%}" for size in actual[wanted > 0])
        console.print(
            f"Note: a group is too large for the ratios, so the parts get {shares} of the documents. "
            f"It holds {sizes.max()} of {len(documents)}, among them document {example.id}."
        )

    place_of_one_copy = np.zeros(groups.repeats.max() + 1, int)
    place_of_one_copy[groups.repeats] = places
    divided = np.unique(groups.repeats[places != place_of_one_copy[groups.repeats]])
    if len(divided):
        console.print(
            f"Note: repeated texts that are in several parts, since joining every {groups.unit} that has them "
            f"would make too large a group: {len(divided)}. `split --group-by none` keeps them together."
        )
