"""Predicted entities in the form that a run stores."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from keras_ner.corpus.document import Document, Span

Predictions = dict[str, Any]  # by document id; offsets and labels, never text


def as_predictions(documents: Iterable[Document]) -> Predictions:
    return {document.id: [list(span) for span in document.entities] for document in documents}


def with_predictions(documents: Iterable[Document], predictions: Predictions) -> list[Document]:
    """The documents with stored predictions as their entities."""
    return [replace(item, entities=tuple(Span(*span) for span in predictions[item.id])) for item in documents]
