"""Several systems on one test set, as `keras-ner evaluate` shows them: the tables, and a plot of the intervals."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from keras_ner.evaluation.evaluation import Difference, Evaluation
from keras_ner.evaluation.measures import Measure
from keras_ner.evaluation.resampling import FEWEST_DIFFERENT
from keras_ner.evaluation.scores import total
from keras_ner.evaluation.significance import ALPHA, FEWEST_DOCUMENTS
from keras_ner.palette import BLUE
from keras_ner.phrases import counted, printable
from keras_ner.report.parts import Entry, Figure, Report, Section, Table

_NO_INTERVAL = (
    f"A score has no interval if it rests on fewer than about {FEWEST_DOCUMENTS} documents, or is the same in nearly "
    "every resample."
)
_SEMEVAL = (
    "As in SemEval 2013. Exact: the right borders, whatever the label. Partial: the same, and half a point for an "
    "overlap. Type: an overlap with the right label."
)
_SEEN = "An entity is seen if the training corpus has its words with its label, in any letter case."


def systems_section(systems: Sequence[Evaluation], differences: Sequence[Difference] = ()) -> Section:
    """The scores of the `systems` with their intervals, and the tests of their `differences`."""
    first = systems[0]
    overall = {"Precision": "precision", "Recall": "recall", "F1": "F1", "Macro F1": "macro F1"}
    lenient = {"Exact F1": "exact F1", "Partial F1": "partial F1", "Type F1": "type F1"}
    tables = [
        _scores("Scores in percent, with 95% intervals", systems, overall),
        _differences(differences),
        _scores("Scores that forgive near misses", systems, lenient).with_notes(_SEMEVAL),
    ]
    if first.seen_counts:
        seen, unseen = first.seen_counts
        columns = {f"Seen ({seen})": "seen recall", f"Unseen ({unseen})": "unseen recall"}
        tables.append(_scores("Recall on seen and unseen entities", systems, columns).with_notes(_SEEN))
    tables.append(_by_label(systems))

    unit = "documents" if len(first.counts) == first.documents else f"{len(first.counts)} files"
    preamble = (
        f"Test set: {counted(first.documents, 'document')}, {total(first.labels).gold:,} entities. The intervals are "
        f"from a bootstrap over its {unit}, and do not cover the choice of a training seed."
    )
    figure = Figure("Micro F1 with its 95% interval", partial(_draw_intervals, systems))
    return Section("own corpus", [preamble], Report(*tables, figure))


def _scores(title: str, systems: Sequence[Evaluation], columns: Mapping[str, str]) -> Table:
    """`columns` gives each heading the name of its measure."""
    table = Table(title, ["", *columns])
    lacks_an_interval = False
    for system in systems:
        row = [system.name]
        entries = []
        for name in columns.values():
            measure = system.measures.get(name)
            row.append(_text(measure))
            entries += _entries(system.name, name, measure)
            lacks_an_interval |= measure is not None and measure.interval is None
        table.add_row(row, entries)
    return table.with_notes(_NO_INTERVAL) if lacks_an_interval else table


def _by_label(systems: Sequence[Evaluation]) -> Table:
    table = Table("F1 by label", ["", *(system.name for system in systems), "Entities"])
    for label, counts in systems[0].labels.items():
        if not counts.gold:
            continue
        name = f"F1 of {label}"
        row = [label]
        entries = []
        for system in systems:
            row.append(_text(system.measures[name]))
            entries += _entries(system.name, name, system.measures[name])
        table.add_row([*row, str(counts.gold)], entries)
    return table


def _differences(differences: Sequence[Difference]) -> Table:
    note = (
        "Paired permutation tests of micro F1, two-sided, which swap two systems' output document by document. "
        f"The finding is at {ALPHA} after Holm's correction. The intervals are not corrected."
    )
    table = Table("Differences in F1", ["", "Difference", "p", "p, Holm", "Finding"], notes=[note])
    for difference in differences:
        name = f"{difference.a} vs {difference.b}"
        measure = Measure(difference.difference, difference.interval)
        entries = _entries(name, "F1 difference", measure)
        if difference.p is None or difference.p_uncorrected is None:
            finding = f"no test: their counts differ in fewer than {FEWEST_DIFFERENT} documents"
            table.add_row([name, _text(measure, "+"), "", "", finding], entries)
            continue
        finding = "no significant difference"
        if difference.p < ALPHA:
            finding = f"{difference.a if difference.difference > 0 else difference.b} is better"
        entries.append(Entry(name, "p two-sided", None, difference.p_uncorrected, None, 1))
        entries.append(Entry(name, "p Holm", None, difference.p, None, 1))
        table.add_row(
            [name, _text(measure, "+"), f"{difference.p_uncorrected:.4f}", f"{difference.p:.4f}", finding], entries
        )
    return table


def _text(measure: Measure | None, sign: str = "") -> str:
    if measure is None:
        return ""
    text = f"{100 * measure.value:{sign}.2f}"
    if measure.interval:
        low, high = measure.interval
        text += f" [{100 * low:{sign}.2f}, {100 * high:{sign}.2f}]"
    return text


def _entries(row: str, column: str, measure: Measure | None) -> list[Entry]:
    if measure is None:
        return []
    values = {column: measure.value}
    if measure.interval:
        values[f"{column}, interval low"], values[f"{column}, interval high"] = measure.interval
    return [Entry(row, name, None, 100 * value, None, 1) for name, value in values.items()]


def _draw_intervals(systems: Sequence[Evaluation], figure: Any) -> None:
    figure.set_figheight(1.8 + 0.45 * len(systems))
    axes = figure.subplots()
    for place, system in enumerate(systems):
        if system.interval:
            low, high = system.interval
            axes.plot([100 * low, 100 * high], [place, place], "|-", color=BLUE, markersize=9)
        axes.plot(100 * system.f1, place, "o", color=BLUE)
        above = {"xytext": (0, 7), "textcoords": "offset points", "ha": "center", "fontsize": 9}
        axes.annotate(f"{100 * system.f1:.2f}", (100 * system.f1, place), **above)
    axes.set_yticks(range(len(systems)), [printable(system.name) for system in systems], parse_math=False)
    axes.set(xlabel="F1 (%)", ylim=(len(systems) - 0.5, -0.7))
    axes.grid(axis="x", alpha=0.3)
