"""A JSON or JSON Lines file to its records, each handed to the format that its fields show."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pydantic_core import from_json  # unlike `json`, it stops at 200 levels of nesting

from keras_ner.corpus.formats import hugging_face, json_lines, label_studio, spacy_lists
from keras_ner.corpus.formats.options import NOT_ANNOTATED, Reading
from keras_ner.corpus.formats.records import Marked, Record, located
from keras_ner.errors import KerasNerError

Placed = tuple[str, Any]  # where a value stands, and the value


def looks_like_json(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*"|\[\s*(\{|\[\s*"|".*",\s*\{))', text))


def read_json(text: str, name: str, reading: Reading) -> Iterator[Record]:
    if _has_a_value_a_line(text):
        return read_values(lambda: _by_line(text, name), reading)
    whole = _parsed(text, name)
    if isinstance(whole, dict) and "text" not in whole and "data" not in whole:
        whole = whole.get("annotations", whole)  # as spaCy's annotation tools wrap their examples
    values = whole if isinstance(whole, list) and not spacy_lists.is_example(whole) else [whole]
    return read_values(lambda: numbered(values, name), reading)


def numbered(values: Iterable[Any], name: str) -> Iterator[Placed]:
    return ((f"{name}, document {number}", value) for number, value in enumerate(values, start=1))


def read_values(values: Callable[[], Iterable[Placed]], reading: Reading) -> Iterator[Record]:
    """In an export from Label Studio, a task that nobody has done is no evidence that its text has no entities."""
    is_export = True if reading.gold else None
    for where, value in values():
        with located(where):
            if label_studio.is_task(value) and not reading.texts_only and not label_studio.annotations(value):
                if is_export is None:
                    is_export = any(label_studio.is_task(v) and label_studio.annotations(v) for _, v in values())
                if is_export:
                    reading.notes[NOT_ANNOTATED] += 1
                    continue
            record = _record(value, where, reading)
        yield record


def _record(value: Any, where: str, reading: Reading) -> Record:
    if isinstance(value, str):
        return Marked(where, None, value)
    if spacy_lists.is_example(value):
        return spacy_lists.parse(value, where, reading)
    if not isinstance(value, dict):
        raise ValueError('this is not a document like {"text": "...", "entities": [...]}')
    if label_studio.is_task(value):
        return label_studio.parse(value, where, reading)
    return (hugging_face if hugging_face.has_tokens(value) else json_lines).parse(value, where, reading)


def _has_a_value_a_line(text: str) -> bool:
    """Within a single value, a comma stands between a closing bracket and the next opening one."""
    return bool(re.search(r"[}\]][ \t]*[\r\n][\s\ufeff]*[{[]", text)) and not re.match(r"\s*[{[]\s*[\r\n]", text)


def _by_line(text: str, name: str) -> Iterator[Placed]:
    for number, line in enumerate(re.finditer(r"([^\r\n]*)(\r\n?|\n|$)", text), start=1):
        if line[1].strip():
            yield f"{name}, line {number}", _parsed(line[1], f"{name}, line {number}", one_line=True)


def _parsed(text: str, where: str, *, one_line: bool = False) -> Any:
    try:
        return from_json(text.lstrip("\ufeff"))
    except ValueError as error:
        cause = str(error).replace("recursion limit exceeded", "more than 200 levels of nesting")
        raise KerasNerError(
            f"{where}: not valid JSON: {cause.replace('line 1 ', '') if one_line else cause}."
        ) from error
