"""Spreadsheets as rows of text: CSV, TSV and xlsx."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from typing import Any, BinaryIO

from keras_ner.corpus.text_file import check_size
from keras_ner.errors import KerasNerError

SEPARATORS = "\t,;|"
HEADER_WITHIN_ROWS = 50
TEXT_HEADINGS = ("text", "texto", "relato", "historico", "narrativa", "descricao", "conteudo", "content")
_XLSX_ROWS, _XLSX_CELL = 1_048_576, 32_767
# What a spreadsheet would run as a formula. An apostrophe before it keeps it text.
_FORMULA = re.compile(r"'*(=|[-+@].)", re.DOTALL)

Rows = Sequence[Sequence[str]]


def heading(cell: str) -> str:
    """Without letter case, accents and spacing."""
    letters = unicodedata.normalize("NFKD", cell[:200].casefold().replace("_", " "))
    return " ".join("".join(letter for letter in letters if not unicodedata.combining(letter)).split())


def first_lines(text: str) -> list[str]:
    """Those that may hold a header."""
    return [line[:10_000] for line in islice(io.StringIO(text[:1_000_000], newline=None), HEADER_WITHIN_ROWS)]


def cells(line: str, separator: str) -> list[str]:
    """A line parsed alone, so that an unclosed quote cannot swallow the rows below it."""
    quoting: Any = csv.QUOTE_NONE if line.count('"') == 1 else csv.QUOTE_MINIMAL  # a lone quote is a word
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True, quoting=quoting), [])
    except csv.Error as error:
        raise ValueError(error) from error
    return [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in map(str.strip, row)]


def csv_lines(rows: Iterable[Sequence[str]], separator: str) -> Iterator[str]:
    yield "\ufeff"  # without a byte-order mark, Excel reads UTF-8 as Windows-1252
    for row in rows:
        line = io.StringIO()
        plain = (re.sub(r"[\r\n]", " ", cell).strip() for cell in row)
        csv.writer(line, delimiter=separator).writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in plain)
        yield line.getvalue()


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def read_workbook(content: bytes, name: str) -> dict[str, Rows]:
    """The rows of each visible sheet. A formula gives the value that was saved with it."""
    import openpyxl

    try:
        check_size(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()), name)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions
            sheets = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state them wrongly, which would hide rows
            return {s.title: [list(map(_text, row)) for row in s.values] for s in sheets if s.sheet_state == "visible"}
    except KerasNerError:
        raise
    except Exception as error:  # the zip's, the XML's and openpyxl's own share no other base
        raise KerasNerError(f"{name} is not an xlsx workbook, or is damaged ({type(error).__name__}).") from error


def write_workbook(rows: Iterable[Sequence[str]], file: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    for number, row in enumerate(rows, start=1):
        if number > _XLSX_ROWS:
            raise KerasNerError(f"An xlsx sheet holds {_XLSX_ROWS:,} rows at most. Write a .csv file instead.")
        for column, value in enumerate(row, start=1):
            if ILLEGAL_CHARACTERS_RE.search(value) or len(value) > _XLSX_CELL:
                raise KerasNerError(f"Document {row[0]}: xlsx cannot hold {value[:40]!r}. Write a .csv file instead.")
            cell = sheet.cell(number, column, value)
            cell.data_type, cell.number_format = "s", "@"  # text, even if it reads "=1+1" and is edited
    workbook.save(file)


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value).replace("_x000D_", "\r")
