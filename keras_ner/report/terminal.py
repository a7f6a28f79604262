"""Sections and tables on standard output."""

import io
import sys
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from keras_ner.report import text_formats
from keras_ner.report.parts import Section, Table

_AUTHORS = {"Silva", "Chaves"}  # such a column stays with ours, on its left


def show(sections: Sequence[Section]) -> None:
    console = _console()
    for section in sections:
        console.print("\n".join(section.preamble), end="\n\n")
        show_tables(section.report.tables)
        if section.commands:
            console.print("\n  ".join([text_formats.MISSING, *section.commands]), soft_wrap=True, end="\n\n")


def show_tables(tables: Sequence[Table]) -> None:
    console = _console()
    for table in tables:
        console.print(table.title, style="bold")
        for columns in _columns_that_fit(table, console.width):
            console.print(_grid(table, columns))
            console.print()
        for note in table.notes:
            console.print(note, style="dim", end="\n\n")


def _console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an ASCII terminal has no "±"
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 132
    return console


def _columns_that_fit(table: Table, width: int) -> list[list[int]]:
    """A table wider than the terminal is shown in parts, each with the row names, so that no number wraps."""
    if table.is_prose:
        return [list(range(len(table.header)))]
    widths = [2 + max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    parts = [[0]]
    for index in range(1, len(widths)):
        if table.header[index] in _AUTHORS:
            continue
        pair = [index, index + 1] if _AUTHORS.intersection(table.header[index + 1 : index + 2]) else [index]
        if len(parts[-1]) > 1 and sum(widths[column] for column in parts[-1] + pair) > width:
            parts.append([0])
        parts[-1] += pair
    return parts


def _grid(table: Table, columns: Sequence[int]) -> RichTable:
    grid = RichTable(
        box=box.SIMPLE_HEAD, show_header=any(table.header), show_edge=False, pad_edge=False, collapse_padding=True
    )
    for index in columns:
        grid.add_column(
            table.header[index], justify="right" if index and not table.is_prose else "left", overflow="fold"
        )
    for row in table.rows:
        grid.add_row(*(row[index] for index in columns))
    return grid
