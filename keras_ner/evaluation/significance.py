"""Is one model better than another, over several seeds? (Silva, section 6.3.2)"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from math import comb
from statistics import fmean

ALPHA = 0.05


@dataclass(frozen=True)
class Comparison:
    """Two samples of scores. Positive values favour the first."""

    u: float  # the smaller of Mann-Whitney's two statistics
    p_one_sided: float  # the thesis's form
    p_two_sided: float  # the one to judge by
    smallest_p: float  # the two-sided value that samples of these sizes get when they do not overlap
    effect_size: float  # rank-biserial correlation: the share of pairs won minus the share lost
    difference: float  # of the means
    interval: tuple[float, float]  # Welch's 95% interval for the difference

    @property
    def significant(self) -> bool:
        return self.p_two_sided < ALPHA


def compare(first: Sequence[float], second: Sequence[float]) -> Comparison:
    """Mann-Whitney's U test. Each sample needs two scores or more."""
    from scipy import stats

    pairs = len(first) * len(second)
    # With ties SciPy turns to the normal approximation, which a few seeds cannot carry.
    small_and_tied = max(len(first), len(second)) <= 8 and len({*first, *second}) < len(first) + len(second)
    method = stats.PermutationMethod(n_resamples=comb(16, 8)) if small_and_tied else "auto"
    test = stats.mannwhitneyu(first, second, alternative="two-sided", method=method)
    wins = float(test.statistic)
    # SciPy's default in 2020: the normal approximation, on whichever side the data fall.
    approximate = stats.mannwhitneyu(first, second, alternative="two-sided", method="asymptotic")
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # raised by constant samples
        low, high = stats.ttest_ind(first, second, equal_var=False).confidence_interval(1 - ALPHA)
    difference = fmean(first) - fmean(second)
    all_tied = len({*first, *second}) == 1
    constant = len(set(first)) == len(set(second)) == 1
    return Comparison(
        u=min(wins, pairs - wins),
        p_one_sided=0.5 if all_tied else float(approximate.pvalue) / 2,
        p_two_sided=1.0 if all_tied else float(test.pvalue),
        smallest_p=2 / comb(len(first) + len(second), len(first)),
        effect_size=2 * wins / pairs - 1,
        difference=difference,
        interval=(difference, difference) if constant else (float(low), float(high)),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p adjusted for the number of tests (Holm, 1979), in the order given."""
    adjusted, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[index]))
    return adjusted


def seeds_needed(tests: int) -> int:
    """The fewest runs a model with which one of so many tests can be significant after Holm's correction."""
    return next(seeds for seeds in count(2) if tests * 2 / comb(2 * seeds, seeds) < ALPHA)
