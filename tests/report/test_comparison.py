from dataclasses import replace

import pytest

from keras_ner.corpus.document import Document
from keras_ner.report.comparison import difference, mann_whitney
from keras_ner.report.model_tables import comparison_report, folds_report


@pytest.mark.parametrize(
    ("models", "seeds", "finding"),
    [
        (2, 4, "m1 is better, on this test set only"),
        (2, 3, "too few seeds to tell"),
        (3, 4, "too few seeds to tell"),
        (3, 5, "m1 is better, on this test set only"),
        (2, 1, "too few seeds to tell"),
    ],
)
def test_a_comparison_corrects_for_its_tests_and_says_when_seeds_are_too_few(cell, models, seeds, finding):
    cells = [cell(f"m{model}", range(10 * model, 10 * model + seeds)) for model in range(models)]
    differences = comparison_report(cells).tables[-1]
    assert differences.rows[0][-1] == finding
    assert differences.notes[0].startswith("Too few seeds") == finding.startswith("too few")


@pytest.fixture
def lucky_in_one_document(cell):
    """Every run of the first model wins, but only through one of the ten test documents."""
    first = cell("a", [[90 + seed, *[49] * 9] for seed in range(5)])
    second = cell("b", [[50 + seed, *[50] * 9] for seed in range(5)])
    return first, second


def test_a_gain_from_one_document_is_supported_on_this_test_set_and_the_table_warns_of_others(lucky_in_one_document):
    table = mann_whitney({"total": lucky_in_one_document}, None, "a wins")
    assert table.rows[0][-1] == "supported"
    assert "The interval (total) includes 0" in table.notes[1]
    assert "Welch" not in table.notes[0]


def test_the_interval_covers_the_seeds_only_and_says_so_if_one_record_lacks_its_counts(lucky_in_one_document):
    lucky_in_one_document[1].records[3].document_counts = None
    assert difference(*lucky_in_one_document).low > 2
    assert "covers the seeds only, since" in mann_whitney({"total": lucky_in_one_document}, None, "a wins").notes[0]


def test_runs_on_different_test_sets_are_not_paired(cell):
    assert not difference(cell("a", [[1, 2], [2, 3]]), cell("b", [[1, 2, 3], [2, 3, 4]])).covers_documents


def test_folds_are_tested_fold_by_fold_with_room_for_their_shared_training_data(cell):
    """The gaps are 1, 3, 2, 4 and 0 in one pass, and 2 more in the other: a mean of 3, and a variance of 2.5."""
    from scipy import stats

    first = cell("a", [51, 63, 72, 44, 80, 53, 65, 74, 46, 82])
    second = cell("b", [50, 60, 70, 40, 80] * 2)
    means, _, differences = folds_report([first, second], folds=5, test_to_train=0.25).tables
    measured = {entry.column: entry.measured for entry in differences.entries}
    assert measured["p two-sided"] == pytest.approx(2 * stats.t.sf(3 / (2.5 * (1 / 5 + 0.25)) ** 0.5, 4))
    assert differences.rows[0][-1] == "a is better"
    assert means.rows[0][3] == "63.00 ± 1.41"


def test_a_gain_that_one_document_makes_is_said_to_hold_on_this_test_set_only(cell):
    lucky = cell("a", [[90 + seed, *[50] * 19] for seed in range(4)])
    plain = cell("b", [[10 + seed, *[50] * 19] for seed in range(4)])
    assert comparison_report([lucky, plain]).tables[-1].rows[0][-1] == "a is better, on this test set only"


def test_a_models_interval_covers_the_documents_although_its_seeds_agree(cell):
    means = comparison_report([cell("a", [[20, 80] * 18] * 3)]).tables[0]
    measured = {entry.column: entry.measured for entry in means.entries}
    # The documents have a deviation of 30, so their mean has an error of 5, and t is 2.03.
    assert (measured["F1, interval low"], measured["F1, interval high"]) == pytest.approx((39.8, 60.2), abs=1)


def test_the_sentences_of_one_file_widen_the_interval_as_one_document_does(cell):
    sentences = [replace(Document.from_words("1", ["a"]), file=f"{number % 10}.conll") for number in range(100)]
    by_sentence = comparison_report([cell("a", [[20, 80] * 50] * 3)], sentences).tables[0]
    by_file = comparison_report([cell("a", [[20, 80] * 5] * 3)]).tables[0]
    assert by_sentence.rows[0][-1] == by_file.rows[0][-1]


def test_too_few_test_documents_give_no_interval_and_no_finding_beyond_them(cell):
    better = cell("a", [[90 + seed, 80] * 3 for seed in range(4)])
    worse = cell("b", [[10 + seed, 20] * 3 for seed in range(4)])
    means, _, differences = comparison_report([better, worse]).tables
    assert [row[-1] for row in means.rows] == ["", ""]
    assert differences.rows[0][-1] == "a is better, on this test set only"


def test_folds_of_unequal_size_show_the_mean_that_the_difference_is_of(cell):
    first = cell("a", [[90] * 8, [40], [50]])
    second = cell("b", [[70] * 8, [60], [65]])
    means, _, differences = folds_report([first, second], folds=3, test_to_train=0.5).tables
    assert [row[3] for row in means.rows] == ["81.00", "68.50"]
    assert [row[-1].split()[0] for row in means.rows] == ["60.00", "65.00"]
    assert differences.rows[0][1].startswith("-5.00")


def test_a_gap_that_is_the_same_in_every_fold_is_shown_without_a_test(cell):
    differences = folds_report([cell("a", [100] * 5), cell("b", [0] * 5)], folds=5, test_to_train=0.25).tables[-1]
    assert differences.rows == [["a vs b", "+100.00", "", "", "no test: the same in every fold"]]
