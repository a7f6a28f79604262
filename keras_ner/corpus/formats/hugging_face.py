"""Records with `tokens` and `ner_tags`, as in Hugging Face's data sets."""

from collections.abc import Iterable, Iterator
from typing import Any

from keras_ner.corpus.document import Document
from keras_ner.corpus.formats.json_fields import checked, first_of, record_id
from keras_ner.corpus.formats.json_lines import json_line
from keras_ner.corpus.formats.options import Reading
from keras_ner.corpus.formats.records import Tagged, Word, checked_tag
from keras_ner.corpus.tags import OUTSIDE, Scheme, tags_of

_TAGS = ("ner_tags", "tags", "labels")


def has_tokens(record: dict[str, Any]) -> bool:
    """A record that also has a text counts only if its tokens have tags."""
    tokens, tags = first_of(record, "tokens"), first_of(record, *_TAGS)
    tagged = isinstance(tags, list) and any(isinstance(tag, str | int) for tag in tags)
    return isinstance(tokens, list) and (tagged or first_of(record, "text") is None)


def parse(record: dict[str, Any], where: str, reading: Reading) -> Tagged:
    tokens = [checked(token, str, "a token") for token in first_of(record, "tokens")]
    tags = [OUTSIDE] * len(tokens) if reading.texts_only else checked(first_of(record, *_TAGS), list, '"ner_tags"')
    pos = first_of(record, "pos_tags") or [""] * len(tokens)
    for name, values in (("tags", tags), ("POS tags", checked(pos, list, '"pos_tags"'))):
        if len(values) != len(tokens):
            raise ValueError(f"there are {len(tokens)} tokens and {len(values)} {name}")
    words = [Word(token, _tag(tag, reading), str(part)) for token, tag, part in zip(tokens, tags, pos, strict=True)]
    return Tagged(where, record_id(record), [words])


def lines(documents: Iterable[Document], scheme: Scheme) -> Iterator[str]:
    for document in documents:
        tokens = [document.text[start:end] for start, end in document.tokens]
        pos = {"pos_tags": document.pos} if document.pos else {}
        yield json_line({"id": document.id, "tokens": tokens, "ner_tags": tags_of(document, scheme), **pos})


def _tag(stated: Any, reading: Reading) -> str:
    if not isinstance(stated, int):
        return checked_tag(str(stated).strip())
    if not reading.tag_names:
        raise ValueError(
            "the tags are numbers, and the file does not say what they stand for. "
            "Name them in order: keras-ner convert FILE named.jsonl --tag-names O,B-PER,I-PER"
        )
    if not 0 <= stated < len(reading.tag_names):
        raise ValueError(f"there is a tag {stated}, and only {len(reading.tag_names)} tag names, counted from 0")
    return checked_tag(reading.tag_names[stated].strip())
