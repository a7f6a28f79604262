"""`results/README.md`: every table and figure, then every claim."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from keras_ner.report.claims import RULE
from keras_ner.report.output import figure_name
from keras_ner.report.parts import Claim, Section
from keras_ner.report.text_formats import markdown, markdown_grid, markdown_text

_OPENING = """# Results

`python reproduce/all.py` writes this page from the runs in [`runs/`](runs). Columns named after an author hold her
published figures, and the lines above a table name each departure and substitute. The theses' own figures are not
copied: the table under each of ours has the values that their text states.
"""
_FINDINGS = {"holds": "supported", "does not hold": "not supported"}


class Page(NamedTuple):
    """What one script shows."""

    script: str
    heading: str
    sections: Sequence[Section]


def index(pages: Sequence[Page]) -> str:
    contents = " · ".join(["**[The claims](#the-claims)**", *map(_link, pages)])
    return "\n".join([_OPENING, contents + "\n", *map(_page, pages), _claims(pages)])


def _page(page: Page) -> str:
    blocks = [f"## {markdown_text(page.heading)}\n", f"`python reproduce/{page.script}.py`\n"]
    for number, section in enumerate(page.sections):
        if figure := section.report.figure:
            blocks.append(f"![{markdown_text(figure.title)}](figures/{figure_name(page.script, section, number)})\n")
        blocks.append(markdown([section]))
    return "\n".join(blocks)


def _link(page: Page) -> str:
    anchor = re.sub(r"[^\w -]", "", page.heading.lower()).replace(" ", "-")  # as GitHub makes it
    return f"[{markdown_text(page.heading.partition(':')[0])}](#{anchor})"


def _finding(claim: Claim) -> str:
    if claim.finding not in _FINDINGS:
        return f"not tested here: {claim.finding}"
    return f"**{_FINDINGS[claim.finding]}**" + (", weakly" if claim.weak else "")


def _claims(pages: Sequence[Page]) -> str:
    """Of a script's profiles, the most faithful that tests a claim speaks for it."""
    chosen: dict[str, tuple[Claim, Page]] = {}
    for page in pages:
        for claim in (claim for section in page.sections for table in section.report.tables for claim in table.claims):
            if claim.text not in chosen or (
                claim.finding in _FINDINGS and chosen[claim.text][0].finding not in _FINDINGS
            ):
                chosen[claim.text] = claim, page
    rows = [
        [
            markdown_text(claim.text),
            _finding(claim),
            ("yes" if claim.substitutes else "no") if claim.evidence else "",
            markdown_text(claim.evidence),
            _link(page),
        ]
        for claim, page in chosen.values()
    ]
    grid = markdown_grid(["Claim", "Finding", "On substitutes", "Evidence", "From"], rows, "---")
    scope = (
        "Evidence on substitutes comes from another encoder, corpus or budget than the thesis's, as its table says. "
        "It can disagree with the thesis without refuting it. Scores are F1 unless a claim says otherwise. "
        "A finding marked weakly has no test behind it. The claims on Figures 6.1 to 6.3 and Table 6.12 have rules of "
        "their own, which [the manual](../docs/reproducing.md#claims) gives."
    )
    return "\n\n".join(["## The claims", f"{RULE} {scope}", grid]) + "\n"
