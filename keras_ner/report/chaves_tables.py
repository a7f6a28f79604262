"""Scores as Chaves reports them: by label, weighted by support, and as balanced accuracy (section 4.4)."""

from collections import Counter
from collections.abc import Sequence

from keras_ner.evaluation.scores import macro, weighted
from keras_ner.experiments.cell import METRICS, Cell, percent
from keras_ner.report.parts import Entry, Table, mean_entry, mean_text, number, paired
from keras_ner.report.published import published_by_chaves
from keras_ner.report.verdicts import run_count

_HERS = "Chaves's figures are from another corpus, so they are for reference only."


def overall(cell: Cell, measure: str) -> list[float]:
    """Each run's, in percent."""
    counts = [record.scores for record in cell.records]
    return [percent(weighted(c), measure) if measure in METRICS else percent(macro(c), "Recall") for c in counts]


def overall_scores(cells: Sequence[Cell], source: str, title: str) -> Table:
    """Her one row without stratification stands beside both of ours."""
    hers, rows = published_by_chaves(source), []
    entries: list[Entry] = []
    measures = list(dict.fromkeys(measure for cell in cells for measure in cell.columns))
    for cell in cells:
        stated = hers.get(cell.row) or hers["not stratified"]
        row = {name: mean_entry(cell.row, name, overall(cell, name), stated[name]) for name in cell.columns}
        entries += row.values()
        texts = (text for measure in measures for text in paired(row.get(measure)))
        rows.append([cell.row, *texts, run_count(cell) if cell.records else "no runs"])
    note = (
        "In percent, on the test set: mean ± standard deviation over the runs. Precision, recall and F1 are weighted "
        "by each label's mentions, and balanced accuracy is the labels' mean recall. As in the thesis, a label that "
        "a test set lacks counts as a recall of 0."
    )
    header = ["", *(heading for measure in measures for heading in (measure, "Chaves")), "Runs"]
    return Table(f"Chaves's {source}: {title}", header, rows, entries, [note, _HERS])


def label_scores(cells: Sequence[Cell], source: str, title: str) -> Table:
    columns = [(cell, metric) for cell in cells for metric in METRICS if metric in cell.columns]
    mentions: Counter[str] = Counter()
    for record in (record for cell in cells for record in cell.records):
        mentions.update({label: counts.gold for label, counts in record.scores.items()})
    rows, entries = [], []
    for label, _ in (+mentions).most_common():
        row = [mean_entry(label, f"{cell.row} {metric}", _of_label(cell, label, metric)) for cell, metric in columns]
        entries += [entry for entry in row if entry.runs]
        rows.append([label, *(mean_text(e) if e.column.endswith("F1") else number(e.measured) for e in row)])
    header = ["", *(_heading(f"{cell.row} {metric}") for cell, metric in columns)]
    runs = ", ".join(f"{cell.row} {run_count(cell)}" for cell in cells)
    note = (
        "Precision (P), recall (R) and F1 in percent, the most frequent label first: the mean over the runs whose test "
        f"set has the label, with F1's standard deviation. Runs: {runs}."
    )
    rows = rows or [["no runs", *[""] * len(columns)]]
    return Table(f"Chaves's {source}: {title}", header, rows if columns else [], entries, [note])


def chaves_own(source: str) -> Table:
    """Her table, whose labels no other corpus has."""
    hers = {f"{row} (quoted)": values for row, values in published_by_chaves(source).items()}
    entries = [Entry(row, column, value, None, None, 0) for row in hers for column, value in hers[row].items()]
    rows = [[row, *(str(v) if isinstance(v, int) else number(v) for v in hers[row].values())] for row in hers]
    header = ["", *map(_heading, next(iter(hers.values())))]
    return Table(f"{source} as she printed it, on her police reports", header, rows, entries, [_HERS])


def _of_label(cell: Cell, label: str, metric: str) -> list[float]:
    found = (record.scores.get(label) for record in cell.records)
    return [percent(counts.scores, metric) for counts in found if counts and counts.gold]


def _heading(column: str) -> str:
    return column.replace(" Precision", " P").replace(" Recall", " R")
