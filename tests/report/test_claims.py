"""Each kind of finding, on made-up runs."""

from dataclasses import replace

import pytest

from keras_ner.errors import KerasNerError
from keras_ner.evaluation.scores import Counts
from keras_ner.experiments.harem import SELECTIVE, TOTAL
from keras_ner.report.chaves_tables import every_label_in_every_part, rare_labels_score_zero
from keras_ner.report.claims import (
    beats,
    beats_by_label,
    claims_table,
    fine_tuning_or_bilstm,
    is_best,
    label_is_best,
    label_is_worst,
    metric_is_above,
)
from keras_ner.report.count_tables import confusion_claims
from keras_ner.report.parts import Report, Section
from keras_ner.report.results_page import Page, report

LOW, MIDDLE, HIGH = range(10, 16), range(50, 56), range(90, 96)


@pytest.mark.parametrize(
    ("scores", "verdict", "evidence"),
    [
        ([56, 57, 58], "supported", "p = 0.024"),  # 2 of the 84 ways to choose 3 runs of 9
        ([40, 41, 42], "contradicted", "41.00 against 52.50"),
        ([49, 70, 80], "inconclusive", "p = 0.548"),
        ([98, 99], "inconclusive", "too few for a test"),
        ([1], "inconclusive", "too few for a test"),
        ([], "not tested: no runs", ""),
    ],
)
def test_a_finding_needs_a_significant_difference(cell, scores, verdict, evidence):
    cells = [cell("a", scores), cell("b", [50, 51, 52]), cell("c", [53, 54, 55])]
    claim = beats("", cells, ["a"], ["b", "c"])
    assert claim.verdict == verdict
    assert evidence in claim.evidence


def test_a_finding_says_that_it_rests_on_substitutes(cell):
    cells = [cell("a", HIGH, departures=("5 epochs",)), cell("b", LOW)]
    assert beats("", cells, ["a"], ["b"]).verdict == "supported with substitutes"


def test_runs_that_are_still_coming_in_give_no_finding(cell):
    partial = replace(cell("a", HIGH), runs=tuple(range(10)))
    assert beats("", [partial, cell("b", LOW)], ["a"], ["b"]).verdict == "not tested: incomplete"


@pytest.mark.parametrize(
    ("rival", "finding"),
    [(LOW, "supported"), (HIGH, "contradicted"), (range(49, 55), "inconclusive"), ([], "not tested")],
)
def test_the_best_must_beat_every_rival(cell, rival, finding):
    assert is_best("", [cell("a", MIDDLE), cell("b", LOW), cell("c", rival)], "a", of=3).finding == finding


def test_one_loss_among_many_comparisons_is_corrected_for_their_number(cell):
    rivals = [cell(f"rival {number}", LOW[:4]) for number in range(5)]
    cells = [cell("a", MIDDLE[:4]), cell("b", HIGH[:4]), *rivals]  # each p is 0.029
    assert is_best("", cells, "a", of=7).finding == "inconclusive"


def test_a_claim_that_names_no_row_is_an_error(cell):
    with pytest.raises(KerasNerError, match="names the row 'CFR', but the rows are: CRF; softmax"):
        beats("", [cell("CRF"), cell("softmax")], ["CFR"], ["softmax"])


def test_a_claim_whose_row_only_has_dropped_is_left_out(cell):
    assert beats("", [cell("softmax", is_selection=True)], ["CRF"], ["softmax"]) is None


def by_label(labels, **changes):
    """Six runs, with an F1 near 50 in every label but for the changes."""
    return [{label: f1 + changes.get(label, 0) for label in labels} for f1 in MIDDLE]


@pytest.mark.parametrize(
    ("gains", "options", "finding"),
    [
        ({"A": 9, "B": 9, "C": 9}, {}, "supported"),
        ({"A": 9, "B": 9, "C": 1}, {}, "inconclusive"),
        ({"A": 9, "B": 9, "C": -9}, {}, "contradicted"),
        ({"A": 9, "B": 9, "C": -9}, {"but": "C"}, "supported"),
        ({"A": 9, "B": 9, "C": -9}, {"most": True}, "supported"),
        ({"A": 9, "B": 1, "C": -9}, {"most": True}, "inconclusive"),
        ({"A": 9, "B": -9, "C": -9}, {"most": True}, "contradicted"),
    ],
)
def test_a_claim_on_every_label_or_on_most(cell, gains, options, finding):
    cells = [cell("a", by_label("ABC", **gains)), cell("b", by_label("ABC"))]
    assert beats_by_label("", cells, "a", "b", **options).finding == finding


def test_four_runs_are_too_few_for_a_claim_on_most_of_three_labels(cell):
    """Their lowest p is 2 / 70, which Holm's correction triples."""
    cells = [cell("a", by_label("ABC", A=9, B=9, C=9)[:4]), cell("b", by_label("ABC")[:4])]
    assert beats_by_label("", cells, "a", "b", most=True).evidence.endswith("4 and 4 runs, too few for a test")


@pytest.mark.parametrize(
    ("claim", "label", "finding"),
    [
        (label_is_best, "TEM", "supported"),
        (label_is_best, "PES", "contradicted"),
        (label_is_worst, "ORG", "supported"),
        (label_is_worst, "PES", "contradicted"),
    ],
)
def test_the_best_and_the_worst_label(cell, claim, label, finding):
    runs = by_label(SELECTIVE.labels, TEM=20, ORG=-20)
    assert claim(label, cell("a", runs, scenario=SELECTIVE)).finding == finding


def test_a_model_that_predicts_too_much_has_recall_above_precision(cell):
    eager = cell("a", MIDDLE)
    for record in eager.records:
        record.scores["A"] = Counts(record.scores["A"].correct, 200, 100)
    assert metric_is_above("Recall", "Precision", eager).finding == "supported"


def test_the_claims_on_confusions_count_errors_and_not_the_diagonal(cell):
    labels = (*TOTAL.labels, "O")
    grids = []
    for seed in range(6):
        grid = {gold: dict.fromkeys(labels, seed) | {gold: 9000} for gold in labels}
        grid["ABS"]["OBR"] += 100
        grid["OBR"]["ABS"] += 200
        grid["COI"]["O"] += 300
        grids.append(grid)
    findings = [claim.finding for claim in confusion_claims(cell("a", findings=grids))]
    assert findings == ["supported", "supported", "contradicted"]


@pytest.mark.parametrize(("in_dev", "finding"), [({"A": 9, "B": 1}, "supported"), ({"A": 9}, "contradicted")])
def test_one_label_missing_from_one_part_contradicts_chaves(cell, in_dev, finding):
    mentions = {"train": {"A": 70, "B": 4, "too rare": 4}, "dev": in_dev, "test": {"A": 20, "B": 1}}
    assert every_label_in_every_part(cell("split", findings=[{"mentions": mentions}])).finding == finding


@pytest.mark.parametrize(("at_zero", "finding"), [("rare", "supported"), ("common", "contradicted")])
def test_rare_labels_must_score_zero_more_often_than_the_others(cell, at_zero, finding):
    split = cell("split", findings=[{"mentions": {"train": {"rare": 49, "common": 50}}}])
    runs = [{"rare": 30, "common": 30, at_zero: 0}] * 4
    assert rare_labels_score_zero([cell("a", runs)], split, 50).finding == finding


@pytest.mark.parametrize(
    ("encoder", "verdicts"),
    [
        ("BERT-PT", ["supported", "supported"]),
        ("BERT-ML", ["contradicted", "not tested: the BiLSTM ran on BERT-ML"]),
        ("XLM-RoBERTa base", ["not tested: the BiLSTM ran on XLM-RoBERTa base"] * 2),
    ],
)
def test_the_bilstm_is_set_against_fine_tuning_by_the_encoder_that_it_ran_on(cell, encoder, verdicts):
    scores = {"BERT-PT": HIGH, "BERT-ML": LOW, "BiLSTM": MIDDLE, "BiLSTM+features": MIDDLE}
    cells = [cell(f"{model} total", runs) for model, runs in scores.items()]
    assert [claim.verdict for claim in fine_tuning_or_bilstm(cells, "total", encoder)] == verdicts


@pytest.mark.parametrize(
    ("multilingual", "row"),
    [([], "| A wins | **supported** | cpu |"), (MIDDLE, "| A wins | **inconclusive** | multilingual |")],
)
def test_the_results_page_takes_a_claim_from_the_most_faithful_profile_that_tests_it(cell, multilingual, row):
    sections = []
    for profile, runs in {"cpu": HIGH, "multilingual": multilingual}.items():
        claim = beats("A wins", [cell("a", runs), cell("b", MIDDLE)], ["a"], ["b"])
        sections.append(Section(profile, [], Report(claims_table([claim]))))
    assert row in report([Page("x", "X", sections)])
