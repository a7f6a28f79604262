"""What may be said of a cell: whether it can be judged, and how it stands to a published number."""

from keras_ner.experiments.cell import Cell
from keras_ner.report.parts import Entry

TOLERANCE = 2.0  # points of F1, either way


def run_count(cell: Cell) -> str:
    return str(len(cell.records)) + (f" of {len(cell.runs)}" if len(cell.records) < len(cell.runs) else "")


def withheld(*cells: Cell) -> str | None:
    """Why these cells cannot be judged at all, if they cannot."""
    if not all(cell.records for cell in cells):
        return "no runs"
    if not all(cell.is_result for cell in cells):
        return "no result"
    return None if all(cell.complete for cell in cells) else "incomplete"


def substituted(*cells: Cell) -> bool:
    return any(cell.departures or cell.substitutes for cell in cells)


def qualified(finding: str, *cells: Cell) -> str:
    return f"{finding} with substitutes" if substituted(*cells) else finding


def verdict(cell: Cell, f1: Entry | None) -> str:
    if reason := withheld(cell):
        return reason
    if cell.departures:
        return "other protocol"
    if f1 is None or f1.measured is None or f1.published is None:
        return ""
    gap = f1.measured - f1.published
    return qualified("reproduced" if abs(gap) <= TOLERANCE else "higher" if gap > 0 else "lower", cell)
