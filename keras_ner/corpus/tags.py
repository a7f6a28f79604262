"""Entities to BIO tags and back (Silva, section 2.4.1)."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from keras_ner.corpus.document import Document, Span

OUTSIDE = "O"


def is_tag(tag: str) -> bool:
    return tag == OUTSIDE or (tag[:2] in ("B-", "I-") and len(tag) > 2)


def tag_set(labels: Iterable[str]) -> list[str]:
    return [OUTSIDE, *(f"{prefix}-{label}" for label in sorted(set(labels)) for prefix in "BI")]


def may_follow(previous: str, tag: str) -> bool:
    """An `I-` only continues an entity of its own class. A text starts as if after an O."""
    return not tag.startswith("I-") or previous in (tag, f"B-{tag[2:]}")


def chunks(tags: Sequence[str]) -> list[Span]:
    """The entities of a tag sequence, with offsets in tokens.

    As in conlleval, an `I-` that continues nothing opens an entity, so IOB1 reads correctly too.
    """
    found: list[Span] = []
    for position, tag in enumerate(tags):
        if tag == OUTSIDE:
            continue
        prefix, label = tag.split("-", 1)
        if prefix == "I" and found and found[-1].end == position and found[-1].label == label:
            found[-1] = found[-1]._replace(end=position + 1)
        else:
            found.append(Span(position, position + 1, label))
    return found


def with_tags(document: Document, tags: Sequence[str]) -> Document:
    """The document with the entities that `tags`, one per token, spell."""
    tokens = document.tokens
    entities = (Span(tokens[start][0], tokens[end - 1][1], label) for start, end, label in chunks(tags))
    return replace(document, entities=tuple(entities))


def tags_of(document: Document) -> list[str]:
    """One BIO tag per token. A token takes the label of an entity that covers any part of it."""
    starts = [start for start, _ in document.tokens]
    ends = [end for _, end in document.tokens]
    tags = [OUTSIDE] * len(starts)
    for start, end, label in document.entities:
        first = bisect_right(ends, start)
        for position in range(first, bisect_left(starts, end)):
            tags[position] = f"{'B' if position == first else 'I'}-{label}"
    return tags
