"""Chaves's study: her figures, our findings, and a user's own corpus."""

import gzip
import json
import shutil
from dataclasses import replace
from statistics import fmean

import pytest
from scipy.stats import mannwhitneyu

import keras_ner
from keras_ner.evaluation.scores import Counts, balanced_accuracy
from keras_ner.experiments.chaves_study import METHODS, MODELS, ChavesStudy
from keras_ner.experiments.profiles import CPU, MULTILINGUAL, THESIS
from keras_ner.experiments.store import RunRecord, RunStore
from keras_ner.experiments.study import Cell
from keras_ner.report.chaves_tables import overall
from keras_ner.report.parts import published_by_chaves
from keras_ner.settings import BiLSTMConfig


@pytest.mark.parametrize("model", MODELS)
def test_her_table_6_recalls_give_her_table_7_balanced_accuracy(model):
    recalls = {label: row[f"{model} Recall"] for label, row in published_by_chaves("Table 6").items()}
    counts = {label: Counts(round(100 * recall), 10_000, 10_000) for label, recall in recalls.items()}
    stated = published_by_chaves("Table 7")[model]["Balanced accuracy"]
    assert (len(counts), 100 * balanced_accuracy(counts)) == (15, pytest.approx(stated, abs=0.01))


@pytest.mark.parametrize("split", ["stratified", "not stratified"])
def test_her_table_4_recalls_give_her_table_3_though_a_test_set_lacks_a_label(split):
    recalls = {label: row[f"{split} Recall"] for label, row in published_by_chaves("Table 4").items()}
    tested = published_by_chaves("Table 1" if split == "stratified" else "Table 2")
    golds = {label: 10_000 if tested[label]["test"] else 0 for label in recalls}
    scores = {label: Counts(round(100 * recall), 10_000, golds[label]) for label, recall in recalls.items()}
    (measured,) = overall(
        Cell(model="", row="", records=(RunRecord.model_construct(scores=scores),)), "Balanced accuracy"
    )
    assert measured == pytest.approx(published_by_chaves("Table 3")[split]["Balanced accuracy"], abs=0.01)


def test_the_stored_models_share_their_gold_spans_and_each_split_is_another(root, corpora):
    study = ChavesStudy(CPU, RunStore(root / "results"))

    def golds(cells):
        records = [record for cell in cells for record in cell.records]
        return [tuple((label, c.gold) for label, c in record.scores.items() if c.gold) for record in records]

    by_model, splits = golds(study.by_model(MODELS)), study.by_split(MODELS["CNN"], METHODS)
    by_split = [frozenset(document.id for document in run.dataset.parts.test) for cell in splits for run in cell.runs]
    assert (len(by_model), len(set(by_model))) == (7, 1)
    assert (len(by_split), len(set(by_split))) == (9, 9)


@pytest.mark.parametrize("profile", [THESIS, MULTILINGUAL], ids=lambda profile: profile.name)
def test_the_full_comparison_has_one_split_epochs_chosen_by_loss_and_runs_enough_for_a_test(profile, tmp_path):
    study = ChavesStudy(profile, RunStore(tmp_path))
    cells = [*study.by_model(MODELS), *study.silvas_model("Silva", BiLSTMConfig())]
    fewest = min(len(cell.runs) for cell in cells)
    assert len({run.dataset for run in study.planned}) == 1
    assert {(run.config.keep_best, run.config.best_by) for run in study.planned} == {(True, "loss")}
    assert mannwhitneyu(range(fewest), range(fewest, 2 * fewest)).pvalue < 0.05


def test_table_7_is_table_6_weighted_by_table_5(root, table):
    shares, by_label, means = (table(root / "results", f"chaves_table_{n}")["measured"].dropna() for n in (5, 6, 7))
    for model in MODELS:
        f1 = by_label.xs(f"{model} F1", level="column")
        weights = [shares[f"stratified {label}", "test"] for label in f1.index]
        assert fmean(f1, weights) == pytest.approx(means[model, "F1"], abs=1e-3)


def test_each_stored_output_says_that_its_corpus_is_a_stand_in(root):
    outputs = [file for suffix in ("md", "tex") for file in root.glob(f"results/tables/chaves*.{suffix}")]
    assert len(outputs) == 20
    assert all("is a stand-in for Chaves's confidential" in file.read_text("utf-8") for file in outputs)


@pytest.mark.slow
def test_the_whole_study_on_a_private_corpus_writes_nothing_of_it_but_labels(run_script, table, tagged, tmp_path):
    names = ["Zulmira", "Taveira", "Conceição", "Brejolândia"]
    documents = [tagged(f"sigiloso{n} {names[n % 4]}/B-PES chegou", f"segredo{n}") for n in range(30)]
    keras_ner.write([*documents, replace(documents[0], id="again")], corpus := tmp_path / "inquerito.jsonl")
    results = tmp_path / "results"
    options = ("--corpus", corpus, "--profile", "smoke", "--seeds", 1, "--results", results)
    assert run_script("chaves_table_3", *options)[0] == 0
    assert "--corpus YOUR_CORPUS" in (results / "tables/chaves_table_3.md").read_text("utf-8")
    status, printed = run_script("chaves", "--train", *options)
    assert status == 0, printed
    assert "your corpus is a stand-in" in printed
    assert len(list(results.glob("tables/*.md"))) == 10
    assert table(results, "chaves_table_7")["runs"]["Silva's BiLSTM", "F1"] == 1
    assert "Duplicates dropped first: 1." in (results / "tables/chaves_table_1.md").read_text("utf-8")
    files = [file for file in results.rglob("*") if file.is_file()]
    written = b"".join(gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files)
    secrets = [*names, *(json.dumps(name)[1:-1] for name in names), "sigiloso", "segredo", "chegou", "inquerito"]
    assert [secret for secret in secrets if secret.encode() in written] == []


def test_a_users_splits_need_no_training_and_stay_out_of_the_shipped_results(root, tmp_path, run_script):
    shutil.copytree(root / "reproduce", tmp_path / "reproduce")
    status, printed = run_script(tmp_path / "reproduce/chaves_table_1.py", "--corpus", "sample")
    assert status == 0, printed
    assert "70 (70.0%)" in printed
    assert "the sample corpus" in (tmp_path / "results/own/tables/chaves_table_1.md").read_text("utf-8")
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["own"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("chaves_table_5", ["--corpus", "sample", "--min-mentions", 5000], "Lower --min-mentions"),
        ("chaves_table_7", ["--corpus", "absent.jsonl"], "absent.jsonl is not a file"),
        ("table_6_10", ["--corpus", "sample"], "does not take --corpus"),
    ],
)
def test_a_corpus_that_cannot_be_used_ends_with_one_message(run_script, tmp_path, name, options, message):
    status, printed = run_script(name, "--results", tmp_path, *options)
    assert status == 1
    assert message in printed
    assert printed.count("Error:") == 1
    assert not list(tmp_path.iterdir())
