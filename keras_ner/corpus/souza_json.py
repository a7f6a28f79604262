"""HAREM as converted by Souza, Nogueira and Lotufo: a JSON list of texts with character offsets."""

import json
from pathlib import Path

from keras_ner.corpus.document import Document, Span
from keras_ner.corpus.text_file import read_text
from keras_ner.corpus.tokens import tokenize


def read_souza_json(path: Path) -> list[Document]:
    return [
        Document(
            item["doc_id"],
            item["doc_text"],
            tokenize(item["doc_text"]),
            tuple(Span(entity["start_offset"], entity["end_offset"], entity["label"]) for entity in item["entities"]),
        )
        for item in json.loads(read_text(path))
    ]
