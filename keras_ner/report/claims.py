"""Whether a thesis's claim that one thing scores above another holds on our runs."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import fmean

from keras_ner.evaluation.significance import ALPHA, compare
from keras_ner.experiments.cell import Cell
from keras_ner.phrases import counted
from keras_ner.report.chaves_tables import overall
from keras_ner.report.parts import Claim, Entry, Table
from keras_ner.report.verdicts import substituted, withheld

RULE = (
    f"A claim holds if its side is the higher and Mann-Whitney's two-sided p is below {ALPHA}. Where the runs are too "
    "few for any p to be that low, it must hold in every run, which is weaker evidence. One run against one "
    "tells nothing."
)


def claims_table(claims: Iterable[Claim | None], *notes: str) -> Table:
    """A claim is None where `--only` drops one of its rows."""
    made = [claim for claim in claims if claim]
    rows = [[claim.text, claim.evidence, claim.verdict] for claim in made]
    entries = [Entry(claim.text, "Difference", None, claim.difference, None, claim.runs) for claim in made]
    return Table("The thesis's claims", ["", "Evidence", "Finding"], rows, entries, [RULE, *notes], made)


def beats(
    text: str,
    cells: Sequence[Cell],
    higher: Sequence[str],
    lower: Sequence[str],
    values: Callable[[Cell], list[float]] = Cell.values,
) -> Claim | None:
    """Each side pools the runs of the cells that it names."""
    named = {cell.name: cell for cell in cells}
    if not {*higher, *lower} <= named.keys():
        return None
    involved = [named[name] for name in (*higher, *lower)]
    if reason := withheld(*involved):
        return Claim(text, reason)
    first, second = ([value for name in side for value in values(named[name])] for side in (higher, lower))
    gap, runs = fmean(first) - fmean(second), len(first) + len(second)
    evidence = f"{fmean(first):.2f} against {fmean(second):.2f}; {len(first)} and {counted(len(second), 'run')}"
    test = compare(first, second) if min(len(first), len(second)) > 1 else None
    if test and test.smallest_p < ALPHA:
        evidence += f"; p = {test.p_two_sided:.3f}"
        evidence += ", so higher but not significantly" if gap > 0 and not test.significant else ""
        finding = "holds" if test.significant and gap > 0 else "does not hold"
    elif runs > 2:
        separate = min(first) > max(second)
        evidence += f", too few for a test; {'in' if separate else 'not in'} every run"
        finding = "holds" if separate else "does not hold"
    else:
        finding = "too few runs to tell"
    return Claim(
        text, finding, evidence, gap, runs, substituted(*involved), weak=not (test and test.smallest_p < ALPHA)
    )


def is_best(text: str, cells: Sequence[Cell], name: str, *, of: int) -> Claim | None:
    """The named cell against the strongest of the others, if all `of` them are there."""
    others = [cell for cell in cells if cell.name != name]
    if len(cells) < of:
        return None
    if reason := withheld(*cells):
        return Claim(text, reason)
    rival = max(others, key=lambda cell: fmean(cell.values())).name
    claim = beats(text, cells, [name], [rival])
    return claim and claim._replace(evidence=claim.evidence.replace(";", f" for {rival};", 1))


def fine_tuning_or_bilstm(cells: Sequence[Cell], scenario: str, encoder: str) -> list[Claim | None]:
    """What Silva reads from Tables 6.13 and 6.14. `encoder` gave the BiLSTM its vectors."""
    same = f"Fine-tuning beats the BiLSTM on the same encoder ({scenario})"
    across = f"The BiLSTM on BERT-PT's vectors beats fine-tuned BERT-ML ({scenario})"
    return [
        beats(same, cells, [f"{encoder} {scenario}"], [f"BiLSTM+features {scenario}"]),
        beats(across, cells, [f"BiLSTM {scenario}"], [f"BERT-ML {scenario}"])
        if encoder == "BERT-PT"
        else Claim(across, "no runs on BERT-PT's vectors"),
    ]


def by_chaves(text: str, cells: Sequence[Cell], higher: Sequence[str], lower: Sequence[str]) -> list[Claim | None]:
    """On both of her overall measures."""
    return [
        beats(f"{text} ({words})", cells, higher, lower, partial(overall, measure=measure))
        for measure, words in {"F1": "F1", "Balanced accuracy": "balanced accuracy"}.items()
        if all(measure in cell.columns for cell in cells)
    ]
