"""Is one model better than another, over several seeds? (Silva, section 6.3.2)"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean, stdev

import numpy as np

from keras_ner.evaluation.scores import Counts

ALPHA = 0.05
FEWEST_DOCUMENTS = 8  # for an interval, counted as `effective_documents` does. With fewer it would be too narrow
_MOST_RUNS_FOR_AN_EXACT_P = 8
_RESAMPLES = 10_000
_RESAMPLES_AT_ONCE = 500  # so that a large test set needs little memory


@dataclass(frozen=True)
class Comparison:
    """Two samples of scores. Positive values favour the first."""

    u: float  # the smaller of Mann-Whitney's two statistics
    p_one_sided: float  # the thesis's form
    p_two_sided: float  # the one to judge by
    effect_size: float  # rank-biserial correlation: the share of pairs won minus the share lost
    difference: float  # of the means
    interval: tuple[float, float]  # Welch's 95% interval for the difference, which covers the seeds only

    @property
    def significant(self) -> bool:
        return self.p_two_sided < ALPHA


def compare(first: Sequence[float], second: Sequence[float]) -> Comparison:
    """Mann-Whitney's U test.

    Args:
        first, second: a score for each run of a model. Each needs two or more.
    """
    from scipy import stats

    distinct_scores = len({*first, *second})
    is_small = max(len(first), len(second)) <= _MOST_RUNS_FOR_AN_EXACT_P
    has_ties = distinct_scores < len(first) + len(second)
    method = "auto"
    if is_small and has_ties:
        # With ties SciPy turns to the normal approximation, which a few seeds cannot carry.
        method = stats.PermutationMethod(n_resamples=comb(len(first) + len(second), len(first)))
    test = stats.mannwhitneyu(first, second, alternative="two-sided", method=method)
    p_two_sided = float(test.pvalue)

    # SciPy's default in 2020: half the normal approximation, on whichever side the data fall.
    approximate = stats.mannwhitneyu(first, second, alternative="two-sided", method="asymptotic")
    p_one_sided = float(approximate.pvalue) / 2
    if distinct_scores == 1:
        p_one_sided, p_two_sided = 0.5, 1.0

    wins = float(test.statistic)
    pairs = len(first) * len(second)
    return Comparison(
        u=min(wins, pairs - wins),
        p_one_sided=p_one_sided,
        p_two_sided=p_two_sided,
        effect_size=2 * wins / pairs - 1,
        difference=fmean(first) - fmean(second),
        interval=_welch_interval(first, second),
    )


def can_be_significant(first_runs: int, second_runs: int, tests: int = 1) -> bool:
    """Whether so many runs are enough, if every run of one side beats every run of the other.

    Args:
        first_runs, second_runs: how many each side has.
        tests: how many tests Holm's correction covers.
    """
    smallest_p = 2 / comb(first_runs + second_runs, first_runs)
    return min(first_runs, second_runs) > 1 and tests * smallest_p < ALPHA


def seeds_needed(tests: int) -> int:
    """The fewest runs a model with which one of so many `tests` can be significant after Holm's correction."""
    seeds = 2
    while not can_be_significant(seeds, seeds, tests):
        seeds += 1
    return seeds


def holm(p_values: Sequence[float]) -> list[float]:
    """Each of the `p_values` adjusted for their number (Holm, 1979), in the order given."""
    adjusted = list(p_values)
    highest = 0.0
    for rank, index in enumerate(np.argsort(p_values)):
        tests_left = len(p_values) - rank
        highest = max(highest, tests_left * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def effective_documents(entities: np.ndarray) -> float:
    """How many documents of equal size these are worth, given each one's number of `entities` (Kish, 1965).

    One long document among fifty short ones tells little more than it would alone.
    """
    return float(entities.sum() ** 2 / max(np.square(entities).sum(), 1))


def bootstrap_tail(entities: np.ndarray) -> float | None:
    """The share of resamples to leave out at each end of a 95% interval, given each document's number of `entities`.

    Leaving out 2.5% is too much for few documents. This is Hesterberg's (2015) expanded interval, which reaches
    further out by as much as Student's t does. None if the documents are too few even for that.
    """
    from scipy import stats

    documents = effective_documents(entities)
    if documents < FEWEST_DOCUMENTS:
        return None
    reach = np.sqrt(documents / (documents - 1)) * stats.t.ppf(ALPHA / 2, documents - 1)
    return float(stats.norm.cdf(reach))


def interval_over_seeds_and_documents(
    first: Sequence[Sequence[Counts]], second: Sequence[Sequence[Counts]]
) -> tuple[float, float] | None:
    """A 95% interval, in points, for the first model's mean micro F1 minus the second's. None for too few documents.

    Each resample draws the test documents once, for both models, and then each model's runs. A bootstrap of a few
    runs understates how they vary, so the interval is widened wherever Welch's reaches further. The same counts
    always give the same interval.

    Args:
        first, second: for each run of a model, the counts of each test document. Each needs two runs or more.
    """
    tail = bootstrap_tail(np.array([counts.gold for counts in first[0]]))
    if tail is None:
        return None
    first_counts = _as_array(first)
    second_counts = _as_array(second)
    documents = first_counts.shape[1]
    random = np.random.RandomState(0)  # the one generator whose numbers are the same in every NumPy

    differences = []
    for _ in range(_RESAMPLES // _RESAMPLES_AT_ONCE):
        times_drawn = random.multinomial(documents, np.full(documents, 1 / documents), _RESAMPLES_AT_ONCE)
        first_means = _mean_of_drawn_runs(_f1(first_counts, times_drawn), random)
        second_means = _mean_of_drawn_runs(_f1(second_counts, times_drawn), random)
        differences.append(first_means - second_means)
    low, high = np.quantile(np.concatenate(differences), [tail, 1 - tail])

    each_once = np.ones((1, documents))
    welch_low, welch_high = _welch_interval(_f1(first_counts, each_once)[0], _f1(second_counts, each_once)[0])
    return min(float(low), welch_low), max(float(high), welch_high)


def interval_of_one_model(runs: Sequence[Sequence[Counts]]) -> tuple[float, float] | None:
    """Such an interval for one model's own mean F1, which is its lead over a model that finds nothing."""
    finds_nothing = [[Counts(0, 0, counts.gold) for counts in runs[0]]] * 2
    interval = interval_over_seeds_and_documents(runs, finds_nothing)
    if interval is None:
        return None
    low, high = interval
    return max(low, 0), min(high, 100)


def corrected_t_test(values: Sequence[float], test_to_train: float) -> tuple[tuple[float, float], float] | None:
    """The 95% interval of the folds' mean, and the two-sided p of its being 0. None if all folds are equal.

    The folds share most of their training data, so their results vary less than independent ones would, and a plain
    t-test finds differences that are not there. Nadeau and Bengio (2003) add to its variance.

    Args:
        values: a score, or a difference of two, for each fold.
        test_to_train: the size of a fold's test set over that of its training set.
    """
    from scipy import stats

    error = stdev(values) * (1 / len(values) + test_to_train) ** 0.5
    if not error:
        return None
    student = stats.t(len(values) - 1)
    mean = fmean(values)
    reach = float(student.ppf(1 - ALPHA / 2)) * error
    return (mean - reach, mean + reach), 2 * float(student.sf(abs(mean) / error))


def _as_array(runs: Sequence[Sequence[Counts]]) -> np.ndarray:
    """(runs, documents, 2): the numerator and the denominator of F1."""
    rows = []
    for run in runs:
        rows.append([(2 * counts.correct, counts.predicted + counts.gold) for counts in run])
    return np.array(rows, dtype=float)


def _f1(counts: np.ndarray, times_drawn: np.ndarray) -> np.ndarray:
    """(resamples, runs), in percent. `times_drawn` is (resamples, documents)."""
    # Not a matrix product, whose threads take longer to start on a busy machine than these small sums do.
    numerators = np.einsum("sd,rd->sr", times_drawn, counts[..., 0])
    denominators = np.einsum("sd,rd->sr", times_drawn, counts[..., 1])
    return 100 * numerators / np.maximum(denominators, 1)


def _mean_of_drawn_runs(f1: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    drawn = random.randint(f1.shape[1], size=f1.shape)
    return np.take_along_axis(f1, drawn, axis=1).mean(axis=1)


def _welch_interval(first: Sequence[float], second: Sequence[float]) -> tuple[float, float]:
    from scipy import stats

    if len(set(first)) == len(set(second)) == 1:
        difference = float(first[0] - second[0])
        return difference, difference
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # raised by one constant sample
        low, high = stats.ttest_ind(first, second, equal_var=False).confidence_interval(1 - ALPHA)
    return float(low), float(high)
