"""Sections on the terminal and in the results folder."""

import io
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from keras_ner.experiments.profiles import PROFILES
from keras_ner.report import text_formats
from keras_ner.report.parts import Figure, Section, Table


def show(sections: Sequence[Section]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an ASCII terminal has no "±"
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 132
    for section in sections:
        console.print("\n".join(section.preamble), end="\n\n")
        for table in section.report.tables:
            console.print(table.title, style="bold")
            for columns in _columns_that_fit(table, console.width):
                console.print(_grid(table, columns))
                console.print()
            for note in table.notes:
                console.print(note, style="dim", end="\n\n")
        if section.commands:
            console.print("\n  ".join([text_formats.MISSING, *section.commands]), soft_wrap=True, end="\n\n")


def _columns_that_fit(table: Table, width: int) -> list[list[int]]:
    """A table wider than the terminal is shown in parts, each with the row names, so that no number wraps."""
    widths = [2 + max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    parts = [[0]]
    for index in range(1, len(widths)):
        if table.header[index] == "Silva":
            continue
        pair = [index, index + 1] if "Silva" in table.header[index + 1 : index + 2] else [index]
        if len(parts[-1]) > 1 and sum(widths[column] for column in parts[-1] + pair) > width:
            parts.append([0])
        parts[-1] += pair
    return parts


def _grid(table: Table, columns: Sequence[int]) -> RichTable:
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index in columns:
        grid.add_column(table.header[index], justify="right" if index else "left", overflow="fold")
    for row in table.rows:
        grid.add_row(*(row[index] for index in columns))
    return grid


def write(sections: Sequence[Section], results: Path, name: str) -> list[Path]:
    """Write `tables/<name>.{md,tex,csv}` and `figures/<name>.png`, and return their paths."""
    written = []
    (results / "tables").mkdir(parents=True, exist_ok=True)
    for suffix, render in {
        "md": text_formats.markdown,
        "tex": text_formats.latex,
        "csv": text_formats.csv,
    }.items():
        written.append(results / "tables" / f"{name}.{suffix}")
        written[-1].write_text(render(sections), encoding="utf-8", newline="\n")
    # A figure left by an earlier call would no longer match the tables.
    for outdated in (f"{name}.png", *(f"{name}_{profile}.png" for profile in PROFILES)):
        (results / "figures" / outdated).unlink(missing_ok=True)
    for index, section in enumerate(sections):
        if section.report.figure:
            written.append(results / "figures" / (f"{name}_{section.profile}.png" if index else f"{name}.png"))
            _save_figure(section.report.figure, section.preamble, written[-1])
    return written


def _save_figure(figure: Figure, preamble: Sequence[str], path: Path) -> None:
    """A figure travels alone, so it carries its departures with it."""
    import matplotlib.figure

    canvas = matplotlib.figure.Figure(figsize=(8, 4.8), layout="constrained")
    figure.draw(canvas)
    canvas.suptitle(figure.title, fontweight="bold")
    canvas.supxlabel(textwrap.fill(" ".join(preamble), 130), fontsize=8, x=0.02, ha="left", parse_math=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    canvas.savefig(path, dpi=130, metadata={"Software": None})
