"""Which format a file is in. The content decides; the name only breaks ties."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from keras_ner.corpus.formats import conll, json_records, sheets, spacy_lists, text_table, token_table
from keras_ner.corpus.formats.harem_xml import read_harem_xml
from keras_ner.corpus.formats.options import Reading
from keras_ner.corpus.formats.records import Marked, Record
from keras_ner.corpus.text_file import decode
from keras_ner.errors import KerasNerError

_JSON, _CONLL, _TABLES = (".json", ".jsonl", ".ndjson"), (".conll", ".iob", ".iob2", ".bio"), (".csv", ".tsv")
SUFFIXES = (*_JSON, *_CONLL, *_TABLES, ".xlsx", ".xml", ".txt")  # what is read from a folder
_OTHER_PROGRAMS = (b"%PDF", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"\x1f\x8b")  # PDF, old Office files, RTF, gzip


def read_records(content: bytes, name: str, reading: Reading) -> Iterable[Record]:
    if sheets.is_workbook(content):
        return _workbook(content, name, reading)
    if content.startswith(_OTHER_PROGRAMS):
        raise KerasNerError(f"{name} is in another program's format. Save it as text, CSV or xlsx.")
    text, suffix = decode(content, name), PurePath(name).suffix.lower()
    if not text.strip():
        return []
    if suffix == ".xml" or re.match(r"\s*<(\?xml|!DOCTYPE colHAREM|colHAREM|DOC[ >])", text):
        return read_harem_xml(text, name)
    if suffix == ".py" or spacy_lists.is_python_list(text):
        examples = spacy_lists.python_list(text, name)
        return json_records.read_values(lambda: json_records.numbered(examples, name), reading)
    if suffix in _JSON or json_records.looks_like_json(text):
        return json_records.read_json(text, name, reading)
    if not reading.column and (not reading.lines or suffix in (*_CONLL, *_TABLES)):
        if separator := token_table.find_separator(text, reading):
            return token_table.read_separated(text, name, separator, reading)
        if (separator := conll.find_separator(text)) or suffix in _CONLL:
            return conll.read_conll(text, name, separator or "\t", reading)
    if suffix in _TABLES or reading.column:
        return text_table.read_text_table(text_table.separated_rows(text, name, reading), f"{name}, row", reading)
    if reading.lines:
        lines = enumerate(re.split(r"\r\n?|\n", text.rstrip("\r\n")), start=1)
        return (Marked(f"{name}, line {number}", None, line) for number, line in lines)
    return [Marked(name, PurePath(name).name, text)]


def _workbook(content: bytes, name: str, reading: Reading) -> Iterator[Record]:
    """Every sheet that has a known header."""
    workbook, unknown = sheets.read_workbook(content, name), 0
    filled = {title: rows for title, rows in workbook.items() if any(map(any, rows))}
    for title, rows in filled.items():
        place = f"{name}, sheet {title}, row"
        if not reading.column and token_table.find_header(rows, reading):
            yield from token_table.read_token_table(rows, place, reading)
        elif text_table.find_header(rows, reading):
            yield from text_table.read_text_table(rows, place, reading)
        else:
            unknown += 1
    if unknown == len(filled):
        raise text_table.no_header(name, reading)
    if unknown:
        reading.notes["sheets left out because they have no known header"] += unknown
