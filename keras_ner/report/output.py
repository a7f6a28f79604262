"""Sections as files: Markdown, LaTeX, CSV and PNG. Whatever a label holds stays text in each."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pylatexenc.latexencode import unicode_to_latex

from keras_ner.experiments.profiles import PROFILES
from keras_ner.output_file import output_file
from keras_ner.phrases import printable
from keras_ner.report.parts import MISSING_RUNS, Entry, Figure, Section, Table

_MARKDOWN_SYNTAX = re.compile(r"([\\`*_<>|$&]|\](?=\())")
_FORMULA_START = r"^(?=[=+@-])"
_OTHER_LETTERS = re.compile(r"([^\W\x00-\xff]+)")  # beyond Latin-1, which LaTeX's default fonts lack
_LATEX_ROWS = 40  # that fit a page
_LATEX_HEADING = 16  # characters. A longer heading such as bert:ENCODER gets two lines


def write(sections: Sequence[Section], results: Path, name: str) -> list[Path]:
    """Write the `sections` to `tables/<name>.{md,tex,csv}` and `figures/<name>.png` in `results`. Returns the paths."""
    written = []
    for suffix, render in {"md": markdown, "tex": latex, "csv": csv}.items():
        path = results / "tables" / f"{name}.{suffix}"
        with output_file(path) as file:
            file.write(render(sections).encode())
        written.append(path)

    # A figure left by an earlier call would no longer match the tables.
    outdated = [name]
    for profile in PROFILES:
        outdated += [f"{name}_{profile}", f"{name}_{profile}-modified"]
    for stem in outdated:
        (results / "figures" / f"{stem}.png").unlink(missing_ok=True)

    for place, section in enumerate(sections):
        if section.report.figure:
            path = results / "figures" / figure_name(name, section, place)
            save_figure(section.report.figure, section.preamble, path)
            written.append(path)
    return written


def figure_name(script: str, section: Section, place: int) -> str:
    """The file of the figure of a `script`'s `section`. Past the first `place`, it names the profile."""
    return f"{script}_{section.profile}.png" if place else f"{script}.png"


def save_figure(figure: Figure, preamble: Sequence[str], path: Path) -> None:
    """Draw the `figure` at `path`. It travels alone, so it carries the `preamble` with its departures."""
    import matplotlib.figure

    canvas = matplotlib.figure.Figure(figsize=(8, 4.8), layout="constrained")
    figure.draw(canvas)
    canvas.suptitle(figure.title, fontweight="bold")
    footer = textwrap.fill(printable(" ".join(preamble)), 130)
    canvas.supxlabel(footer, fontsize=8, x=0.02, ha="left", parse_math=False)
    with output_file(path) as file:
        canvas.savefig(file, format="png", dpi=130, metadata={"Software": None})


def markdown(sections: Sequence[Section]) -> str:
    """The `sections` without their figures."""
    blocks: list[str] = []
    for section in sections:
        blocks += map(markdown_text, section.preamble)
        for table in section.report.tables:
            blocks.append(f"**{markdown_text(table.title)}**")
            blocks.append(markdown_grid(table.escaped(markdown_text), "---" if table.is_prose else "---:"))
            blocks += map(markdown_text, table.notes)
        if section.commands:
            blocks.append(MISSING_RUNS)
            blocks.append("\n".join(f"    {printable(command)}" for command in section.commands))
    return "\n\n".join(blocks) + "\n"


def markdown_grid(grid: Sequence[Sequence[str]], alignment: str) -> str:
    """A `grid` of Markdown whose first row is the header. The `alignment` is that of all columns but the first."""
    header, *rows = grid
    rule = ["---", *[alignment] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def markdown_text(text: str) -> str:
    """The `text`, so that none of it is read as markup."""
    return _MARKDOWN_SYNTAX.sub(r"\\\1", printable(text))


def latex(sections: Sequence[Section]) -> str:
    """The tables of the `sections`, each with its preamble and notes below it."""
    lines = [r"% Needs \usepackage{booktabs} and \usepackage{adjustbox}."]
    for section in sections:
        for table in section.report.tables:
            for first in range(0, len(table.rows), _LATEX_ROWS):
                title = f"{table.title} (continued)" if first else table.title
                page = replace(table, title=title, rows=table.rows[first : first + _LATEX_ROWS])
                lines += _latex_table(page, section.preamble)
    if any(map(_OTHER_LETTERS.search, lines)):
        lines.insert(1, "% Some of its letters need XeLaTeX or LuaLaTeX, and a font that has them.")
    return "\n".join(lines) + "\n"


def _latex_table(table: Table, preamble: Sequence[str]) -> list[str]:
    _, *cells = table.escaped(_latex_cell)
    header, *rows = [" & ".join(row) + r" \\" for row in (map(_latex_heading, table.header), *cells)]
    columns = ""
    for column in range(len(table.header)):
        if table.is_long(column):
            columns += "p{9cm}"
        else:
            columns += "r" if column else "l"
    footer = _latex_text(" ".join([*preamble, *table.notes]))
    return [
        r"\begin{table}[htbp]",
        rf"\caption{{{_latex_text(table.title)}}}\smallskip",
        r"\centering\begin{adjustbox}{max width=\linewidth}",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}\end{adjustbox}\par\smallskip",
        rf"{{\raggedright\footnotesize {footer}\par}}",
        r"\end{table}",
    ]


def _latex_text(text: str) -> str:
    parts = _OTHER_LETTERS.split(printable(text))  # every second part is such letters, which stay as they are
    parts[::2] = [unicode_to_latex(part, unknown_char_warning=False) for part in parts[::2]]
    return "".join(parts)


def _latex_heading(text: str) -> str:
    model, colon, encoder = text.partition(":")
    if len(text) <= _LATEX_HEADING or not encoder:
        return _latex_cell(text)
    return rf"\shortstack[r]{{{_latex_cell(model + colon)}\\{_latex_cell(encoder)}}}"


def _latex_cell(text: str) -> str:
    if text.startswith(("[", "*")):
        return "{}" + _latex_text(text)  # after a row's end, it would open an argument
    return _latex_text(text)


def csv(sections: Sequence[Section]) -> str:
    """A line for each number in the `sections`."""
    import pandas as pd

    lines = []
    for section in sections:
        for table in section.report.tables:
            lines += [(section.profile, *entry) for entry in table.entries]
    frame = pd.DataFrame(lines, columns=["profile", *Entry._fields])
    for names in ("row", "column"):
        frame[names] = frame[names].map(printable).replace(_FORMULA_START, "'", regex=True)
    return frame.to_csv(index=False, float_format="%.6g", lineterminator="\n")
