"""How much a score owes to the choice of test documents: bootstrap intervals, and a paired permutation test.

Both work on counts per document, in arrays whose first axis is the documents and whose last is (correct, predicted,
gold). The same counts always give the same result.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from keras_ner.evaluation.significance import bootstrap_tail

type Interval = tuple[float, float]

FEWEST_DIFFERENT = 6  # documents on which two systems differ, for a p. With fewer, no p can be below 0.05
_RESAMPLES = 1_999
_PERMUTATIONS = 4_999
_DRAWS_AT_ONCE = 2_000_000  # documents in one batch of resamples, which bounds the memory


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The `numerator` over the `denominator`, or 0 where there is nothing to divide by, as in conlleval."""
    return numerator / np.where(denominator > 0, denominator, 1)


def f1_of(totals: np.ndarray) -> np.ndarray:
    """F1 from `totals` whose last axis is (correct, predicted, gold)."""
    return ratio(2 * totals[..., 0], totals[..., 1] + totals[..., 2])


def bootstrap(counts: np.ndarray, scores: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Some scores on each resample of the documents, (scores, resamples).

    Args:
        counts: (documents, ...), of two documents or more.
        scores: from the resamples' totals, (resamples, ...), to their scores, (scores, resamples).
    """
    from scipy import stats

    documents = len(counts)
    flat = counts.reshape(documents, -1)

    def statistic(drawn: np.ndarray, axis: int) -> np.ndarray:
        times_drawn = [np.bincount(resample, minlength=documents) for resample in np.atleast_2d(drawn)]
        totals = np.array(times_drawn, float) @ flat
        return scores(totals.reshape(-1, *counts.shape[1:]))

    result = stats.bootstrap(
        (np.arange(documents),),
        statistic,
        n_resamples=_RESAMPLES,
        batch=max(1, _DRAWS_AT_ONCE // documents),
        method="percentile",
        rng=np.random.default_rng(0),
    )
    return result.bootstrap_distribution


def interval_of(resampled: np.ndarray, entities: np.ndarray) -> Interval | None:
    """The 95% interval of one score, or None where it would mislead.

    Args:
        resampled: the score on each resample.
        entities: by document, how many the score rests on.
    """
    tail = bootstrap_tail(entities)
    if tail is None:
        return None
    low, high = np.quantile(resampled, [tail, 1 - tail])
    if low == high:  # a system that made no mistake here can still make one elsewhere
        return None
    return float(low), float(high)


def paired_tests(systems: Sequence[np.ndarray]) -> list[tuple[Interval | None, float | None]]:
    """For each pair of `systems`, the interval and the two-sided p of the first's micro F1 minus the second's.

    A system is its counts, (documents, 3). The pairs come in the order of `itertools.combinations`. If two systems
    are equally good, swapping their output on some documents changes the difference only by chance. So p is the share
    of such swaps that give a difference as large as the real one.
    """
    from scipy import stats

    counts = np.stack(systems, axis=1).astype(float)  # (documents, systems, 3)
    firsts, seconds = np.array(list(combinations(range(len(systems)), 2))).T
    documents = len(counts)
    if documents < FEWEST_DIFFERENT:
        return [(None, None)] * len(firsts)

    def differences(totals: np.ndarray) -> np.ndarray:
        f1 = f1_of(totals).T
        return f1[firsts] - f1[seconds]

    def gaps_after_swapping(signs: np.ndarray, axis: int) -> np.ndarray:
        swapped = np.tensordot(signs < 0, counts, axes=1)  # (..., systems, 3): the totals of the swapped documents
        unswapped = counts.sum(axis=0) - swapped
        first_f1 = f1_of(unswapped[..., firsts, :] + swapped[..., seconds, :])
        second_f1 = f1_of(unswapped[..., seconds, :] + swapped[..., firsts, :])
        return abs(first_f1 - second_f1)

    resampled = bootstrap(counts, differences)
    permuted = stats.permutation_test(
        (np.ones(documents),),
        gaps_after_swapping,
        permutation_type="samples",  # of a single sample, that draws its signs
        alternative="greater",
        n_resamples=_PERMUTATIONS,
        batch=max(1, _DRAWS_AT_ONCE // documents),
        rng=np.random.default_rng(0),
    )

    results: list[tuple[Interval | None, float | None]] = []
    for pair, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
        different = (counts[:, first] != counts[:, second]).any(axis=1).sum()
        if different < FEWEST_DIFFERENT:
            results.append((None, None))
        else:
            results.append((interval_of(resampled[pair], counts[:, first, 2]), float(permuted.pvalue[pair])))
    return results
