"""doccano's import format for sequence labelling. `json_lines` reads its exports."""

from collections.abc import Iterable, Iterator

from keras_ner.corpus.document import Document
from keras_ner.corpus.formats.json_lines import json_line


def lines(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        known = {} if document.confidence is None else {"confidence": document.confidence}
        yield json_line(
            {"id": document.id, "text": document.text, "label": list(map(list, document.entities)), **known}
        )
