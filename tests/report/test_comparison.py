import pytest

from keras_ner.evaluation.scores import Counts
from keras_ner.report.comparison import comparison_report
from keras_ner.report.parts import Section
from keras_ner.report.text_formats import latex


@pytest.mark.parametrize(
    ("models", "seeds", "finding"),
    [
        (2, 4, "m1 is better"),
        (2, 3, "too few seeds to tell"),
        (3, 4, "too few seeds to tell"),
        (3, 5, "m1 is better"),
        (2, 1, "too few seeds to tell"),
    ],
)
def test_a_comparison_corrects_for_its_tests_and_says_when_seeds_are_too_few(models, seeds, finding):
    runs = {f"m{m}": [{"50% & R$_1": Counts(10 * m + seed, 100, 100)} for seed in range(seeds)] for m in range(models)}
    report = comparison_report(runs)
    assert report.tables[-1].rows[0][-1] == finding
    assert report.tables[-1].notes[0].startswith("Too few seeds") == finding.startswith("too few")
    assert r"50\% \& R\$\_1" in latex([Section("", [], report)])
