"""From a study's stored runs to the profile that is shown, and what is said of its cells."""

from dataclasses import replace

import pytest

from keras_ner.experiments.profiles import CPU, THESIS
from keras_ner.report.parts import Report, Section
from keras_ner.report.preamble import worth_showing
from keras_ner.report.score_tables import class_scores, mean_scores
from keras_ner.report.significance_table import by_scenario, mann_whitney
from keras_ner.report.text_formats import latex, markdown


@pytest.mark.parametrize(("scores", "seed"), [([60, 71, 72, 74, 80], 1), ([70.1, 70.3], 0), ([70.3, 70.1], 0)])
def test_a_table_by_class_shows_the_first_run_nearest_the_mean(study, invent, scores, seed):
    for run, f1 in zip(study(CPU, "BiLSTM total").planned, scores, strict=False):
        invent(run, f1)
    table = class_scores(study(CPU, "BiLSTM total").cells, "Table 6.2", "")
    assert f"seed {seed} " in table.notes[0]
    assert table.entries[-2][:4] == ("micro", "F1", 72.99, pytest.approx(scores[seed]))


def test_the_most_faithful_complete_profile_comes_first_and_partial_ones_below(study, invent):
    def shown():
        return [each.profile.name for each in worth_showing([study(p, "BiLSTM total") for p in (THESIS, CPU)])]

    assert shown() == ["thesis"]
    for run in study(CPU, "BiLSTM total").planned:
        invent(run)
    assert shown() == ["cpu"]
    first, *rest = study(THESIS, "BiLSTM total").planned
    invent(first)
    assert shown() == ["cpu", "thesis"]
    for run in rest:
        invent(run)
    assert shown() == ["thesis"]


@pytest.mark.parametrize(
    ("profile", "f1", "made", "verdict"),
    [
        (THESIS, 71.1, 10, "reproduced"),
        (THESIS, 71.0, 10, "lower"),
        (THESIS, 75.1, 10, "higher"),
        (THESIS, 73.0, 9, "incomplete"),
        (CPU, 73.0, 5, "other protocol"),
        (replace(THESIS, overrides={"seeds": 3}), 73.0, 3, "other protocol"),
        (CPU, None, 0, "no runs"),
    ],
)
def test_a_verdict_against_73_06_needs_the_published_protocol(study, invent, profile, f1, made, verdict):
    for run in study(profile, "BiLSTM total").planned[:made]:
        invent(run, f1)
    table = mean_scores(study(profile, "BiLSTM total").cells, "Table 6.10", "")
    assert table.rows[0][-1] == verdict
    assert (table.entries[-1].published, table.entries[-1].measured) == (73.06, pytest.approx(f1))


@pytest.mark.parametrize(
    ("gain", "seeds", "finding"),
    [
        (5, 5, "holds with substitutes"),
        (1.5, 5, "does not hold with substitutes"),
        (-5, 5, "does not hold with substitutes"),
        (5, 3, "too few seeds to tell"),
    ],
)
def test_a_claim_holds_only_if_the_gain_is_significant(study, invent, gain, seeds, finding):
    profile = replace(CPU, overrides={"seeds": seeds})
    for run in study(profile, "total").planned:
        invent(run, 70 + run.seed + gain * bool(run.settings.features))
    pairs = by_scenario(study(profile, "total").cells, "BiLSTM+features", "BiLSTM")
    table = mann_whitney(pairs, "Table 6.11", "features help")
    assert table.rows[0][-1] == finding
    assert table.entries[0].measured == pytest.approx(gain)


def test_text_that_looks_like_markup_stays_text(study):
    sections = [Section("cpu", ["<b>50% & R$_1|"], Report(mean_scores(study(CPU).cells, "Table 6.10", "")))]
    assert r"\<b\>50% \& R\$\_1\|" in markdown(sections)
    assert r"50\% \& R\$\_1" in latex(sections)
