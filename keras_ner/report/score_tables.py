"""Tables of precision, recall and F1, beside Silva's numbers.

Most take a script's `cells`, the `source` that names her table in silva.toml, such as "Table 6.10", and a `title`.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from keras_ner.evaluation.scores import Counts, Scores, macro, micro
from keras_ner.evaluation.significance import interval_of_one_model
from keras_ner.experiments.study import METRICS, Cell, percent
from keras_ner.phrases import counted
from keras_ner.report.claims import verdict, withheld
from keras_ner.report.comparison import difference
from keras_ner.report.parts import (
    Entry,
    Published,
    Score,
    Table,
    gap_text,
    mean_entry,
    mean_text,
    number,
    paired,
    published,
)

_MEANS = "CoNLL micro scores on MiniHAREM, in percent: mean ± standard deviation over the runs."
_INTERVAL_AND_HOURS = (
    "An interval covers the choice of seeds and of test documents. Hours are the mean training time of a run, on the "
    "machine that its record names, which may have had other work."
)
_GAP = "The gap is our F1 minus Silva's."
_QUANTILES = {"Minimum": 0, "Quartile 1": 0.25, "Median": 0.5, "Quartile 3": 0.75, "Maximum": 1}


def mean_scores(cells: Sequence[Cell], source: str, title: str, *notes: str) -> Table:
    """A row for each of the `cells`: its mean over the runs, the gap to `source` and a verdict. `notes` go below."""
    stated = published(source)
    metrics: dict[str, None] = {}
    for cell in cells:
        metrics |= dict.fromkeys(cell.columns.values())

    table = Table(f"{source}: {title}", ["", *_beside_silva(metrics), "Gap", "Runs", "Verdict"])
    for cell in cells:
        by_metric = {}
        for column, metric in cell.columns.items():
            by_metric[metric] = _entry(cell.row, column, cell.values(metric), stated)
        f1 = by_metric.get("F1")
        scores = paired(map(by_metric.get, metrics))
        table.add_row([cell.name, *scores, gap_text(f1), cell.run_count, verdict(cell, f1)], by_metric.values())
        _add_score(table, cell, f1)
    return table.with_notes(f"{_MEANS} {_GAP}", *notes)


def _add_score(table: Table, cell: Cell, f1: Entry | None) -> None:
    if f1 and f1.published is not None:
        table.scores.append(Score(f1.published, None if withheld(cell) else f1.gap, at_protocol=not cell.departures))


def quoted_scores(source: str, title: str) -> Table:
    """Under the `title`, the figures of other authors that `source` names, with none of ours."""
    table = Table(title, ["", *METRICS])
    for row, scores in published(source).items():
        name = f"{row} (quoted)"
        entries = [mean_entry(name, metric, [], scores[metric]) for metric in METRICS]
        table.add_row([name, *(number(entry.published) for entry in entries)], entries)
    return table.with_notes("Quoted from the thesis, not run here.")


def beside_the_best(cells: Sequence[Cell], rivals: Mapping[str | None, str], title: str, *notes: str) -> Table:
    """Each of the `cells` beside the best published F1. `rivals` names that model, by gold standard."""
    best = published("Best")
    table = Table(title, ["", *METRICS, "F1, 95%", "Runs", "Hours", "Compared with", "Its F1", "Difference"])
    for cell in cells:
        by_metric = {metric: _entry(cell.row, metric, cell.values(metric), best) for metric in cell.columns}
        scores = [mean_text(by_metric.get(metric)) for metric in METRICS]
        f1 = _entry(cell.row, "F1", cell.values(), best)
        comparison = [rivals.get(cell.scoring, ""), number(f1.published), withheld(cell) or gap_text(f1)]
        table.add_row(
            [cell.row, *scores, _interval(cell), cell.run_count, _hours(cell), *comparison], by_metric.values()
        )
    return table.with_notes(_MEANS, _INTERVAL_AND_HOURS, *notes)


def own_scores(cells: Sequence[Cell], title: str, *notes: str, scorings: Sequence[str] = ()) -> Table:
    """The F1 of each of the `cells` with its cost, its gain over the first, and its F1 in these further `scorings`."""
    further_columns = [f"F1 {scoring}" for scoring in scorings]
    table = Table(title, ["", "F1", "F1, 95%", "Gain [95%]", *further_columns, "Runs", "Hours"])
    for cell in cells:
        f1 = mean_entry(cell.row, "F1", cell.values())
        further = []
        for scoring, column in zip(scorings, further_columns, strict=True):
            further.append(mean_entry(cell.row, column, replace(cell, scoring=scoring).values()))
        gain = None if cell is cells[0] else difference(cell, cells[0])
        texts = [mean_text(f1) or "no runs", _interval(cell), gain.text if gain else "", *map(mean_text, further)]
        table.add_row([cell.row, *texts, cell.run_count, _hours(cell)], [f1, *further])
    means = "CoNLL micro F1, in percent: mean ± standard deviation over the runs. A gain is over the first row."
    return table.with_notes(means, _INTERVAL_AND_HOURS, *notes)


def _interval(cell: Cell) -> str:
    counts = cell.counts_by_document()
    if not counts or len(counts) < 2:
        return ""
    interval = interval_of_one_model(counts)
    return f"[{interval[0]:.2f}, {interval[1]:.2f}]" if interval else ""


def _hours(cell: Cell) -> str:
    if not cell.records or cell.scoring:
        return ""
    return number(fmean(record.seconds for record in cell.records) / 3600)


def accuracy(cells: Sequence[Cell], source: str, title: str) -> Table:
    """That of the POS tagger in the `cells`, beside what `source` quotes."""
    table = Table(f"{source}: {title}", ["", "Accuracy", "nlpnet, as Silva quotes it"])
    for cell in cells:
        entry = _entry(cell.row, "Accuracy", cell.values(), published(source))
        table.add_row([cell.row, number(entry.measured) or "no runs", number(entry.published)], [entry])
    return table


def class_scores(cells: Sequence[Cell], source: str, title: str) -> Table | None:
    """Each label's scores in the typical run of the one cell in `cells`, and their micro average, beside `source`."""
    if not cells:
        return None
    (cell,) = cells
    measured = {}
    note = "CoNLL scores on MiniHAREM, in percent. N counts its entities."
    for record in cell.typical_run().records:
        counts = dict.fromkeys(cell.scenario.labels, Counts(0, 0, 0)) | record.scores
        measured = _with_average(counts, "micro", micro(counts))
        runs = counted(len(cell.records), "run")
        note += f" Of {runs}, seed {record.seed} is the first whose F1 is nearest the mean."
    return _one_run(cell, measured, "N", source, title, judged=["micro"]).with_notes(f"{note} {_GAP}")


def token_scores(cells: Sequence[Cell], source: str, title: str) -> Table | None:
    """Each tag's scores in the one run of `cells`, and their mean, beside `source`."""
    if not cells:
        return None
    (cell,) = cells
    measured = {}
    for record in cell.first_run().records:
        measured = _with_average(record.scores, "mean", macro(record.scores))
    note = f"Counted per token on MiniHAREM, in percent. The last row is the macro average. {_GAP}"
    return _one_run(cell, measured, "Tokens", source, title, judged=published(source)).with_notes(note)


def _with_average(counts: Mapping[str, Counts], name: str, average: Scores) -> dict[str, tuple[Scores, int]]:
    """Each label's scores and gold count, then the average's."""
    rows = {label: (of_label.scores, of_label.gold) for label, of_label in counts.items()}
    rows[name] = (average, sum(of_label.gold for of_label in counts.values()))
    return rows


def _one_run(
    cell: Cell,
    measured: Mapping[str, tuple[Scores, int]],
    count_column: str,
    source: str,
    title: str,
    judged: Collection[str],
) -> Table:
    stated = published(source)
    table = Table(f"{source}: {title}", ["", *_beside_silva([*cell.columns, count_column]), "Gap", "Verdict"])
    for row in stated:
        values: dict[str, list[float]] = {}
        if row in measured:
            scores, gold = measured[row]
            values = {metric: [percent(scores, metric)] for metric in cell.columns}
            values[count_column] = [gold]
        entries = {}
        for column in [*cell.columns, count_column]:
            entries[column] = _entry(row, column, values.get(column, []), stated)
        *score_entries, count = entries.values()
        f1 = entries.get("F1")
        judgement = verdict(cell, f1) if row in judged else ""
        texts = [row, *paired(score_entries), *paired([count], digits=0), gap_text(f1), judgement]
        table.add_row(texts, entries.values())
        if row == next(iter(judged)):  # in Table B.2, the entities' row. O's would flatter any model
            _add_score(table, cell, f1)
    return table


def mean_f1_by_class(cells: Sequence[Cell], source: str, title: str) -> Table:
    """A column for each of the `cells`, with its mean F1 in each label beside that of `source`."""
    cells = [cell for cell in cells if "F1" in cell.columns]
    table = Table(f"{source}: {title}", ["", *_beside_silva(cell.model for cell in cells)])
    if not cells:
        return table
    for label, stated in published(source).items():
        entries = [mean_entry(label, cell.model, cell.label_values(label), stated[cell.model]) for cell in cells]
        table.add_row([label, *paired(entries)], entries)
    runs = []
    for cell in cells:
        count = cell.run_count if cell.records else "no runs"
        runs.append(f"{cell.model} {count}")
    note = f"F1 on MiniHAREM, in percent: mean ± standard deviation over the runs. Runs: {', '.join(runs)}."
    return table.with_notes(note)


def typical_by_class(cells: Sequence[Cell], title: str, *notes: str) -> Table:
    """Each label's scores in the typical run of each of the `cells`, with the `title` above and the `notes` below."""
    columns: dict[str, tuple[Cell, str]] = {}
    seeds = []
    for cell in map(Cell.typical_run, cells):
        for metric in cell.columns:
            columns[f"{cell.model} {metric}"] = (cell, metric)
        seed = f"seed {cell.records[0].seed}" if cell.records else "no runs"
        seeds.append(f"{cell.model}, {seed}")

    table = Table(title, ["", *columns])
    labels = cells[0].scenario.labels if cells else ()
    for label in labels:
        entries = []
        for column, (cell, metric) in columns.items():
            entries.append(mean_entry(label, column, cell.label_values(label, metric)))
        table.add_row([label, *map(mean_text, entries)], entries)
    note = f"On MiniHAREM, in percent, of the run whose F1 is nearest the mean: {'; '.join(seeds)}."
    return table.with_notes(note, *notes)


def f1_spread(cells: Sequence[Cell], source: str, title: str) -> Table:
    """The numbers behind a box for the F1 of each of the `cells`, beside those of `source`."""
    boxes = {cell.row: (cell, "F1") for cell in cells}
    return _spread(boxes, source, title, "F1")


def score_spread(cells: Sequence[Cell], source: str, title: str) -> Table:
    """The numbers behind a box for each metric of the `cells`, beside those of `source`."""
    boxes: dict[str, tuple[Cell, str]] = {}
    for cell in cells:
        for metric in cell.columns:
            boxes[f"{cell.row} {metric}"] = (cell, metric)
    return _spread(boxes, source, title, "Scores")


def _spread(boxes: Mapping[str, tuple[Cell, str]], source: str, title: str, what: str) -> Table:
    stated = published(source)
    table = Table(f"{source}: {title}", ["", *_QUANTILES, "Mean", "Runs"])
    for name, (cell, metric) in boxes.items():
        values = cell.values(metric)
        summary: dict[str, float] = {}
        if values:
            for column, share in _QUANTILES.items():
                summary[column] = float(np.quantile(values, share))
            summary["Mean"] = fmean(values)
        entries = []
        for column in [*_QUANTILES, "Mean"]:
            entries.append(Entry(name, column, stated[name].get(column), summary.get(column), None, len(values)))
        table.add_row([name, *map(mean_text, entries), str(len(values) or "no runs")], entries)
        author = "Silva, other protocol" if cell.departures else "Silva"
        table.add_row([author, *(number(entry.published) for entry in entries), ""])
    return table.with_notes(f"{what} on MiniHAREM, in percent. Silva's rows hold the values that her text states.")


def _entry(row: str, column: str, values: Sequence[float], stated: Published) -> Entry:
    return mean_entry(row, column, values, stated.get(row, {}).get(column))


def _beside_silva(columns: Iterable[str]) -> list[str]:
    header = []
    for column in columns:
        header += [column, "Silva"]
    return header
