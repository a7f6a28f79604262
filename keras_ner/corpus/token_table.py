"""Tables with one token a row, such as Silva's files (Table 5.2)."""

import csv
import io
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from keras_ner.corpus.document import Document
from keras_ner.corpus.tags import is_tag, with_tags
from keras_ner.corpus.text_file import read_text
from keras_ner.errors import KerasNerError

_HEADINGS = {
    "document": ("doc #", "doc", "document", "documento"),
    "word": ("word", "token", "palavra"),
    "tag": ("tag", "label", "etiqueta"),
    "pos": ("pos",),
}
_REQUIRED = {"document", "word", "tag"}
_HEADER_WITHIN_LINES = 50


class _Row(NamedTuple):
    document: str
    word: str
    tag: str
    pos: str | None = None


def read_token_table(path: Path) -> list[Document]:
    """Read a table of documents, words, BIO tags and, optionally, POS tags."""
    documents = []
    for name, group in groupby(_rows(path), key=lambda row: row.document):
        rows = list(group)
        pos = [row.pos for row in rows if row.pos]
        document = Document.from_words(name, [row.word for row in rows], pos or None)
        documents.append(with_tags(document, [row.tag for row in rows]))
    if not documents:
        raise KerasNerError(f"{path} has no tokens below its header.")
    return documents


def _rows(path: Path) -> Iterator[_Row]:
    lines = io.StringIO(read_text(path), newline="").readlines()
    header, separator, columns = _find_header(path, lines)
    headings = _cells(lines[header], separator)
    current, seen = "", set()
    for number, line in enumerate(lines[header + 1 :], start=header + 2):
        try:
            cells = _cells(line, separator)
            if not any(cells) or cells == headings:
                continue
            values = {role: cells[at] if at < len(cells) else "" for role, at in columns.items()}
            # Spreadsheets often name a document on its first row alone.
            values["document"] = values["document"] or current
            row = _checked(values, line)
            if row.document != current and row.document in seen:
                raise ValueError(f"document {row.document!r} goes on after another one")
        except (csv.Error, ValueError) as error:
            raise KerasNerError(f"{path}, line {number}: {error}.") from error
        current = row.document
        seen.add(current)
        yield row


def _checked(values: dict[str, str], line: str) -> _Row:
    for role, value in values.items():
        if not value:
            hint = ", perhaps because a quote is left open" if line.count('"') % 2 else ""
            raise ValueError(f"the {role} column is empty{hint}")
    tag = values["tag"][0].upper() + values["tag"][1:]
    if not is_tag(tag):
        raise ValueError(f"{values['tag']!r} is not a tag like O, B-PES or I-PES")
    return _Row(**{**values, "tag": tag})


def _cells(line: str, separator: str) -> list[str]:
    # A line is parsed alone, so that an unclosed quote cannot swallow the rows below it.
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, dict[str, int]]:
    """The header's index, the separator, and the column of each role."""
    for index, line in enumerate(islice(lines, _HEADER_WITHIN_LINES)):
        for separator in "\t,;|":
            cells = [" ".join(cell.casefold().split()) for cell in _cells(line[:10_000], separator)]
            columns = {role: cells.index(name) for role, names in _HEADINGS.items() for name in names if name in cells}
            if columns.keys() >= _REQUIRED:
                return index, separator, columns
    raise KerasNerError(
        f"{path} has no header like 'Doc #, Word, Tag' or 'documento, token, etiqueta' "
        f"in its first {_HEADER_WITHIN_LINES} lines."
    )
