"""The numbers behind the box plots."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from keras_ner.experiments.cell import Cell
from keras_ner.report.parts import Entry, Table, number
from keras_ner.report.published import published

_QUANTILES = {"Minimum": 0, "Quartile 1": 0.25, "Median": 0.5, "Quartile 3": 0.75, "Maximum": 1}


def f1_spread(cells: Sequence[Cell], source: str, title: str) -> Table:
    return _spread([(cell.row, cell, "F1") for cell in cells], source, title, "F1")


def score_spread(cells: Sequence[Cell], source: str, title: str) -> Table:
    boxes = [(f"{cell.row} {metric}", cell, metric) for cell in cells for metric in cell.columns]
    return _spread(boxes, source, title, "Scores")


def _spread(boxes: Sequence[tuple[str, Cell, str]], source: str, title: str, shown: str) -> Table:
    """A box is its row's name, its cell and its metric."""
    hers = published(source)
    rows, entries = [], []
    for name, cell, metric in boxes:
        values = cell.values(metric)
        summary = {column: float(np.quantile(values, q)) if values else None for column, q in _QUANTILES.items()}
        summary["Mean"] = fmean(values) if values else None
        row = [Entry(name, column, hers[name].get(column), ours, None, len(values)) for column, ours in summary.items()]
        entries += row
        rows.append([name, *(number(entry.measured) for entry in row), str(len(values) or "no runs")])
        rows.append(
            ["Silva" + (", other protocol" if cell.departures else ""), *(number(e.published) for e in row), ""]
        )
    note = f"{shown} on MiniHAREM, in percent. Silva's rows hold the values that her text states."
    return Table(f"{source}: {title}", ["", *_QUANTILES, "Mean", "Runs"], rows, entries, [note])
