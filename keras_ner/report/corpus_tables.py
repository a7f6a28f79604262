"""What `keras-ner stats`, `keras-ner split` and `keras-ner evaluate` print."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from keras_ner.corpus.document import Document
from keras_ner.corpus.statistics import label_counts
from keras_ner.evaluation.evaluation import NONE, Evaluation
from keras_ner.evaluation.scores import Scores
from keras_ner.report.parts import Table

_COUNTING = {
    "conll": "CoNLL counting: an entity is correct if its borders and label are, and a stray I- tag opens one.",
    "strict": "Strict counting: an entity is correct if its borders and label are, and its tags follow their scheme.",
}
_IDS_SHOWN = 5


def statistics_tables(name: str, figures: Mapping[str, Any]) -> list[Table]:
    counts = [
        [key.replace("_", " ").capitalize(), f"{value:,.0f}"]
        for key, value in figures.items()
        if isinstance(value, int | float)
    ]
    groups = [" = ".join(ids[:_IDS_SHOWN]) for ids in figures["duplicate_ids"]]
    tables = [Table(name, ["", ""], counts, notes=[f"Duplicates: {_some(groups)}."] if groups else [])]
    if labels := figures["labels"]:
        rows = [[label, f"{count:,}", f"{count / figures['entities']:.1%}"] for label, count in labels.items()]
        tables.append(Table("Labels", ["", "Entities", "Share"], rows))
    if overlap := figures.get("overlap"):
        rows = [
            [key.replace("_", " ").capitalize(), _some(value) if isinstance(value, list) else f"{value:,}"]
            for key, value in overlap.items()
        ]
        tables.append(Table("Overlap with the test set", ["", ""], rows))
    return tables


def shares_table(parts: Mapping[str, Sequence[Document]]) -> Table:
    def row(name: str, counts: Sequence[int]) -> list[str]:
        return [name, f"{sum(counts):,}", *(f"{count:,} ({count / sum(counts):.1%})" for count in counts)]

    held, labels = [label_counts(part) for part in parts.values()], label_counts(chain(*parts.values()))
    rows = [row(label, [counts.get(label, 0) for counts in held]) for label in labels]
    used = [counts for counts, part in zip(held, parts.values(), strict=True) if part]
    absent = [label for label in labels if not all(label in counts for counts in used)]
    notes = [f"Missing from a part: {_some(absent)}. --min-mentions drops rare labels."] if absent else []
    sizes = row("Documents", list(map(len, parts.values())))
    return Table("Mentions by label", ["", "All", *parts], [*rows, sizes], notes=notes)


def evaluation_tables(evaluation: Evaluation) -> list[Table]:
    def row(name: str, scores: Scores, *counts: int) -> list[str]:
        return [name, *(f"{100 * score:.2f}" for score in scores), *map(str, counts)]

    labels = evaluation.labels
    totals = sum(c.gold for c in labels.values()), sum(c.predicted for c in labels.values())
    rows = [row(label, counts.scores, counts.gold, counts.predicted) for label, counts in labels.items()]
    rows += [row(f"{name} average", getattr(evaluation, name), *totals) for name in ("micro", "macro", "weighted")]
    balanced = f"Balanced accuracy, the mean recall of the gold labels: {100 * evaluation.balanced_accuracy:.2f}."
    confusion = evaluation.confusion
    return [
        Table(
            "Scores in percent",
            ["", "Precision", "Recall", "F1", "Gold", "Predicted"],
            rows,
            notes=[balanced, _COUNTING[evaluation.counting]],
        ),
        Table(
            "Confusions: gold labels in rows, predicted ones in columns",
            ["", *confusion],
            [[label, *map(str, counts.values())] for label, counts in confusion.items()],
            notes=[f"{NONE} stands for no entity with those borders."],
        ),
    ]


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _IDS_SHOWN
    return "; ".join(names[:_IDS_SHOWN]) + (f" and {rest} more" if rest > 0 else "") or "none"
