"""Sections on the terminal and in the results folder."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from keras_ner.report import text_formats
from keras_ner.report.parts import Figure, Section


def show(sections: Sequence[Section]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 132
    for section in sections:
        console.print("\n".join(section.preamble), end="\n\n")
        for table in section.report.tables:
            grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
            for index, heading in enumerate(table.header):
                grid.add_column(heading, justify="right" if index else "left", overflow="fold")
            for row in table.rows:
                grid.add_row(*row)
            console.print(table.title, style="bold")
            console.print(grid)
            console.print("\n".join(table.notes), style="dim", end="\n\n")
        if section.command:
            console.print(f"{text_formats.MISSING}\n  {section.command}\n", soft_wrap=True)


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
