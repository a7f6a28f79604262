import json

import pytest

from keras_ner.corpus.formats.options import Reading
from keras_ner.corpus.reading import Corpus


@pytest.fixture
def corpus(tmp_path):
    """A file of text, or of one JSON value, as a `Corpus`."""

    def corpus(content, name="corpus.txt", encoding="utf-8", **options):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return Corpus(tmp_path / name, Reading(**options))

    return corpus


@pytest.fixture(scope="session")
def seen():
    """Each document's words and its entities' (text, label)."""
    return lambda documents: [(d.words, [(d.text[e.start : e.end], e.label) for e in d.entities]) for d in documents]
