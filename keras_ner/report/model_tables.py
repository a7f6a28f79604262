"""The tables of `keras-ner compare`: several models with several seeds, on one split or on folds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from itertools import combinations
from math import comb
from statistics import fmean
from typing import NamedTuple

import numpy as np

from keras_ner.corpus.document import Document
from keras_ner.evaluation.measures import drawn_together
from keras_ner.evaluation.resampling import Interval
from keras_ner.evaluation.scores import Counts, balanced_accuracy, macro, micro, weighted
from keras_ner.evaluation.significance import (
    ALPHA,
    FEWEST_DOCUMENTS,
    corrected_t_test,
    holm,
    interval_of_one_model,
    seeds_needed,
)
from keras_ner.experiments.store import DocumentCounts
from keras_ner.experiments.study import Cell
from keras_ner.report.comparison import difference, interval_note
from keras_ner.report.figures import f1_boxplots
from keras_ner.report.parts import Entry, Report, Table, mean_entry, mean_text, number

_MEAN_COLUMNS = ("Precision", "Recall", "F1", "Macro F1", "Weighted F1", "Balanced accuracy")


class _Test(NamedTuple):
    """Of one model's F1 minus another's, in points."""

    difference: float
    interval: Interval
    p: float
    first_is_ahead: bool
    covers_documents: bool = True  # whether the interval does


def comparison_report(cells: Sequence[Cell], test: Sequence[Document] = ()) -> Report:
    """The report on one split. There is one of the `cells` for each model, and all share the `test` documents."""
    if test:
        cells = [_counted_by(drawn_together(test), cell) for cell in cells]
    intervals = {}
    for cell in cells:
        counts = cell.counts_by_document()
        interval = interval_of_one_model(counts) if counts and len(counts) > 1 else None
        if interval:
            intervals[cell.model] = interval
    means_note = (
        "F1's interval covers the choice of seeds and of test documents. "
        f"It needs two seeds and {FEWEST_DOCUMENTS} documents, or more if they differ in size."
    )
    means = _means(cells, intervals, means_note)

    gaps = {}
    tests = {}
    for first, second in combinations(cells, 2):
        gap = gaps[f"{first.model} vs {second.model}"] = difference(first, second)
        if gap:
            is_ahead = gap.test.effect_size > 0
            tests[first.model, second.model] = _Test(
                gap.test.difference, (gap.low, gap.high), gap.test.p_two_sided, is_ahead, gap.covers_documents
            )
    note = (
        f"Two-sided Mann-Whitney tests on micro F1, judged at {ALPHA} after Holm's correction. They cover the choice "
        f"of seed, and not that of the test set. {interval_note(gaps)}"
    )
    warning = too_few_seeds(len(cells), min(len(cell.records) for cell in cells))
    differences = _differences(cells, tests, note, warning, {})
    return Report(means, _by_label(cells), differences, f1_boxplots(cells, "Micro F1 over seeds", test_set="Test set"))


def folds_report(cells: Sequence[Cell], folds: int, test_to_train: float) -> Report:
    """The report on a cross-validation.

    Args:
        cells: one for each model. Its records are all the folds with one seed, then all with the next.
        folds: how many.
        test_to_train: the size of a fold's test set over that of its training set.
    """
    by_fold = {cell.model: np.reshape(cell.values(), (-1, folds)).mean(axis=0) for cell in cells}
    intervals = {}
    for model, scores in by_fold.items():
        result = corrected_t_test(scores.tolist(), test_to_train)
        if result:
            (low, high), _ = result
            intervals[model] = max(low, 0), min(high, 100)
    tests = {}
    constant_gaps = {}
    for first, second in combinations(by_fold, 2):
        gaps = (by_fold[first] - by_fold[second]).tolist()
        result = corrected_t_test(gaps, test_to_train)
        if result:
            tests[first, second] = _Test(fmean(gaps), *result, fmean(gaps) > 0)
        else:
            constant_gaps[first, second] = fmean(gaps)

    pooled = [_pooled(cell, folds) for cell in cells]
    means_note = (
        "A score counts all the folds' test sets together, except the last. That is the mean of the folds' F1, which "
        "the interval, the tests and the figure are about. The two differ where the folds differ in size."
    )
    tests_note = (
        f"Nadeau and Bengio's corrected t-test on the folds' micro F1, two-sided, judged at {ALPHA} after Holm's "
        "correction. It allows for the training data that the folds share. Every run has a seed of its own, so the "
        "test and its interval cover the choice of seeds and of documents."
    )
    return Report(
        _means(pooled, intervals, means_note, {model: fmean(scores) for model, scores in by_fold.items()}),
        _by_label(pooled),
        _differences(cells, tests, tests_note, None, constant_gaps),
        f1_boxplots(cells, "Micro F1 over folds and seeds", test_set="Test folds"),
    )


def _counted_by(groups: np.ndarray, cell: Cell) -> Cell:
    """The cell with its counts by document added up within these groups, which a bootstrap then draws whole."""
    runs = cell.counts_by_document()
    if runs is None:
        return cell
    records = []
    for record, documents in zip(cell.records, runs, strict=True):
        totals = np.zeros((groups.max() + 1, 3), int)
        np.add.at(totals, groups, [astuple(counts) for counts in documents])
        grouped = DocumentCounts.of([Counts(*row) for row in totals.tolist()])
        records.append(record.model_copy(update={"document_counts": grouped}))
    return replace(cell, records=tuple(records))


def _pooled(cell: Cell, folds: int) -> Cell:
    """The cell with one record for each pass over the folds, which holds their counts added up."""
    records = []
    for start in range(0, len(cell.records), folds):
        totals: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(3, int))
        for record in cell.records[start : start + folds]:
            for label, counts in record.scores.items():
                totals[label] += astuple(counts)
        scores = {label: Counts(*totals[label].tolist()) for label in sorted(totals)}
        records.append(cell.records[start].model_copy(update={"scores": scores}))
    return replace(cell, records=tuple(records))


def too_few_seeds(models: int, seeds: int) -> str | None:
    """A warning, if so many `models` cannot differ significantly with so few `seeds`."""
    tests = comb(models, 2)
    if not tests or seeds >= seeds_needed(tests):
        return None
    needed = f"{models} models need {seeds_needed(tests)} or more"
    return f"Too few seeds: with {seeds}, no difference can be significant. {needed}."


def _means(
    cells: Sequence[Cell], intervals: Mapping[str, Interval], note: str, fold_means: Mapping[str, float] | None = None
) -> Table:
    rows, entries = [], []
    for cell in cells:
        by_run = []
        for record in cell.records:
            counts = record.scores
            by_run.append([*micro(counts), macro(counts).f1, weighted(counts).f1, balanced_accuracy(counts)])
        row = [cell.model]
        for place, column in enumerate(_MEAN_COLUMNS):
            entry = mean_entry(cell.model, column, [100 * scores[place] for scores in by_run])
            entries.append(entry)
            row.append(mean_text(entry))
        interval = ""
        if cell.model in intervals:
            low, high = intervals[cell.model]
            interval = f"[{low:.2f}, {high:.2f}]"
            entries.append(Entry(cell.model, "F1, interval low", None, low, None, len(cell.records)))
            entries.append(Entry(cell.model, "F1, interval high", None, high, None, len(cell.records)))
        if fold_means:
            interval = f"{fold_means[cell.model]:.2f} {interval}".strip()
            entries.append(
                Entry(cell.model, "F1, mean of the folds", None, fold_means[cell.model], None, len(cell.records))
            )
        rows.append([*row, str(len(cell.records)), interval])
    spread = ": mean ± standard deviation over the seeds" if len(cells[0].records) > 1 else ""
    counting = f"CoNLL counting, in percent{spread}. The first three are micro averages."
    title, last_column = "Scores on the test set", "F1, 95%"
    if fold_means:
        title, last_column = "Scores on the test folds", "Folds' F1 [95%]"
    return Table(title, ["", *_MEAN_COLUMNS, "Seeds", last_column], rows, entries, [counting, note])


def _by_label(cells: Sequence[Cell]) -> Table:
    rows, entries = [], []
    for label in cells[0].tested_labels:
        row = [mean_entry(cell.model, f"F1 {label}", cell.label_values(label)) for cell in cells]
        entries += row
        entities = cells[0].records[0].scores[label].gold
        rows.append([label, *map(mean_text, row), str(entities)])
    models = [cell.model for cell in cells]
    return Table("F1 by label", ["", *models, "Entities"], rows, entries)


def _differences(
    cells: Sequence[Cell],
    tests: Mapping[tuple[str, str], _Test],
    note: str,
    warning: str | None,
    constant_gaps: Mapping[tuple[str, str], float],
) -> Table:
    """With a `warning` that the seeds are too few, no pair gets a finding. Nor does one of the `constant_gaps`."""
    corrected = dict(zip(tests, holm([test.p for test in tests.values()]), strict=True))
    notes = [warning, note] if warning else [note]
    table = Table("Differences", ["", "Difference [95%]", "p", "p, Holm", "Finding"], notes=notes)
    for first, second in combinations([cell.model for cell in cells], 2):
        name = f"{first} vs {second}"
        finding = "too few seeds to tell" if warning else "no significant difference"
        if (first, second) in constant_gaps:
            table.add_row([name, f"{constant_gaps[first, second]:+.2f}", "", "", "no test: the same in every fold"])
            continue
        if (first, second) not in tests:
            table.add_row([name, "", "", "", finding])
            continue
        test = tests[first, second]
        p_holm = corrected[first, second]
        low, high = test.interval
        if p_holm < ALPHA and not warning:
            finding = f"{first if test.first_is_ahead else second} is better"
            if low <= 0 <= high or not test.covers_documents:
                finding += ", on this test set only"
        values = {"F1 difference": test.difference, "interval low": low, "interval high": high}
        values |= {"p two-sided": test.p, "p Holm": p_holm}
        entries = [Entry(name, column, None, value, None, len(cells[0].records)) for column, value in values.items()]
        texts = [f"{test.difference:+.2f} [{low:+.2f}, {high:+.2f}]", number(test.p, 4), number(p_holm, 4)]
        table.add_row([name, *texts, finding], entries)
    return table
