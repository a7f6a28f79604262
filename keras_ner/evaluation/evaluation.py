"""All that is measured of one set of predictions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from keras_ner.corpus.document import Document, Span
from keras_ner.evaluation.alignment import aligned
from keras_ner.evaluation.scores import balanced_accuracy, count_entities, macro, micro, weighted

NONE = "(none)"  # in the confusion matrix: no entity with those borders


class Mistake(NamedTuple):
    """Wrong entities that overlap one another."""

    document: Document
    gold: list[Span]
    predicted: list[Span]

    @property
    def kind(self) -> str:
        if not (self.gold and self.predicted):
            return "missed" if self.gold else "spurious"
        same_borders = [(e.start, e.end) for e in self.gold] == [(e.start, e.end) for e in self.predicted]
        return "wrong label" if same_borders else "wrong borders"


class Evaluation:
    """Scores run from 0 to 1. `precision`, `recall` and `f1` are the micro averages."""

    def __init__(self, gold: Sequence[Document], predicted: Sequence[Document], counting: str = "conll") -> None:
        self._gold, self._predicted, self.counting = gold, aligned(gold, predicted), counting
        self.labels = count_entities(gold, self._predicted)
        self.precision, self.recall, self.f1 = self.micro = micro(self.labels)
        self.macro, self.weighted = macro(self.labels), weighted(self.labels)
        self.balanced_accuracy = balanced_accuracy(self.labels)

    def __repr__(self) -> str:
        return f"Evaluation(precision={self.precision:.4f}, recall={self.recall:.4f}, f1={self.f1:.4f})"

    @property
    def confusion(self) -> dict[str, dict[str, int]]:
        """Entities by gold label, then by the label predicted with exactly their borders."""
        pairs: Counter[tuple[str, str]] = Counter()
        for documents in zip(self._gold, self._predicted, strict=True):
            gold, predicted = ({(start, end): label for start, end, label in d.entities} for d in documents)
            pairs.update((gold.get(borders, NONE), predicted.get(borders, NONE)) for borders in gold | predicted)
        names = [*self.labels, NONE]
        return {row: {column: pairs[row, column] for column in names} for row in names}

    def mistakes(self) -> Iterator[Mistake]:
        for gold, predicted in zip(self._gold, self._predicted, strict=True):
            expected, reach = set(gold.entities), -1
            found: list[Mistake] = []
            for entity in sorted(expected ^ set(predicted.entities)):
                if entity.start >= reach:
                    found.append(Mistake(gold, [], []))
                (found[-1].gold if entity in expected else found[-1].predicted).append(entity)
                reach = max(reach, entity.end)
            yield from found

    def as_dict(self) -> dict[str, Any]:
        return {
            "counting": self.counting,
            **self.micro._asdict(),
            "macro": self.macro._asdict(),
            "weighted": self.weighted._asdict(),
            "balanced_accuracy": self.balanced_accuracy,
            "labels": {label: {**counts.scores._asdict(), **asdict(counts)} for label, counts in self.labels.items()},
            "confusion": self.confusion,
        }
