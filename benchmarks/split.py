"""How far each label's shares fall from 70 / 10 / 20, beside scikit-multilearn; and the time for 100,000 documents."""

import json
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from measuring import keep
from skmultilearn.model_selection import IterativeStratification

import keras_ner
from keras_ner.corpus.document import Document
from keras_ner.corpus.split import Method, divide, mention_counts

RATIOS, SEEDS, MANY = (70, 10, 20), 20, 100_000
SHARES = [ratio / 100 for ratio in RATIOS]

Splitter = Callable[[Sequence[Document], int], list[Sequence[int]]]  # with a seed, to each part's row numbers


def ours(method: Method) -> Splitter:
    def rows(documents: Sequence[Document], seed: int) -> list[Sequence[int]]:
        numbers = {document.id: number for number, document in enumerate(documents)}
        return [[numbers[document.id] for document in part] for part in divide(documents, RATIOS, method, seed)]

    return rows


def multilearn(order: int) -> Splitter:
    """Given the counts, as Chaves gave them. It is seeded through the documents' order and NumPy's global state."""

    def rows(documents: Sequence[Document], seed: int) -> list[Sequence[int]]:
        np.random.seed(seed)
        shuffled = np.random.permutation(len(documents))
        counts = mention_counts(documents)[shuffled]
        folds = IterativeStratification(n_splits=3, order=order, sample_distribution_per_fold=SHARES)
        return [shuffled[part] for _, part in folds.split(counts, counts)]

    return rows


def deviations(splitter: Splitter, documents: Sequence[Document]) -> dict[str, float]:
    counts = mention_counts(documents)
    totals = counts.sum(axis=0)
    held = np.array([[counts[part].sum(axis=0) for part in splitter(documents, seed)] for seed in range(SEEDS)])
    points = 100 * abs(held / totals - np.array(SHARES)[:, None])  # (seeds, parts, labels)
    return {
        "mean, all labels": round(points.mean(), 2),
        "mean, 50 mentions or more": round(points[..., totals >= 50].mean(), 2),
        "worst, 50 mentions or more": round(points[..., totals >= 50].max(), 2),
        "seeds where a part lacks a label of 10 or more": int((held[..., totals >= 10] == 0).any(axis=(1, 2)).sum()),
    }


def seconds_for_many(documents: Sequence[Document]) -> float:
    """From a file to three. The corpus over and over, each copy with a word of its own so that none is a duplicate."""
    copies = []
    for number in range(MANY):
        document = documents[number % len(documents)]
        copies.append({"text": f"{document.text} {number}", "entities": list(map(list, document.entities))})
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "corpus.jsonl")).write_text("\n".join(map(json.dumps, copies)))
        started = time.perf_counter()
        keras_ner.split(file, out=folder)
        return round(time.perf_counter() - started, 1)


if __name__ == "__main__":
    distinct = keras_ner.split("ulysses-comments", ratios=(1, 0, 0)).train
    splitters = {
        "keras_ner": ours("stratified"),
        "scikit-multilearn, order 1": multilearn(1),
        "scikit-multilearn, order 2": multilearn(2),
        "shuffled": ours("shuffled"),
    }
    figures = {name: deviations(splitter, distinct) for name, splitter in splitters.items()}
    keep(__file__, {**figures, f"seconds for {MANY:,} documents": seconds_for_many(distinct)})
