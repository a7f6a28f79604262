"""Sections as Markdown, LaTeX and CSV."""

import re
from collections.abc import Sequence

from pylatexenc.latexencode import unicode_to_latex

from keras_ner.report.parts import Entry, Section, Table

MISSING = "To make the missing runs:"


def markdown(sections: Sequence[Section]) -> str:
    blocks: list[str] = []
    for section in sections:
        blocks += map(markdown_text, section.preamble)
        for table in section.report.tables:
            header, *rows = ([markdown_text(text) for text in row] for row in (table.header, *table.rows))
            grid = markdown_grid(header, rows, "---" if table.is_prose else "---:")
            blocks += [f"**{markdown_text(table.title)}**", grid, *map(markdown_text, table.notes)]
        if section.commands:
            blocks += [MISSING, "\n".join(f"    {command}" for command in section.commands)]
    return "\n\n".join(blocks) + "\n"


def latex(sections: Sequence[Section]) -> str:
    tables = (_latex_table(table, section) for section in sections for table in section.report.tables)
    return "\n".join([r"% Needs \usepackage{booktabs} and \usepackage{adjustbox}.", *tables]) + "\n"


def csv(sections: Sequence[Section]) -> str:
    import pandas as pd

    lines = [
        (section.profile, *entry) for section in sections for table in section.report.tables for entry in table.entries
    ]
    frame = pd.DataFrame(lines, columns=["profile", *Entry._fields])
    frame["row"] = frame["row"].replace(r"^(?=[=+@-])", "'", regex=True)  # a label is no formula
    return frame.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def markdown_grid(header: Sequence[str], rows: Sequence[Sequence[str]], alignment: str) -> str:
    rule = ["---", *[alignment] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_<>|$&]|\](?=\())", r"\\\1", text)


def _latex_cell(text: str) -> str:
    """After a row's end, a bracket would open an argument."""
    return ("{}" if text.startswith(("[", "*")) else "") + unicode_to_latex(text)


def _latex_table(table: Table, section: Section) -> str:
    header, *rows = (" & ".join(map(_latex_cell, row)) + r" \\" for row in (table.header, *table.rows))
    kinds = ("p{9cm}" if table.is_long(at) else "r" if at else "l" for at in range(len(table.header)))
    columns = "".join(kinds)
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            rf"\caption{{{unicode_to_latex(table.title)}}}",
            r"\centering\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}\end{adjustbox}\par\smallskip",
            rf"{{\raggedright\footnotesize {unicode_to_latex(' '.join([*section.preamble, *table.notes]))}\par}}",
            r"\end{table}",
        ]
    )
