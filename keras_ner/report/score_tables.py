"""Tables of precision, recall and F1."""

from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np

from keras_ner.evaluation.scores import macro
from keras_ner.experiments.cell import Cell, percent
from keras_ner.report.parts import Entry, Table, number
from keras_ner.report.published import Published, published, verdict

_QUANTILES = {"Minimum": 0, "Quartile 1": 0.25, "Median": 0.5, "Quartile 3": 0.75, "Maximum": 1}


def mean_scores(cells: Sequence[Cell], source: str, title: str) -> Table:
    """Each cell's mean over its runs, beside the numbers of the thesis's table `source`."""
    hers = published(source)
    rows = []
    entries: list[Entry] = []
    metrics = list(dict.fromkeys(metric for cell in cells for metric in cell.columns.values()))
    for cell in cells:
        by_metric = {
            metric: _entry(cell.row, column, cell.values(metric), hers) for column, metric in cell.columns.items()
        }
        entries += by_metric.values()
        pairs = (text for metric in metrics for text in _pair(by_metric.get(metric)))
        runs = str(len(cell.records)) + (f" of {len(cell.runs)}" if len(cell.records) < len(cell.runs) else "")
        rows.append([cell.name, *pairs, runs, verdict(cell, by_metric.get("F1"))])
    note = "CoNLL micro scores on MiniHAREM, in percent: mean ± standard deviation over the runs."
    return Table(f"{source}: {title}", ["", *_headings(metrics), "Runs", "Verdict"], rows, entries, [note])


def token_scores(cells: Sequence[Cell], source: str, title: str) -> Table | None:
    """One run's scores per tag, and their mean."""
    if not cells:
        return None
    (cell,) = cells
    hers = published(source)
    counts = cell.records[0].scores if cell.records else {}
    scores = {tag: count.scores for tag, count in counts.items()} | ({"mean": macro(counts)} if counts else {})
    tokens = {tag: count.gold for tag, count in counts.items()} | {"mean": sum(c.gold for c in counts.values())}
    rows, entries = [], []
    for tag in hers:
        row = {m: _entry(tag, m, [percent(scores[tag], m)] if tag in scores else [], hers) for m in cell.columns}
        support = _entry(tag, "Tokens", [tokens[tag]] if tag in scores else [], hers)
        entries += [*row.values(), support]
        pairs = [text for entry in row.values() for text in _pair(entry)]
        rows.append([tag, *pairs, *_pair(support, 0), verdict(cell, row.get("F1"))])
    header = ["", *_headings([*cell.columns, "Tokens"]), "Verdict"]
    note = "Counted per token on MiniHAREM, in percent. The last row is the macro average."
    return Table(f"{source}: {title}", header, rows, entries, [note])


def accuracy(cells: Sequence[Cell], source: str, title: str) -> Table:
    entries = [_entry(cell.row, "Accuracy", cell.values(), published(source)) for cell in cells]
    rows = [[entry.row, number(entry.measured) or "no runs", number(entry.published)] for entry in entries]
    return Table(f"{source}: {title}", ["", "Accuracy", "nlpnet, as Silva quotes it"], rows, entries)


def f1_spread(cells: Sequence[Cell], source: str, title: str) -> Table:
    """The numbers behind the box plots."""
    hers = published(source)
    rows, entries = [], []
    for cell in cells:
        values = cell.values()
        summary = {name: float(np.quantile(values, q)) if values else None for name, q in _QUANTILES.items()}
        summary["Mean"] = fmean(values) if values else None
        row = [
            Entry(cell.row, name, hers[cell.row].get(name), ours, None, len(values)) for name, ours in summary.items()
        ]
        entries += row
        rows.append([cell.row, *(number(entry.measured) for entry in row), str(len(values) or "no runs")])
        rows.append(
            [
                "Silva" + (", other protocol" if cell.departures else ""),
                *(number(e.published) for e in row),
                "",
            ]
        )
    note = "F1 on MiniHAREM, in percent. Silva's rows hold the values that her text states."
    return Table(f"{source}: {title}", ["", *_QUANTILES, "Mean", "Runs"], rows, entries, [note])


def _entry(row: str, column: str, values: Sequence[float], hers: Published) -> Entry:
    mean, deviation = fmean(values) if values else None, stdev(values) if len(values) > 1 else None
    return Entry(row, column, hers.get(row, {}).get(column), mean, deviation, len(values))


def _headings(columns: Sequence[str]) -> list[str]:
    return [heading for column in columns for heading in (column, "Silva")]


def _pair(entry: Entry | None, digits: int = 2) -> tuple[str, str]:
    """Ours, then hers."""
    if entry is None:
        return "", ""
    spread = "" if entry.sd is None else f" ± {number(entry.sd)}"
    return number(entry.measured, digits) + spread, number(entry.published, digits)
