"""The thesis's numbers, and the verdict on ours."""

import tomllib
from functools import cache
from pathlib import Path

from keras_ner.experiments.cell import Cell

TOLERANCE = 2.0  # points of F1, either way

Published = dict[str, dict[str, float]]  # by row, then column


@cache
def published(source: str | None) -> Published:
    """The numbers of a table or figure of Silva's, such as "Table 6.10"."""
    return tomllib.loads(Path(__file__).with_name("silva.toml").read_text("utf-8"))[source] if source else {}


def withheld(*cells: Cell) -> str | None:
    """Why these cells cannot be judged at all, if they cannot."""
    if not all(cell.records for cell in cells):
        return "no runs"
    if not all(cell.is_result for cell in cells):
        return "no result"
    return None if all(cell.complete for cell in cells) else "incomplete"


def verdict(cell: Cell, measured: float | None, hers: float | None) -> str:
    if reason := withheld(cell):
        return reason
    if measured is None or hers is None:
        return ""
    if cell.departures:
        return "other protocol"
    if abs(measured - hers) <= TOLERANCE:
        return "reproduced"
    return "higher" if measured > hers else "lower"
