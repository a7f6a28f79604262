from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keras_ner.evaluation.scores import Counts
from keras_ner.evaluation.significance import compare, holm, interval_over_seeds_and_documents, seeds_needed


def wins(first, second):
    return sum((a > b) + (a == b) / 2 for a in first for b in second)


def test_table_6_11_total_is_one_sided():
    """Ten rounds against ten, with one tie and U = 2."""
    test = compare([8.5, 11, 12, 13, 14, 15, 16, 17, 18, 18], range(1, 11))
    assert test.u == 2
    assert test.p_one_sided == pytest.approx(0.000164, abs=5e-7)


def test_table_6_11_selective_is_not_significant_two_sided():
    test = compare([1.5, 2.5, 4.5, 7, 11, 12, 13, 14, 15, 16], range(1, 11))
    assert test.u == 26.5
    assert test.p_one_sided == pytest.approx(0.040991, abs=1e-6)  # the thesis cuts the digits off
    assert test.p_two_sided == pytest.approx(0.082, abs=5e-4)
    assert not test.significant


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), min_size=2, max_size=5))
def test_the_two_sided_p_of_small_samples_equals_brute_force_even_with_ties(seeds):
    first, second = map(list, zip(*seeds, strict=True))
    scores, pairs = first + second, len(first) * len(second)
    # A part wins half of the pairs within itself.
    distances = [abs(wins(part, scores) - pairs) for part in combinations(scores, len(first))]
    observed = abs(wins(first, second) - pairs / 2)
    test = compare(first, second)
    assert test.p_two_sided == pytest.approx(sum(distance >= observed for distance in distances) / len(distances))
    assert test.effect_size == pytest.approx((wins(first, second) - wins(second, first)) / pairs)


def test_the_interval_is_welchs():
    """Both variances are 2.5, so the standard error is 1, with 8 degrees of freedom: t = 2.306."""
    test = compare([4, 5, 6, 7, 8], [1, 2, 3, 4, 5])
    assert test.difference == 3
    assert test.interval == pytest.approx((3 - 2.306, 3 + 2.306), abs=1e-3)


def test_identical_samples_give_numbers_not_nan():
    test = compare([0, 0], [0, 0])
    assert (test.p_one_sided, test.p_two_sided, test.effect_size, test.interval) == (0.5, 1, 0, (0, 0))


def test_holms_correction_multiplies_by_the_tests_left_and_never_falls():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])


@pytest.mark.parametrize("tests", [1, 3, 10])
def test_the_seeds_needed_are_the_fewest_whose_clear_win_is_significant(tests):
    def p(seeds):
        return tests * compare(range(seeds), range(100, 100 + seeds)).p_two_sided

    assert p(seeds_needed(tests)) < 0.05 <= p(seeds_needed(tests) - 1)


def simulated_models(random, gain, seed_sd, document_sd, seeds=5, documents=40):
    """Two models that predict as many entities as there are, so that F1 is the chance of getting one right."""
    sizes = random.randint(5, 40, documents)
    difficulty = random.uniform(-0.15, 0.15, documents)
    models = []
    for level in (0.6 + gain, 0.6):
        affinity = random.normal(0, document_sd, documents)  # all of a model's runs share it
        runs = []
        for luck in random.normal(0, seed_sd, seeds):
            correct = random.binomial(sizes, np.clip(level + difficulty + affinity + luck, 0, 1))
            runs.append([Counts(hits, size, size) for hits, size in zip(correct, sizes, strict=True)])
        models.append(runs)
    return models


@pytest.mark.parametrize(
    ("seed_sd", "document_sd", "documents"), [(0.002, 0.08, 40), (0.03, 0, 40), (0.015, 0.05, 40), (0.002, 0.08, 14)]
)
def test_the_interval_over_seeds_and_documents_covers_the_true_gain(seed_sd, document_sd, documents, monkeypatch):
    monkeypatch.setattr("keras_ner.evaluation.significance._RESAMPLES", 500)
    random = np.random.RandomState(1)
    covered = []
    for _ in range(200):
        low, high = interval_over_seeds_and_documents(
            *simulated_models(random, 0.02, seed_sd, document_sd, documents=documents)
        )
        covered.append(low <= 2 <= high)
    assert 0.91 <= np.mean(covered) < 1  # 0.91 is under three standard errors below 0.95


def test_documents_that_are_hard_for_both_models_do_not_widen_the_interval():
    worse = [Counts(hits, 100, 100) for hits in range(5, 95, 5)]
    better = [Counts(hits + 3, 100, 100) for hits in range(5, 95, 5)]
    assert interval_over_seeds_and_documents([better] * 2, [worse] * 2) == pytest.approx((3, 3))


def test_the_same_counts_give_the_same_interval():
    models = simulated_models(np.random.RandomState(0), 0.02, 0.002, 0.08)
    assert interval_over_seeds_and_documents(*models) == interval_over_seeds_and_documents(*models)
