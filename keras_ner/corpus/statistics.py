"""What a corpus holds, and what a test set shares with the training set."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

from keras_ner.cache import fingerprint
from keras_ner.corpus.document import Document
from keras_ner.corpus.tags import chunks_of
from keras_ner.corpus.tokens import split_at_entities

_GRAM, _NEARLY = 8, 0.8


def wording(document: Document) -> str:
    """Equal for texts that differ only in letter case, spacing and the encoding of accents."""
    return "".join(document.words).casefold()


def by_wording(documents: Iterable[Document]) -> list[list[Document]]:
    """The documents in groups of duplicates."""
    groups = defaultdict(list)
    for document in documents:
        groups[wording(document)].append(document)
    return list(groups.values())


def checksum(documents: Iterable[Document]) -> str:
    """Of all that a model can learn from, and so without the ids."""
    return fingerprint([[d.text, d.tokens, d.pos, list(map(list, d.entities))] for d in documents])


def labelled_differently(duplicates: Sequence[Document]) -> bool:
    return len(duplicates) > 1 and len({tuple(chunks_of(document)) for document in duplicates}) > 1


def label_counts(documents: Iterable[Document]) -> dict[str, int]:
    """The most frequent first."""
    counts = Counter(entity.label for document in documents for entity in document.entities)
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def statistics(documents: Sequence[Document]) -> dict[str, Any]:
    """A word with an entity's border inside it counts as two tokens, as it does when written with tags."""
    lengths, labels = [len(split_at_entities(document).tokens) for document in documents], label_counts(documents)
    repeated = [group for group in by_wording(documents) if len(group) > 1]
    return {
        "documents": len(documents),
        "tokens": sum(lengths),
        "entities": sum(labels.values()),
        "labels": labels,
        "median_tokens": median(lengths),
        "most_tokens": max(lengths),
        "documents_without_entities": sum(not document.entities for document in documents),
        "duplicates": sum(len(group) - 1 for group in repeated),
        "duplicates_labelled_differently": sum(map(labelled_differently, repeated)),
        "duplicate_ids": [[document.id for document in group] for group in repeated],
    }


def overlap(training: Sequence[Document], test: Sequence[Document]) -> dict[str, Any]:
    """A test document nearly repeats the training set if 80% of its runs of 8 words are there."""
    wordings, grams = set(map(wording, training)), {gram for document in training for gram in _grams(document)}
    mentions = {mention for document in training for mention in _mentions(document)}
    same = [document.id for document in test if document.tokens and wording(document) in wordings]
    others = ((document.id, _grams(document)) for document in test if wording(document) not in wordings)
    return {
        "test_documents": len(test),
        "test_entities": sum(len(document.entities) for document in test),
        "same_text": same,
        "nearly_same_text": [id for id, own in others if own and len(own & grams) >= _NEARLY * len(own)],
        "entities_seen_in_training": sum(mention in mentions for document in test for mention in _mentions(document)),
        "labels_not_in_training": sorted(label_counts(test).keys() - label_counts(training).keys()),
    }


def _grams(document: Document) -> set[int]:
    words = [word.casefold() for word in document.words]
    return {hash(tuple(words[start : start + _GRAM])) for start in range(len(words) - _GRAM + 1)}


def _mentions(document: Document) -> list[tuple[str, str]]:
    return [("".join(document.words[start:end]).casefold(), label) for start, end, label in chunks_of(document)]
