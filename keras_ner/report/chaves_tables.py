"""Chaves's tables and claims: how labels fall into a split's parts, and scores as she reports them (section 4.4).

Most take a script's `cells`, the `source` that names her table in chaves.toml, such as "Table 3", and a `title`.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import fmean

from keras_ner.corpus.split import Split
from keras_ner.corpus.statistics import most_frequent_first
from keras_ner.evaluation.scores import macro, weighted
from keras_ner.experiments.chaves_study import MEASURES
from keras_ner.experiments.study import METRICS, Cell, findings, percent
from keras_ner.phrases import counted
from keras_ner.report.claims import Contest, beats, concluded, judge
from keras_ner.report.parts import (
    Claim,
    Entry,
    Finding,
    Table,
    mean_entry,
    mean_text,
    number,
    paired,
    published_by_chaves,
)

_RAREST_OF_CHAVES = 5  # mentions, of FOLGA in her Table 1
_FOR_REFERENCE = "Chaves's figures are from another corpus, so they are for reference only."


def label_totals(split: Cell) -> dict[str, int]:
    """Each label's mentions in all parts of the `split`, the most frequent first."""
    totals: Counter[str] = Counter()
    for part in findings([split]).get("mentions", {}).values():
        totals.update(part)
    return most_frequent_first(totals)


def mention_totals(totals: dict[str, int], title: str) -> Table:
    """Under the `title`, the `totals` of Figure 15."""
    table = Table(title, ["", "Mentions"])
    for label, total in totals.items():
        table.add_row([label, str(total)], [Entry(label, "Mentions", None, total, None, 1)])
    if not totals:
        table.add_row(["no runs", ""])
    return table


def mention_shares(split: Cell, source: str, title: str) -> Table:
    """Each label's mentions in each part of the `split`, as in her table `source`."""
    columns = ["All", *Split._fields]
    table = Table(f"Chaves's {source}: {title}, {split.row} split", ["", *columns])
    counts = findings([split])
    if not counts:
        table.add_row(["no runs", *[""] * len(columns)])
        return table

    rows = []
    absent = 0
    for label in label_totals(split):
        by_part = [counts["mentions"][part].get(label, 0) for part in Split._fields]
        rows.append((label, by_part))
        if 0 in by_part:
            absent += 1
    rows.append(("(documents)", [counts["documents"][part] for part in Split._fields]))

    for name, by_part in rows:
        total = sum(by_part)
        shares = [f"{count} ({count / total:.1%})" for count in by_part]
        entries = []
        for column, count in zip(columns, [total, *by_part], strict=True):
            entries.append(Entry(f"{split.row} {name}", column, None, count, None, 1))
        table.add_row([name, str(total), *shares], entries)
    return table.with_notes(f"Duplicates dropped first: {counts['duplicates']}. Labels missing from a part: {absent}.")


def overall(cell: Cell, measure: str) -> list[float]:
    """Each of the `cell`'s runs in one `measure`, in percent: weighted by support, or as balanced accuracy."""
    if measure in METRICS:
        return [percent(weighted(record.scores), measure) for record in cell.records]
    return [percent(macro(record.scores), "Recall") for record in cell.records]


def overall_scores(cells: Sequence[Cell], source: str, title: str) -> Table:
    """A row for each of the `cells`, beside `source`. Her one row without stratification stands beside both of ours."""
    measures = []
    header = [""]
    for measure in MEASURES:
        if any(measure in cell.columns for cell in cells):
            measures.append(measure)
            header += [measure, "Chaves"]
    table = Table(f"Chaves's {source}: {title}", [*header, "Runs"])

    stated_rows = published_by_chaves(source)
    for cell in cells:
        stated = stated_rows.get(cell.row) or stated_rows.get("not stratified", {})
        entries = {}
        for measure in cell.columns:
            entries[measure] = mean_entry(cell.row, measure, overall(cell, measure), stated.get(measure))
        runs = cell.run_count if cell.records else "no runs"
        table.add_row([cell.row, *paired(map(entries.get, measures)), runs], entries.values())
    note = (
        "In percent, on the test set: mean ± standard deviation over the runs. Precision, recall and F1 are weighted "
        "by each label's mentions, and balanced accuracy is the labels' mean recall. As in the thesis, a label that "
        "a test set lacks counts as a recall of 0."
    )
    return table.with_notes(note, _FOR_REFERENCE)


def label_scores(cells: Sequence[Cell], source: str, title: str) -> Table:
    """A row for each label, with its scores in each of the `cells`, as in her table `source`."""
    columns: dict[str, tuple[Cell, str]] = {}
    mentions: Counter[str] = Counter()
    for cell in cells:
        for metric in METRICS:
            if metric in cell.columns:
                columns[f"{cell.row} {metric}"] = (cell, metric)
        for record in cell.records:
            for label, counts in record.scores.items():
                mentions[label] += counts.gold
    table = Table(f"Chaves's {source}: {title}", ["", *map(_short_heading, columns)])
    if not columns:
        return table

    for label, total in mentions.most_common():
        if not total:
            continue
        texts = [label]
        entries = []
        for column, (cell, metric) in columns.items():
            entry = mean_entry(label, column, _where_tested(cell, label, metric))
            texts.append(mean_text(entry) if metric == "F1" else number(entry.measured))
            if entry.runs:
                entries.append(entry)
        table.add_row(texts, entries)
    if not table.rows:
        table.add_row(["no runs", *[""] * len(columns)])
    runs = ", ".join(f"{cell.row} {cell.run_count}" for cell in cells)
    return table.with_notes(
        "Precision (P), recall (R) and F1 in percent, the most frequent label first: the mean over the runs whose test "
        f"set has the label, with F1's standard deviation. Runs: {runs}."
    )


def as_printed(source: str) -> Table:
    """Her table `source`, whose labels no other corpus has."""
    stated_rows = published_by_chaves(source)
    columns = next(iter(stated_rows.values()))
    table = Table(f"{source} as she printed it, on her police reports", ["", *map(_short_heading, columns)])
    for row, stated in stated_rows.items():
        name = f"{row} (quoted)"
        texts = [name]
        entries = []
        for column, value in stated.items():
            texts.append(str(value) if isinstance(value, int) else number(value))
            entries.append(mean_entry(name, column, [], value))
        table.add_row(texts, entries)
    return table.with_notes(_FOR_REFERENCE)


def _where_tested(cell: Cell, label: str, metric: str) -> list[float]:
    values = []
    for record in cell.records:
        counts = record.scores.get(label)
        if counts and counts.gold:
            values.append(percent(counts.scores, metric))
    return values


def _short_heading(column: str) -> str:
    return column.replace(" Precision", " P").replace(" Recall", " R")


def beats_overall(text: str, cells: Sequence[Cell], higher: Sequence[str], lower: Sequence[str]) -> list[Claim | None]:
    """The claim `text` on each of her measures: that the `cells` named `higher` beat those named `lower`."""
    claims = []
    for measure in MEASURES:
        if all(measure in cell.columns for cell in cells):
            words = measure if measure == "F1" else measure.lower()
            claims.append(beats(f"{text} ({words})", cells, higher, lower, partial(overall, measure=measure)))
    return claims


def every_label_in_every_part(split: Cell) -> Claim:
    """Her claim on Table 1, checked on the stratified `split`."""
    mentions = label_totals(split)
    absent = []
    finding = Finding.SUPPORTED
    for label, total in mentions.items():
        parts = split.records[0].findings["mentions"].values()
        if not all(part.get(label) for part in parts):
            absent.append(f"{label} ({counted(total, 'mention')})")
            if total >= _RAREST_OF_CHAVES:
                finding = Finding.CONTRADICTED
    evidence = f"checked directly: {len(mentions) - len(absent)} of {len(mentions)} labels are in all three"
    if absent:
        evidence += f", and not {', '.join(absent)}"
    text = f"Stratifying puts every label in every part (from {_RAREST_OF_CHAVES} mentions up, as hers are)"
    return concluded(text, [split], finding, evidence)


def rare_labels_score_zero(cells: Sequence[Cell], split: Cell, threshold: int) -> Claim:
    """Her claim on Table 4: in each run, the percentage of rare labels whose F1 is 0 against that of the others.

    Args:
        cells: the CNN on each kind of split. Their runs count together.
        split: any split of the corpus, for its labels' mentions.
        threshold: a label with fewer mentions is rare.
    """
    mentions = label_totals(split)
    rare_shares, other_shares = [], []
    for cell in cells:
        for record in cell.records:
            rare, others = [], []  # for each tested label, whether its F1 is 0
            for label, counts in record.scores.items():
                if not counts.gold:
                    continue
                if mentions.get(label, 0) < threshold:
                    rare.append(counts.correct == 0)
                else:
                    others.append(counts.correct == 0)
            if rare and others:
                rare_shares.append(100 * fmean(rare))
                other_shares.append(100 * fmean(others))
    contests = [Contest("", rare_shares, other_shares)] if rare_shares else []
    return judge("Rare labels score zero more often than the others (% of labels)", [*cells, split], contests)
