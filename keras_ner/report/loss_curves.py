"""Each model's loss by epoch (Chaves, Figure 19)."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from keras_ner.experiments.cell import Cell
from keras_ner.report.parts import Figure, Table, mean_entry, number

_LOSSES = {"training": "loss", "validation": "validation_loss"}
_NOTE = (
    "Means over the runs, per word. The CNN's loss is spaCy's squared error and the others' is a negative "
    "log-likelihood, so compare the shapes and not the levels. The thesis prints no values."
)


def loss_table(cells: Sequence[Cell], title: str) -> Table:
    """Every tenth epoch, as in the thesis, with the first and the last. Every epoch of a short run."""
    rows, entries = [], []
    for cell in cells:
        histories = [record.history for record in cell.records]
        if not histories:
            rows.append([cell.row, "no runs", "", ""])
            continue
        last = len(histories[0])
        step = 1 if last <= 10 else 10
        for epoch in sorted({1, last, *range(step, last, step)}):
            measured = [history[epoch - 1] for history in histories]
            row = [
                mean_entry(f"{cell.row} epoch {epoch}", f"{name} loss", [own[key] for own in measured if key in own])
                for name, key in _LOSSES.items()
            ]
            entries += row
            rows.append([cell.row, str(epoch), *(number(entry.measured, 4) for entry in row)])
    return Table(title, ["", "Epoch", "Training loss", "Validation loss"], rows, entries, [_NOTE])


def loss_curves(cells: Sequence[Cell], title: str) -> Figure | None:
    made = [cell for cell in cells if cell.records]
    return Figure(title, partial(_draw, made)) if made else None


def _draw(cells: Sequence[Cell], figure: Any) -> None:
    from matplotlib.ticker import MaxNLocator

    styles = {"training": {"color": "#0072b2"}, "validation": {"color": "#d55e00", "linestyle": "--"}}
    for axes, cell in zip(figure.subplots(1, len(cells), squeeze=False)[0], cells, strict=True):
        for name, key in _LOSSES.items():
            for index, history in enumerate(record.history for record in cell.records if key in record.history[0]):
                line = {"label": None if index else name, "marker": "o" if len(history) <= 10 else "", **styles[name]}
                axes.plot(range(1, len(history) + 1), [epoch[key] for epoch in history], lw=1, ms=3, **line)
        axes.set(title=cell.row, xlabel="Epoch", ylabel="Loss per word, a line a run", yscale="log")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
        axes.legend()
