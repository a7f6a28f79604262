import pytest

from keras_ner.corpus.scenario import TOTAL
from keras_ner.evaluation.scores import Counts
from keras_ner.experiments.cell import Cell
from keras_ner.experiments.record import RunRecord
from keras_ner.report.claims import beats, claims_table, fine_tuning_or_bilstm, is_best
from keras_ner.report.class_comparison import higher_by_class
from keras_ner.report.index import Page, index
from keras_ner.report.parts import Entry, Report, Section, Table
from keras_ner.report.text_formats import csv


def cells(departures=(), **runs):
    """Each row's runs have these F1s."""

    def cell(row, scores):
        records = tuple(RunRecord.model_construct(scores={"A": Counts(score, 100, 100)}) for score in scores)
        return Cell(model=row, row=row, runs=records, records=records, departures=departures)

    return [cell(*item) for item in runs.items()]


@pytest.mark.parametrize(
    ("scores", "finding", "words"),
    [
        ([56, 57, 58], "holds", "p = 0.024"),  # 2 of the 84 ways to choose 3 runs of 9
        ([49, 70, 80], "does not hold", "higher but not significantly"),
        ([40, 41, 42], "does not hold", "41.00 against 52.50"),
        ([56], "holds", "too few for a test; in every run"),
        ([55], "does not hold", "not in every run"),
        ([], "no runs", ""),
    ],
)
def test_a_claim_is_tested_where_it_can_be_and_otherwise_must_hold_in_every_run(scores, finding, words):
    claim = beats("", cells(a=scores, b=[50, 51, 52], c=[53, 54, 55]), ["a"], ["b", "c"])
    assert (claim.finding, words in claim.evidence) == (finding, True)


def test_the_best_must_beat_the_strongest_rival_and_single_runs_tell_nothing():
    assert is_best("", cells(a=[60, 61], b=[10, 11], c=[59, 65]), "a", of=3).finding == "does not hold"
    assert is_best("", cells(a=[60, 61], b=[10, 11], c=[]), "a", of=3).finding == "no runs"
    assert is_best("", cells(a=[90], b=[10]), "a", of=2).finding == "too few runs to tell"
    assert is_best("", cells(a=[30, 31], c=[20, 21]), "a", of=3) is None  # --only has dropped a rival


def test_the_page_takes_a_claim_from_the_profile_that_tests_it_and_names_substitutes():
    def section(*made):
        return Section("", [], Report(claims_table([beats("A wins", made, ["a"], ["b"])])))

    untested, tested = section(*cells(a=[], b=[])), section(*cells(("5 epochs",), a=[3, 4], b=[1, 2]))
    assert "| A wins | **supported**, weakly | yes |" in index([Page("x", "X", [untested, tested])])
    assert "| A wins | not tested here: no runs |  |" in index([Page("x", "X", [untested])])
    assert "| A wins | **not supported**, weakly | no |" in index(
        [Page("x", "X", [section(*cells(a=[1, 3], b=[2, 4]))])]
    )


@pytest.mark.parametrize(("encoder", "finding"), [("BERT-PT", "holds"), ("BERT-ML", "no runs on BERT-PT's vectors")])
def test_only_a_bilstm_on_bert_pt_is_set_against_fine_tuned_bert_ml(encoder, finding):
    made = cells(**{"BiLSTM total": [73, 74], "BERT-ML total": [71, 72]})
    assert fine_tuning_or_bilstm(made, "total", encoder)[1].finding == finding


@pytest.mark.parametrize(("lower_in", "finding"), [("TEM", "holds"), ("VAL", "does not hold")])
def test_a_claim_on_every_class_fails_by_one_that_it_does_not_except(lower_in, finding):
    def cell(**found):
        scores = {label: Counts(found.get(label, found["other"]), 100, 100) for label in TOTAL.labels}
        records = (RunRecord.model_construct(scores=scores),)
        return Cell(model="", row="", runs=records, records=records)

    claim = higher_by_class("", cell(other=60, **{lower_in: 48}), cell(other=50), but="TEM")
    assert (claim.finding, "VAL (-2.00)" in claim.evidence) == (finding, lower_in == "VAL")


def test_a_label_is_no_formula_in_the_csv():
    table = Table("", ["", ""], [["", ""]], [Entry("=1+1", "F1", None, -1.0, None, 1)])
    assert csv([Section("cpu", [], Report(table))]).splitlines()[1] == "cpu,'=1+1,F1,,-1,,1"
