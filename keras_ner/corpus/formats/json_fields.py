"""Fields of a JSON record, with their types checked."""

from collections.abc import Mapping
from typing import Any

from keras_ner.corpus.document import Span

_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "an object"}


def first_of(record: Mapping[str, Any], *names: str) -> Any:
    """The first of these fields that holds anything, in any letter case."""
    fields = {str(name).casefold(): value for name, value in record.items()}
    found = [fields[name] for name in names if fields.get(name) is not None]
    return next((value for value in found if value != []), found[0] if found else None)


def checked(value: Any, kind: type, name: str) -> Any:
    if not isinstance(value, list | tuple if kind is list else kind):
        raise ValueError(f"{name} is {'missing' if value is None else f'not {_KINDS[kind]}'}")
    return value


def record_id(record: Mapping[str, Any]) -> str | None:
    stated = first_of(record, "id", "doc_id")
    return None if stated is None else str(stated)


def probability(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 <= value <= 1 else None


def span(stated: Any) -> Span:
    """From `[start, end, label]`, or from an object with those fields under any tool's names."""
    text = score = None
    if isinstance(stated, dict):
        start, end = first_of(stated, "start", "start_offset"), first_of(stated, "end", "end_offset")
        label = first_of(stated, "label", "labels", "entity_group", "type")
        text, score = stated.get("text"), probability(stated.get("score"))
    elif isinstance(stated, list | tuple) and len(stated) == 3:
        start, end, label = stated
    else:
        raise ValueError(f"{str(stated)[:60]!r} is not an entity with a start, an end and a label")
    if isinstance(label, list) and len(label) == 1:
        (label,) = label
    if not isinstance(label, str) or not label.strip():
        raise ValueError(f"the entity at {start} needs one label, as text")
    return Span(offset(start), offset(end), label, text if isinstance(text, str) else None, score)


def offset(value: Any) -> int:
    """Tables that became JSON hold 7 as 7.0 or "7"."""
    if not (digits := str(value).strip().removesuffix(".0")).removeprefix("-").isdecimal():
        raise ValueError(f"an entity's start and end must be whole numbers, not {str(value)[:40]!r}")
    return int(digits)
