"""Differences between models over several seeds, as in Silva's Table 6.11."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from keras_ner.evaluation.scores import Counts
from keras_ner.evaluation.significance import (
    ALPHA,
    FEWEST_DOCUMENTS,
    Comparison,
    compare,
    interval_over_seeds_and_documents,
)
from keras_ner.experiments.study import Cell
from keras_ner.report.claims import Contest, judge
from keras_ner.report.parts import Entry, Finding, Table, number, published

type Pairs = Mapping[str, tuple[Cell, Cell]]  # by the name of their row

_TEST_COLUMNS = ("F1 difference", "interval low", "interval high", "effect size", "U", "p one-sided", "p two-sided")


class Difference(NamedTuple):
    """Of two cells' mean F1."""

    test: Comparison
    low: float
    high: float
    covers_documents: bool  # if not, the interval covers the seeds only

    @property
    def text(self) -> str:
        return f"{self.test.difference:+.2f} [{self.low:+.2f}, {self.high:+.2f}]"


def difference(first: Cell, second: Cell) -> Difference | None:
    """The `first` cell's mean F1 minus the `second`'s. None unless each has two runs."""
    if min(len(first.records), len(second.records)) < 2:
        return None
    test = compare(first.values(), second.values())
    first_counts = first.counts_by_document()
    second_counts = second.counts_by_document()
    if first_counts and second_counts and _share_a_test_set([*first_counts, *second_counts]):
        interval = interval_over_seeds_and_documents(first_counts, second_counts)
        if interval:
            return Difference(test, *interval, covers_documents=True)
    return Difference(test, *test.interval, covers_documents=False)


def _share_a_test_set(runs: Iterable[Sequence[Counts]]) -> bool:
    golds = set()
    for run in runs:
        golds.add(tuple(counts.gold for counts in run))
    return len(golds) == 1


def interval_note(differences: Mapping[str, Difference | None]) -> str:
    note = "The interval of the difference in mean F1 covers the choice of seeds and of test documents: it comes "
    note += "from a bootstrap over both, paired by document."
    seeds_only = [name for name, gap in differences.items() if gap and not gap.covers_documents]
    if seeds_only:
        note += f" For {', '.join(seeds_only)}, it is Welch's and covers the seeds only, "
        note += f"since the runs lack counts for {FEWEST_DOCUMENTS} or more documents of one test set."
    return note


def by_scenario(cells: Sequence[Cell], first: str, second: str) -> Pairs:
    """The `cells` of the models `first` and `second`, in each scenario that has both."""
    rivals = {cell.scenario: cell for cell in cells if cell.model == second}
    pairs = {}
    for cell in cells:
        if cell.model == first and cell.scenario in rivals:
            pairs[cell.scenario.name] = (cell, rivals[cell.scenario])
    return pairs


def mann_whitney(pairs: Pairs, source: str | None, claim: str) -> Table:
    """Test, for each pair, the claim that its first cell has the higher F1.

    Args:
        pairs: two cells for each row.
        source: the thesis's table of these tests. Without one, the claim is not the thesis's.
        claim: such as "features help".
    """
    stated = published(source)
    differences = {name: difference(*pair) for name, pair in pairs.items()}
    rows, entries, claims, warnings = [], [], [], []
    for name, (first, second) in pairs.items():
        gap = differences[name]
        judged = judge(
            f"{claim.capitalize()} ({name})", [first, second], [Contest("", first.values(), second.values())]
        )
        stated_row = stated.get(name, {})
        runs = min(len(first.records), len(second.records))
        for column, value in zip(_TEST_COLUMNS, _test_values(gap), strict=True):
            entries.append(Entry(name, column, stated_row.get(column), value, None, runs))

        *texts, two_sided = _test_texts(gap)
        if source:
            texts.append(number(stated_row.get("p one-sided"), 6))
        rows.append([name, *texts, two_sided, judged.verdict])

        if gap and judged.evidence:
            judged = judged._replace(evidence=f"{judged.evidence}; difference {gap.text}")
        claims.append(judged)
        if gap and judged.finding == Finding.SUPPORTED and gap.low <= 0:
            warnings.append(f"The interval ({name}) includes 0: the gain may not hold on another test set.")
        stated_two_sided = 2 * stated_row.get("p one-sided", 0)
        if stated_two_sided >= ALPHA:
            warnings.append(f"Two-sided, Silva's own p ({name}) is {stated_two_sided:.3f}: not significant.")

    note = (
        f"{interval_note(differences)} The effect size is the rank-biserial correlation. The p-values cover the seeds "
        "only. The one-sided p is the thesis's form, half of the normal approximation's, on whichever side the data "
        f"fall. The claim is judged by the two-sided p at {ALPHA}."
    )
    title = f"Mann-Whitney tests of the claim that {claim}"
    header = ["", "Difference [95%]", "Effect", "U", "p one-sided", "p two-sided", "The claim"]
    if not source:
        return Table(title, header, rows, entries, [note, *warnings])
    header.insert(header.index("p two-sided"), "Silva")
    return Table(f"{source}: {title}", header, rows, entries, [note, *warnings], claims)


def _test_values(gap: Difference | None) -> list[float | None]:
    if gap is None:
        return [None] * len(_TEST_COLUMNS)
    test = gap.test
    return [test.difference, gap.low, gap.high, test.effect_size, test.u, test.p_one_sided, test.p_two_sided]


def _test_texts(gap: Difference | None) -> list[str]:
    if gap is None:
        return [""] * 5
    test = gap.test
    one_sided = number(test.p_one_sided, 6)
    if test.effect_size < 0:
        one_sided += " against"
    return [gap.text, number(test.effect_size), number(test.u, 1), one_sided, number(test.p_two_sided, 6)]
