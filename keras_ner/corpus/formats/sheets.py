"""Spreadsheets as rows of text: CSV, TSV and xlsx. A cell is read as the spreadsheet shows it."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from itertools import islice
from typing import Any, BinaryIO

from keras_ner.corpus.formats.records import Reading, heading, refusal
from keras_ner.corpus.text_file import MAX_FILE_BYTES
from keras_ner.errors import KerasNerError

type Rows = Sequence[Sequence[str]]

SEPARATORS = "\t,;|"
HEADER_WITHIN_ROWS = 50

_TOTAL = re.compile(r"((sub ?)?total|totais|soma)( geral| de \w+)?:?( \d+)?")
_XLSX_ROWS = 1_048_576
_XLSX_CELL = 32_767  # characters
# What a spreadsheet would run as a formula. An apostrophe before it keeps it text.
_FORMULA = re.compile(r"'*(=|[-+@].)", re.DOTALL)
_XLSX_FORMULA = re.compile(rb"<(\w+:)?f[ >]")

# The parts of a number format (ECMA-376, part 1, 18.8.31): quoted, escaped or bracketed text, padding, and codes.
_FORMAT_PART = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|[_*].|AM/PM|General|y+|m+|d+|h+|s+|.', re.IGNORECASE)
# These two built-in formats follow the reader's country, which we take to be Brazil or Portugal.
_LOCAL_DATES = {"mm-dd-yy": "dd/mm/yyyy", "m/d/yy h:mm": "dd/mm/yyyy hh:mm"}
_MONTHS = (
    *("janeiro", "fevereiro", "março", "abril", "maio", "junho"),
    *("julho", "agosto", "setembro", "outubro", "novembro", "dezembro"),
)
_WEEKDAYS = ("segunda-feira", "terça-feira", "quarta-feira", "quinta-feira", "sexta-feira", "sábado", "domingo")


def cells(line: str, separator: str) -> list[str]:
    """The cells of a `line` between each `separator`. It is parsed alone, so an open quote swallows no other line."""
    if line.count('"') > 1:  # a lone quote is a word
        csv.field_size_limit(MAX_FILE_BYTES)
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    else:
        row = line.split(separator)
    row = [cell.strip() for cell in row]
    if "'" in line:
        for index, cell in enumerate(row):
            if cell.startswith("'") and _FORMULA.match(cell):
                row[index] = cell[1:]
    return row


def first_rows(text: str, separator: str) -> Rows:
    """The rows of `text` that may hold a header, divided at `separator`, and one more."""
    lines = islice(io.StringIO(text[:200_000].replace("\r\r\n", "\n"), newline=None), HEADER_WITHIN_ROWS + 1)
    return [cells(line[:10_000], separator) for line in lines]


def width_of(row: Sequence[str]) -> int:
    """How many cells of the `row` are filled."""
    return sum(1 for cell in row if cell.strip())


def column_of(headings: Sequence[str], wanted: Sequence[str]) -> int | None:
    """The index among `headings` of the first of the `wanted` ones that is there."""
    for name in wanted:
        if name in headings:
            return headings.index(name)
    return None


def without_total(rows: Rows, content_column: int, reading: Reading) -> Rows:
    """The `rows` without a last one that says "Total" and holds only numbers, which the notes of `reading` count.

    That word alone in the `content_column` is a text.
    """
    last = next(index for index in reversed(range(len(rows))) if width_of(rows[index]))
    label, *others = [cell for cell in rows[last] if cell.strip()]
    if not _TOTAL.fullmatch(heading(label)) or any(letter.isalpha() for letter in "".join(others).replace("R$", "")):
        return rows
    if not others and rows[last].index(label) == content_column:
        return rows
    reading.notes["rows of totals left out"] += 1
    return rows[:last]


def quoted_rows(text: str, name: str, separator: str) -> Rows:
    """The rows of `text`, from the file `name`, where a cell in quotes may hold the `separator` and line breaks."""
    csv.field_size_limit(MAX_FILE_BYTES)
    source = io.StringIO(text.rstrip("\ufeff\r\n"), newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return list(reader)
    except csv.Error as error:
        raise refusal(f"{name}, line {reader.line_num}", f"a quote is open or out of place ({error})") from error


def csv_lines(rows: Iterable[Sequence[str]], separator: str) -> Iterator[str]:
    """The `rows`, a line each, with `separator` between their cells."""
    yield "\ufeff"  # without a byte-order mark, Excel reads UTF-8 as Windows-1252
    for row in rows:
        safe = []
        for cell in row:
            cell = re.sub(r"[\r\n]", " ", cell).strip()
            safe.append(f"'{cell}" if _FORMULA.match(cell) else cell)
        line = io.StringIO()
        csv.writer(line, delimiter=separator).writerow(safe)
        yield line.getvalue()


def read_workbook(archive: zipfile.ZipFile, content: bytes, name: str) -> dict[str, Rows]:
    """The rows of each visible sheet in the `content` of the file `name`, which is open as an `archive`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions
            sheets = _visible_sheets(content, with_formulas=False)
            members = [member for member in archive.namelist() if "worksheets/" in member]
            if any(_XLSX_FORMULA.search(archive.read(member)) for member in members):
                _check_formulas(sheets, _visible_sheets(content, with_formulas=True), name)
            workbook: dict[str, Rows] = {}
            for sheet in sheets:
                where = f"{name}, sheet {sheet.title}"
                rows = []
                for row in sheet.iter_rows():
                    rows.append([_shown(cell, where) for cell in row])
                workbook[sheet.title] = rows
            return workbook
    except KerasNerError:
        raise
    except Exception as error:  # the zip's, the XML's and openpyxl's own share no other base
        raise refusal(name, f"this xlsx workbook is damaged ({type(error).__name__})") from error


def _visible_sheets(content: bytes, *, with_formulas: bool) -> list[Any]:
    import openpyxl

    workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=not with_formulas)
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly, which would hide rows
    return [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def _check_formulas(sheets: Sequence[Any], with_formulas: Sequence[Any], name: str) -> None:
    for sheet, same_sheet in zip(sheets, with_formulas, strict=True):
        for row, same_row in zip(sheet.iter_rows(), same_sheet.iter_rows(), strict=True):
            for cell, formula in zip(row, same_row, strict=True):
                if formula.data_type == "f" and cell.value is None and cell.data_type != "str":
                    raise refusal(
                        f"{name}, sheet {sheet.title}, cell {formula.coordinate}",
                        "a formula has no saved value. Open the file in a spreadsheet and save it again",
                    )


def _shown(cell: Any, where: str) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")
    if isinstance(value, bool):
        return str(value).upper()
    number_format = _LOCAL_DATES.get(cell.number_format, cell.number_format)
    sections: list[list[str]] = [[]]  # for positive numbers, negative numbers and zero
    for part in _FORMAT_PART.findall(number_format):
        if part == ";":
            sections.append([])
        else:
            sections[-1].append(part)
    if not isinstance(value, int | float):
        return _shown_date(value, sections[0])
    if {"E", "e"} & set(sections[0]) or {"?", "/"} <= set(sections[0]):
        raise refusal(
            f"{where}, cell {cell.coordinate}",
            f"the number format {number_format!r} is not read. Format the cell as text, or save the sheet as CSV",
        )
    sign, parts = "-" if value < 0 else "", sections[0]
    if value < 0 and len(sections) > 1:
        sign, parts = "", sections[1]
    if value == 0 and len(sections) > 2:
        parts = sections[2]
    shown = _shown_number(abs(value), parts, has_decimal_comma="R$" in number_format or "-416]" in number_format)
    return sign + shown.strip()


def _literal(part: str) -> str:
    """What a part of a format shows if it is no code. Brackets hold a colour, a locale, or a currency: [$R$-416]."""
    if part.startswith("[$"):
        return part[2:-1].partition("-")[0]
    if len(part) > 1 and part[0] in "[_*":
        return ""
    if part.startswith('"'):
        return part[1:-1]
    return part.removeprefix("\\")


def _shown_number(value: float, parts: list[str], *, has_decimal_comma: bool) -> str:
    places = [index for index, part in enumerate(parts) if part in ("0", "#", "?")]
    if not places:
        general = f"{value:.15g}" if isinstance(value, float) and not value.is_integer() else str(int(value))
        return "".join(general if part.lower() in ("general", "@") else _literal(part) for part in parts)
    first, last = places[0], places[-1]
    digits = parts[first : last + 1]
    if digits.count(".") != 1:  # a mask such as 000.000.000-00 has no decimal point
        whole_parts, fraction_parts = digits, []
    else:
        whole_parts, fraction_parts = digits[: digits.index(".")], digits[digits.index(".") + 1 :]
    number = Decimal(str(value)) * 100 ** parts.count("%")
    number = number.quantize(Decimal(10) ** -len(fraction_parts), ROUND_HALF_UP)
    whole, _, fraction = f"{number:f}".partition(".")
    whole = whole.lstrip("0").zfill(whole_parts.count("0"))
    fraction = fraction.rstrip("0").ljust(fraction_parts.count("0"), "0")
    thousands, point = ".," if has_decimal_comma else ",."
    shown = _in_mask(whole, whole_parts)
    if "," in whole_parts:
        shown = re.sub(r"(?<=\d)(?=(\d{3})+$)", thousands, whole)
    if fraction:
        shown += point + fraction
    return "".join([*map(_literal, parts[:first]), shown, *map(_literal, parts[last + 1 :])])


def _in_mask(digits: str, mask: list[str]) -> str:
    """The digits, filled into a mask such as 00000-000 from the right."""
    shown = ""
    for part in reversed(mask):
        if part in ("0", "#", "?"):
            digits, shown = digits[:-1], digits[-1:] + shown
        else:
            shown = _literal(part) + shown
    return digits + shown


def _shown_date(value: date | time | timedelta, parts: list[str]) -> str:
    day_zero = datetime(1899, 12, 30)
    if isinstance(value, timedelta):
        moment = day_zero + value
    elif isinstance(value, time):
        moment = datetime.combine(day_zero, value)
    else:
        moment = datetime.fromisoformat(value.isoformat())
    codes = [part.lower() for part in parts]
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    hours = str((moment - day_zero) // timedelta(hours=1))
    month, weekday = _MONTHS[moment.month - 1], _WEEKDAYS[moment.weekday()]
    shown = {"yyyy": str(moment.year), "yy": f"{moment:%y}", "mmmm": month, "mmm": month[:3]}
    shown |= {"dddd": weekday, "ddd": weekday[:3], "[h]": hours, "[hh]": hours.zfill(2)}
    shown["am/pm"] = "AM" if moment.hour < 12 else "PM"
    for code, number in {"d": moment.day, "m": moment.month, "h": hour, "s": moment.second}.items():
        shown |= {code: str(number), 2 * code: f"{number:02}"}
    pieces = []
    for index, code in enumerate(codes):
        before = [other for other in codes[:index] if other in shown][-1:]
        after = [other for other in codes[index + 1 :] if other in shown][:1]
        is_minute = code in ("m", "mm") and ("h" in "".join(before) or "s" in "".join(after))
        if is_minute:
            pieces.append(str(moment.minute).zfill(len(code)))
        else:
            pieces.append(shown.get(code, _literal(parts[index])))
    return "".join(pieces).strip()


def write_workbook(rows: Iterable[Sequence[str]], file: BinaryIO) -> None:
    """Writes the `rows` to `file` as one sheet of text cells."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    for number, row in enumerate(rows, start=1):
        if number > _XLSX_ROWS:
            raise KerasNerError(f"An xlsx sheet holds {_XLSX_ROWS:,} rows at most. Write a .csv file instead.")
        for column, value in enumerate(row, start=1):
            if ILLEGAL_CHARACTERS_RE.search(value) or len(value) > _XLSX_CELL:
                raise refusal(f"Document {row[0]}", f"xlsx cannot hold {value[:40]!r}. Write a .csv file instead")
            cell = sheet.cell(number, column, value)
            cell.data_type = "s"  # text, even if it reads "=1+1"
            cell.number_format = "@"  # and even after it is edited
    workbook.save(file)
