"""Sections as files in the results folder."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from keras_ner.experiments.profiles import PROFILES
from keras_ner.output_file import output_file
from keras_ner.report import text_formats
from keras_ner.report.parts import Figure, Section


def write(sections: Sequence[Section], results: Path, name: str) -> list[Path]:
    """Write `tables/<name>.{md,tex,csv}` and `figures/<name>.png`, and return their paths."""
    written = []
    for suffix, render in {
        "md": text_formats.markdown,
        "tex": text_formats.latex,
        "csv": text_formats.csv,
    }.items():
        written.append(results / "tables" / f"{name}.{suffix}")
        with output_file(written[-1]) as file:
            file.write(render(sections).encode())
    # A figure left by an earlier call would no longer match the tables.
    for outdated in (
        f"{name}.png",
        *(f"{name}_{profile}{mark}.png" for profile in PROFILES for mark in ("", "-modified")),
    ):
        (results / "figures" / outdated).unlink(missing_ok=True)
    for index, section in enumerate(sections):
        if section.report.figure:
            written.append(results / "figures" / figure_name(name, section, index))
            save_figure(section.report.figure, section.preamble, written[-1])
    return written


def figure_name(script: str, section: Section, place: int) -> str:
    return f"{script}_{section.profile}.png" if place else f"{script}.png"


def save_figure(figure: Figure, preamble: Sequence[str], path: Path) -> None:
    """A figure travels alone, so it carries its departures with it."""
    import matplotlib.figure

    canvas = matplotlib.figure.Figure(figsize=(8, 4.8), layout="constrained")
    figure.draw(canvas)
    canvas.suptitle(figure.title, fontweight="bold")
    canvas.supxlabel(textwrap.fill(" ".join(preamble), 130), fontsize=8, x=0.02, ha="left", parse_math=False)
    with output_file(path) as file:
        canvas.savefig(file, format="png", dpi=130, metadata={"Software": None})
