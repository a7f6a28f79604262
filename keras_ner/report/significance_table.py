"""The table of Mann-Whitney tests."""

from collections.abc import Mapping, Sequence

from keras_ner.evaluation.significance import ALPHA, Comparison, compare
from keras_ner.experiments.cell import Cell
from keras_ner.report.claims import beats
from keras_ner.report.parts import Entry, Table, number
from keras_ner.report.published import published
from keras_ner.report.verdicts import qualified, withheld

Pairs = Mapping[str, tuple[Cell, Cell]]

_NOTE = (
    "The difference of the mean F1 has Welch's interval, which covers the choice of seed and not that of the "
    "test set. The effect size is the rank-biserial correlation. The one-sided p is the thesis's form, half of "
    f"the normal approximation's, on whichever side the data fall. The claim is judged by the two-sided p at {ALPHA}."
)


def by_scenario(cells: Sequence[Cell], first: str, second: str) -> Pairs:
    """The two models' cells, in each scenario that has both."""
    return {
        one.scenario.name: (one, other)
        for one in cells
        for other in cells
        if (one.model, other.model) == (first, second) and one.scenario == other.scenario
    }


def mann_whitney(pairs: Pairs, source: str | None, claim: str) -> Table:
    """Test, for each pair, the `claim` that its first cell has the higher F1."""
    hers = published(source)
    rows, entries = [], []
    for name, (first, second) in pairs.items():
        runs = min(len(first.records), len(second.records))
        test = compare(first.values(), second.values()) if runs > 1 else None
        ours, stated = _numbers(test), hers.get(name, {})
        entries += [Entry(name, column, stated.get(column), value, None, runs) for column, value in ours.items()]
        rows.append(
            [
                name,
                f"{test.difference:+.2f} [{test.interval[0]:+.2f}, {test.interval[1]:+.2f}]" if test else "",
                number(ours["effect size"]),
                number(ours["U"], 1),
                number(ours["p one-sided"], 6) + (" against" if test and test.effect_size < 0 else ""),
                *([number(stated.get("p one-sided"), 6)] if source else []),
                number(ours["p two-sided"], 6),
                withheld(first, second) or _finding(test, first, second),
            ]
        )
    header = [
        "",
        "Difference [95%]",
        "Effect",
        "U",
        "p one-sided",
        *(["Silva"] if source else []),
        "p two-sided",
    ]
    title = f"{source + ': ' if source else ''}Mann-Whitney tests of the claim that {claim}"
    claims = (
        beats(f"{claim.capitalize()} ({name})", pair, [pair[0].name], [pair[1].name]) for name, pair in pairs.items()
    )
    doubled = {name: 2 * hers[name]["p one-sided"] for name in pairs if name in hers}
    notes = [
        f"Two-sided, Silva's own p ({name}) is {p:.3f}: not significant." for name, p in doubled.items() if p >= ALPHA
    ]
    tested = [claim for claim in claims if source and claim and not claim.weak]
    return Table(title, [*header, "The claim"], rows, entries, [_NOTE, *notes], tested)


def _numbers(test: Comparison | None) -> dict[str, float | None]:
    names = (
        "F1 difference",
        "interval low",
        "interval high",
        "effect size",
        "U",
        "p one-sided",
        "p two-sided",
    )
    if test is None:
        return dict.fromkeys(names)
    values = (test.difference, *test.interval, test.effect_size, test.u, test.p_one_sided, test.p_two_sided)
    return dict(zip(names, values, strict=True))


def _finding(test: Comparison | None, *cells: Cell) -> str:
    if test is None or test.smallest_p >= ALPHA:
        return "too few seeds to tell"
    finding = "holds" if test.significant and test.effect_size > 0 else "does not hold"
    return qualified(finding, *cells)
