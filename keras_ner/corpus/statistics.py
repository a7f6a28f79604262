"""What a corpus holds, and what a test set shares with the training set."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

from keras_ner.cache import fingerprint
from keras_ner.corpus.document import Document, Span
from keras_ner.corpus.grouping import repeat_groups
from keras_ner.corpus.tags import flattened, token_spans_of
from keras_ner.corpus.tokens import split_at_entities

type EntityKey = tuple[str, str]  # an entity's wording and label

_RUN = 8  # words in a row
_NEARLY = 0.8  # the share of its runs that a document must repeat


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
    """Of the documents' texts, tokens, POS tags and entities, and so without their ids."""
    contents = []
    for document in documents:
        entities = [list(entity) for entity in document.entities]
        contents.append([document.text, document.tokens, document.pos, entities])
    return fingerprint(contents)


def labelled_differently(duplicates: Sequence[Document]) -> bool:
    """Whether these copies of one text disagree on its entities."""
    if len(duplicates) < 2:
        return False
    labellings = {tuple(token_spans_of(document)) for document in duplicates}
    return len(labellings) > 1


def label_counts(documents: Iterable[Document]) -> dict[str, int]:
    """The number of entities with each label, the most frequent first."""
    counts: Counter[str] = Counter()
    for document in documents:
        for entity in document.entities:
            counts[entity.label] += 1
    return most_frequent_first(counts)


def most_frequent_first(counts: Counter[str]) -> dict[str, int]:
    """The `counts` from high to low, and in alphabetical order where they are equal."""
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def statistics(documents: Sequence[Document]) -> dict[str, Any]:
    """The figures of `keras-ner stats`, with every entity counted, nested or not.

    A word with an entity's border inside it counts as two tokens, as it does when written with tags.
    """
    lengths = [len(split_at_entities(document).tokens) for document in documents]
    labels = label_counts(documents)
    entities = sum(labels.values())
    flat_entities = sum(len(flattened(document).entities) for document in documents)
    wordings = by_wording(documents)
    repeated = [copies for copies in wordings if len(copies) > 1]
    groups = repeat_groups([copies[0].text for copies in wordings])
    duplicate_ids = []
    for copies in repeated:
        duplicate_ids.append([document.id for document in copies])
    return {
        "documents": len(documents),
        "tokens": sum(lengths),
        "entities": entities,
        "entities_that_overlap_a_longer_one": entities - flat_entities,
        "labels": labels,
        "median_tokens": median(lengths),
        "most_tokens": max(lengths),
        "documents_without_entities": sum(not document.entities for document in documents),
        "duplicates": len(documents) - len(wordings),
        "duplicates_labelled_differently": sum(map(labelled_differently, repeated)),
        "near_duplicates": len(wordings) - len(set(groups)),
        "duplicate_ids": duplicate_ids,
    }


def overlap(training: Sequence[Document], test: Sequence[Document]) -> dict[str, Any]:
    """What the test documents repeat of the training documents.

    One nearly repeats them if it has a near-duplicate there, or if 80% of its runs of 8 words are anywhere in them.
    """
    wordings = set(map(wording, training))
    runs: set[int] = set()
    seen = entity_keys(training)
    for document in training:
        runs.update(_runs(document))
    groups = repeat_groups([document.text for document in (*training, *test)]).tolist()
    training_groups = set(groups[: len(training)])

    same_text, nearly_same_text = [], []
    entities_seen = 0
    for document, group in zip(test, groups[len(training) :], strict=True):
        if not document.tokens:
            continue
        entities_seen += sum(entity_key(document, entity) in seen for entity in document.entities)
        test_runs = _runs(document)
        shares_most_runs = test_runs and len(test_runs & runs) >= _NEARLY * len(test_runs)
        if wording(document) in wordings:
            same_text.append(document.id)
        elif shares_most_runs or group in training_groups:
            nearly_same_text.append(document.id)
    return {
        "test_documents": len(test),
        "test_entities": sum(len(document.entities) for document in test),
        "same_text": same_text,
        "nearly_same_text": nearly_same_text,
        "entities_seen_in_training": entities_seen,
        "labels_not_in_training": sorted(label_counts(test).keys() - label_counts(training).keys()),
    }


def _runs(document: Document) -> set[int]:
    words = [word.casefold() for word in document.words]
    return {hash(tuple(words[start : start + _RUN])) for start in range(len(words) - _RUN + 1)}


def entity_key(document: Document, entity: Span) -> EntityKey:
    """What tells whether an `entity` of the `document` was seen elsewhere, in any letter case and spacing."""
    text = unicodedata.normalize("NFC", document.text[entity.start : entity.end])
    return "".join(text.split()).casefold(), entity.label


def entity_keys(documents: Iterable[Document]) -> set[EntityKey]:
    """The `entity_key` of every entity of the `documents`."""
    keys = set()
    for document in documents:
        for entity in document.entities:
            keys.add(entity_key(document, entity))
    return keys
