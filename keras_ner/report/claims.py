"""What our runs say to a thesis: a verdict on each published score, and a finding on each claim."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from keras_ner.errors import KerasNerError
from keras_ner.evaluation.significance import ALPHA, can_be_significant, compare, holm
from keras_ner.experiments.study import Cell
from keras_ner.phrases import counted
from keras_ner.report.parts import Claim, Entry, Finding, Table

TOLERANCE = 1.0  # points of F1, either way
RULE = (
    f"A claim is supported if its side is the higher and Mann-Whitney's two-sided p over the runs is below {ALPHA}, "
    "and contradicted if the other side is. Otherwise it is inconclusive, as it is where the runs are too few for any "
    "p to be that low."
)


def withheld(*cells: Cell) -> str:
    """Why these `cells` cannot be judged at all. Empty if they can."""
    if not all(cell.records for cell in cells):
        return "no runs"
    if not all(cell.is_result for cell in cells):
        return "no result"
    if not all(cell.complete for cell in cells):
        return "incomplete"
    return ""


def verdict(cell: Cell, f1: Entry | None) -> str:
    """How the `cell`'s `f1` stands to the published one."""
    reason = withheld(cell)
    if reason:
        return reason
    if cell.departures:
        return "other protocol"
    if f1 is None or f1.gap is None:
        return ""
    if abs(round(f1.gap, 2)) <= TOLERANCE:  # as it is printed
        word = "reproduced"
    elif f1.gap > 0:
        word = "higher"
    else:
        word = "lower"
    return f"{word} with substitutes" if cell.substitutes else word


class Contest(NamedTuple):
    """Two samples, each with a value a run. The claim is that the first is the higher."""

    name: str
    higher: Sequence[float]
    lower: Sequence[float]

    @property
    def gap(self) -> float:
        return fmean(self.higher) - fmean(self.lower)


def judge(
    text: str, cells: Sequence[Cell], contests: Sequence[Contest], *, most: bool = False, digits: int = 2
) -> Claim:
    """Test a claim over the runs.

    A claim that needs all its contests takes each at its own p. Wherever some of several contests would decide the
    finding, their p-values have Holm's correction.

    Args:
        text: the claim.
        cells: those that the contests' values come from.
        contests: the comparisons that the claim makes.
        most: the claim is that over half of the contests are won, and not all.
        digits: the decimals of the values in the evidence.
    """
    reason = withheld(*cells)
    if reason:
        return not_tested(text, reason)
    if not contests:
        return not_tested(text, "there is nothing to compare")

    weakest = min(contests, key=lambda contest: contest.gap)
    evidence = f"{fmean(weakest.higher):.{digits}f} against {fmean(weakest.lower):.{digits}f}"
    if len(contests) > 1:
        ahead = sum(contest.gap > 0 for contest in contests)
        evidence = f"the mean agrees in {ahead} of {len(contests)} comparisons, least for {weakest.name}: {evidence}"
    evidence += f"; {len(weakest.higher)} and {counted(len(weakest.lower), 'run')}"

    corrected_tests = len(contests) if most else 1
    if all(can_be_significant(len(contest.higher), len(contest.lower), corrected_tests) for contest in contests):
        finding = _finding(contests, most)
        p = compare(weakest.higher, weakest.lower).p_two_sided
        evidence += "; p < 0.001" if p < 0.001 else f"; p = {p:.3f}"
    else:
        finding = Finding.INCONCLUSIVE
        evidence += ", too few for a test"
    runs = len(weakest.higher) + len(weakest.lower)
    return Claim(text, finding, evidence, difference=weakest.gap, runs=runs, substitutes=_substituted(cells))


def _finding(contests: Sequence[Contest], most: bool) -> Finding:
    tests = [compare(contest.higher, contest.lower) for contest in contests]
    corrected = holm([test.p_two_sided for test in tests])
    wins = 0
    losses = 0
    for test, corrected_p in zip(tests, corrected, strict=True):
        if test.effect_size <= 0:
            losses += corrected_p < ALPHA
        elif most:
            wins += corrected_p < ALPHA
        else:
            wins += test.significant
    needed = len(contests) // 2 + 1 if most else len(contests)
    if wins >= needed:
        return Finding.SUPPORTED
    if len(contests) - losses < needed:
        return Finding.CONTRADICTED
    return Finding.INCONCLUSIVE


def concluded(text: str, cells: Sequence[Cell], finding: Finding, evidence: str) -> Claim:
    """The claim `text`, with a `finding` and its `evidence` that were drawn from the `cells` by another rule."""
    reason = withheld(*cells)
    if reason:
        return not_tested(text, reason)
    return Claim(text, finding, evidence, substitutes=_substituted(cells))


def not_tested(text: str, reason: str) -> Claim:
    """The claim `text`, with the `reason` why it has no finding."""
    return Claim(text, Finding.NOT_TESTED, reason=reason)


def _substituted(cells: Sequence[Cell]) -> bool:
    return any(cell.departures or cell.substitutes for cell in cells)


def named(cells: Sequence[Cell], names: Sequence[str]) -> list[Cell] | None:
    """The `cells` of these `names`, in that order, or None if `--only` has dropped one."""
    by_name = {cell.name: cell for cell in cells}
    unknown = [name for name in names if name not in by_name]
    if not unknown:
        return [by_name[name] for name in names]
    if all(cell.is_selection for cell in cells):
        return None
    raise KerasNerError(f"A claim names the row {unknown[0]!r}, but the rows are: {'; '.join(by_name)}.")


def beats(
    text: str,
    cells: Sequence[Cell],
    higher: Sequence[str],
    lower: Sequence[str],
    values: Callable[[Cell], list[float]] = Cell.values,
    digits: int = 2,
) -> Claim | None:
    """The claim that some rows score above others. None if `--only` has dropped one of them.

    Args:
        text: the claim.
        cells: the table's.
        higher, lower: the names of each side's rows, whose runs count together.
        values: what is compared, for each run of a cell. By default its F1.
        digits: the decimals of the values in the evidence.
    """
    involved = named(cells, [*higher, *lower])
    if involved is None:
        return None
    higher_values = []
    lower_values = []
    for cell in involved:
        if cell.name in higher:
            higher_values += values(cell)
        else:
            lower_values += values(cell)
    return judge(text, involved, [Contest("", higher_values, lower_values)], digits=digits)


def beats_in_each(text: str, cells: Sequence[Cell], pairs: Mapping[str, tuple[str, str]]) -> Claim | None:
    """The claim `text` that in each of the `pairs` of `cells`' names, the first has the higher F1."""
    involved = []
    contests = []
    for name, pair in pairs.items():
        sides = named(cells, pair)
        if sides is None:
            return None
        involved += sides
        contests.append(Contest(name, sides[0].values(), sides[1].values()))
    return judge(text, involved, contests)


def is_best(text: str, cells: Sequence[Cell], name: str, *, of: int) -> Claim | None:
    """The claim `text` that the cell `name` beats each of the other `cells`, if all `of` them are there."""
    if len(cells) < of:
        return None
    pairs = {cell.name: (name, cell.name) for cell in cells if cell.name != name}
    return beats_in_each(text, cells, pairs)


def beats_by_label(
    text: str, cells: Sequence[Cell], higher: str, lower: str, *, but: str = "", most: bool = False
) -> Claim | None:
    """The claim that one row's F1 is above another's in each label.

    Args:
        text: the claim.
        cells: the table's.
        higher, lower: the names of the two rows.
        but: a label that the claim leaves out.
        most: the claim is about most labels, and not all.
    """
    sides = named(cells, [higher, lower])
    if sides is None:
        return None
    contests = []
    for label in sides[0].tested_labels:
        if label != but:
            contests.append(Contest(label, sides[0].label_values(label), sides[1].label_values(label)))
    return judge(text, sides, contests, most=most)


def label_is_best(label: str, cell: Cell) -> Claim:
    """The claim that the `label` has a higher F1 than each other label of the `cell`."""
    return judge(f"{label} is the best class ({cell.row})", [cell], _against_other_labels(label, cell))


def label_is_worst(label: str, cell: Cell) -> Claim:
    """The claim that the `label` has a lower F1 than each other label of the `cell`."""
    reversed_contests = [Contest(rival, lower, higher) for rival, higher, lower in _against_other_labels(label, cell)]
    return judge(f"{label} is the worst class ({cell.row})", [cell], reversed_contests)


def _against_other_labels(label: str, cell: Cell) -> list[Contest]:
    contests = []
    for rival in cell.scenario.labels:
        if rival != label:
            contests.append(Contest(rival, cell.label_values(label), cell.label_values(rival)))
    return contests


def metric_is_above(higher: str, lower: str, cell: Cell) -> Claim:
    """The claim that the `cell`'s metric `higher`, such as "Recall", is above its metric `lower`."""
    contest = Contest("", cell.values(higher), cell.values(lower))
    return judge(f"{higher} is above {lower.lower()} ({cell.row})", [cell], [contest])


def fine_tuning_or_bilstm(cells: Sequence[Cell], scenario: str, encoder: str) -> list[Claim | None]:
    """What Silva reads from the `cells` of Table 6.13 or 6.14, in a `scenario`. The BiLSTM ran on `encoder`."""
    same = f"Fine-tuning beats the BiLSTM on the same encoder ({scenario})"
    across = f"The BiLSTM on BERT-PT's vectors beats fine-tuned BERT-ML ({scenario})"
    reason = f"the BiLSTM ran on {encoder}"
    claims: list[Claim | None] = [not_tested(same, reason), not_tested(across, reason)]
    if encoder in ("BERT-ML", "BERT-PT"):
        claims[0] = beats(same, cells, [f"{encoder} {scenario}"], [f"BiLSTM+features {scenario}"])
    if encoder == "BERT-PT":
        claims[1] = beats(across, cells, [f"BiLSTM {scenario}"], [f"BERT-ML {scenario}"])
    return claims


def claims_table(claims: Iterable[Claim | None], *notes: str) -> Table:
    """A row for each of the `claims` but those that are None, and the `notes` below."""
    judged = [claim for claim in claims if claim]
    rows = [[claim.text, claim.evidence, claim.verdict] for claim in judged]
    entries = [Entry(claim.text, "Difference", None, claim.difference, None, claim.runs) for claim in judged]
    return Table("The thesis's claims", ["", "Evidence", "Finding"], rows, entries, [RULE, *notes], judged)
