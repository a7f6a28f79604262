"""Whether Chaves's claims hold on the corpus at hand."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from keras_ner.evaluation.significance import ALPHA, compare
from keras_ner.experiments.cell import Cell
from keras_ner.report.parts import Entry, Table, number
from keras_ner.report.published import qualified, withheld
from keras_ner.report.weighted_tables import overall

Claims = Mapping[str, tuple[Sequence[str], Sequence[str]]]  # the rows said to be higher, and those said to be lower

STRATIFYING: Claims = {"stratifying raises the scores": (["stratified"], ["shuffled", "in-order"])}
RANKING: Claims = {
    "BERT beats the CNN": (["BERT"], ["CNN"]),
    "the CNN beats the BiLSTM-CRF": (["CNN"], ["BiLSTM-CRF"]),
}

_MEASURES = ("F1", "Balanced accuracy")
_NOTE = (
    f"A claim holds if its side is the higher and Mann-Whitney's two-sided p is below {ALPHA}. Where the runs are too "
    "few for any p to be that low, the table says whether every run of one side beats every run of the other."
)
_NOTES = {
    "stratified": "Shuffled and in-order splits count together. Each split has a test set of its own.",
    "BERT": "The models share one test set, so their finding covers the choice of seed and not that of the split.",
}


def judged(cells: Sequence[Cell], claims: Claims) -> Table:
    """A claim is left out if `--only` drops one of its rows."""
    by_row, rows = {cell.row: cell for cell in cells}, []
    entries: list[Entry] = []
    chosen = {claim: sides for claim, sides in claims.items() if {*sides[0], *sides[1]} <= by_row.keys()}
    for claim, sides in chosen.items():
        involved = [by_row[row] for side in sides for row in side]
        for measure in (name for name in _MEASURES if all(name in cell.columns for cell in involved)):
            higher, lower = ([value for row in side for value in overall(by_row[row], measure)] for side in sides)
            gap = fmean(higher) - fmean(lower) if higher and lower else None
            test = compare(higher, lower) if min(len(higher), len(lower)) > 1 else None
            p = test.p_two_sided if test and test.smallest_p < ALPHA else None
            entries.append(Entry(claim, f"{measure} difference", None, gap, None, len(higher) + len(lower)))
            finding = withheld(*involved) or _finding(higher, lower, p, involved)
            texts = ["" if gap is None else f"{gap:+.2f}", f"{len(higher)} and {len(lower)}", number(p, 3)]
            rows.append([claim, measure, *texts, finding])
    notes = [_NOTE, *(note for row, note in _NOTES.items() if row in by_row)]
    return Table(
        "Chaves's claims on this corpus", ["", "Measure", "Difference", "Runs", "p", "Finding"], rows, entries, notes
    )


def _finding(higher: Sequence[float], lower: Sequence[float], p: float | None, cells: Sequence[Cell]) -> str:
    if p is not None:
        return qualified("holds" if p < ALPHA and fmean(higher) > fmean(lower) else "does not hold", *cells)
    return qualified("holds in every run" if min(higher) > max(lower) else "does not hold", *cells)
