"""Precision, recall and F1 (Silva, section 2.4.3), between 0 and 1."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from keras_ner.corpus.document import Document
from keras_ner.errors import KerasNerError


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Counts:
    """What one class's scores are made of."""

    correct: int
    predicted: int
    gold: int

    @property
    def scores(self) -> Scores:
        """As in conlleval, a score with nothing to divide by is 0."""
        if not self.correct:
            return Scores(0.0, 0.0, 0.0)
        f1 = 2 * self.correct / (self.predicted + self.gold)
        return Scores(self.correct / self.predicted, self.correct / self.gold, f1)


def count_entities(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, Counts]:
    """CoNLL counting: an entity is correct when its borders and its class are."""
    if len(gold) != len(predicted):
        raise KerasNerError(f"There are {len(gold)} gold documents and {len(predicted)} predicted ones.")
    for expected, actual in zip(gold, predicted, strict=True):
        if expected.text != actual.text:
            raise KerasNerError(f"Gold document {expected.id} and predicted {actual.id} have different texts.")
    expected_spans, actual_spans = (
        {(index, span) for index, document in enumerate(documents) for span in document.entities}
        for documents in (gold, predicted)
    )
    groups = (expected_spans & actual_spans, actual_spans, expected_spans)
    return _counts(*([span.label for _, span in group] for group in groups))


def count_tokens(gold: Sequence[str], predicted: Sequence[str]) -> dict[str, Counts]:
    """Counting by word: each tag is a class of its own."""
    correct = [expected for expected, actual in zip(gold, predicted, strict=True) if expected == actual]
    return _counts(correct, predicted, gold)


def micro(counts: Mapping[str, Counts]) -> Scores:
    """The scores of all classes' counts added up."""
    classes = counts.values()
    return Counts(
        sum(c.correct for c in classes), sum(c.predicted for c in classes), sum(c.gold for c in classes)
    ).scores


def macro(counts: Mapping[str, Counts]) -> Scores:
    """The mean of the classes' scores."""
    return Scores(*map(fmean, zip(*(c.scores for c in counts.values()), strict=True)))


def weighted(counts: Mapping[str, Counts]) -> Scores:
    """The mean of the classes' scores, each as heavy as its gold entities."""
    weights = [c.gold for c in counts.values()]
    return Scores(*(fmean(scores, weights) for scores in zip(*(c.scores for c in counts.values()), strict=True)))


def balanced_accuracy(counts: Mapping[str, Counts]) -> float:
    """The mean recall of the classes that the gold standard has, as in Chaves's Table 7."""
    return fmean(c.scores.recall for c in counts.values() if c.gold)


def _counts(correct: Iterable[str], predicted: Iterable[str], gold: Iterable[str]) -> dict[str, Counts]:
    hits, guesses, truths = Counter(correct), Counter(predicted), Counter(gold)
    return {label: Counts(hits[label], guesses[label], truths[label]) for label in sorted({*guesses, *truths})}
