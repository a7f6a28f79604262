"""Training, saving and predicting, with a tiny encoder."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import keras_ner
from keras_ner.corpus.formats.json_lines import as_record
from keras_ner.errors import KerasNerError
from keras_ner.settings import TINY_ENCODER

TINY = {"encoder": TINY_ENCODER, "feature_size": 8}
SETTINGS = {
    "bert": {**TINY, "features": "orthographic", "learning_rate": 1e-3, "head_rate": 0.05, "epochs": 10},
    "bilstm": {**TINY, "features": "all", "crf": True, "units": 8, "learning_rate": 0.05, "batch_size": 8, "epochs": 5},
    "word-bilstm": {"units": 8, "learning_rate": 0.05, "epochs": 15},
    "cnn": {"pretrained": False, "epochs": 10},
}
CNN = pytest.param("cnn", marks=pytest.mark.slow)
FROM_TEXT = ["bert", "word-bilstm", CNN]  # the BiLSTM here needs a POS column
LABEL = "LOCALIZAÇÃO-PUB"


@pytest.fixture(scope="module")
def documents(tagged):
    """A word with a capital is an entity, wherever it stands."""
    names = ["Ana", "Zulmira", "Conceição", "Rui", "Taveira", "Otelo"]
    texts = [f"{'chuva ' * before}{name}/B-{LABEL} chegou ." for name in names for before in (0, 1, 2, 5, 9)]
    made = [tagged(text, str(number)) for number, text in enumerate(texts)]
    return [replace(document, pos=("N",) * len(document.tokens)) for document in made]


@pytest.fixture(scope="module")
def trained(documents, tmp_path_factory):
    """Each model with its folder. One is trained when a test first asks for it."""

    class Trained(dict):
        def __missing__(self, model):
            out = tmp_path_factory.mktemp("models") / model
            self[model] = keras_ner.train(documents, out=out, model=model, window=32, stride=16, **SETTINGS[model]), out
            return self[model]

    return Trained()


@pytest.fixture(scope="module")
def bert(trained):
    return trained["bert"][0]


@pytest.mark.parametrize("model", ["bilstm", *FROM_TEXT])
def test_a_saved_model_is_whole_and_holds_no_pickle_and_no_local_path(trained, model):
    tagger, folder = trained[model]
    manifest = json.loads((folder / "model.json").read_text("utf-8"))
    assert (manifest["format"], manifest["labels"], manifest["documents"]) == (
        2,
        [LABEL],
        {"training": 27, "validation": 3},
    )
    assert manifest["scores"]["f1"] == max(epoch["validation_f1"] for epoch in tagger.history) == 1
    assert {file.suffix for file in folder.rglob("*.*")} <= {".json", ".safetensors", ".txt", ".crfsuite", ".png"}
    assert (folder / "learning_curve.png").exists()
    assert '"/' not in (folder / "model.json").read_text("utf-8")


@pytest.mark.slow
def test_moved_models_predict_the_same_offline_in_a_new_process(trained, documents, offline, tmp_path):
    keras_ner.write(documents[:6], tmp_path / "texts.jsonl")
    for model in SETTINGS:
        shutil.copytree(trained[model][1], tmp_path / model)
    program = """
from keras_ner.cli.main import app
for model in sys.argv[1:]:
    app(["predict", model, "texts.jsonl"], standalone_mode=False)
assert not [name for name in sys.modules if name.startswith(("keras_ner.experiments", "keras_ner.report"))]
"""
    nowhere = dict.fromkeys(("KERAS_NER_CACHE", "KERAS_NER_DATA", "HF_HOME"), str(tmp_path / "nowhere"))
    environment = os.environ | nowhere | {"PYTHONHASHSEED": "12345"}
    line = [sys.executable, "-c", offline + program, *SETTINGS]
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    expected = [as_record(document) for model in SETTINGS for document in trained[model][0].predict(documents[:6])]
    assert list(map(json.loads, done.stdout.splitlines())) == json.loads(json.dumps(expected))
    assert not (tmp_path / "nowhere").exists()  # predicting leaves no trace of the texts


def test_a_model_that_learned_a_pos_column_asks_for_one(trained):
    with pytest.raises(KerasNerError, match="POS column"):
        trained["bilstm"][0].predict(["Ana chegou."])


@pytest.mark.parametrize("model", FROM_TEXT)
def test_nothing_is_cut_or_dropped_around_any_windows_edge(trained, model):
    tagger, _ = trained[model]
    texts = ["chuva " * n + "Zulmira chegou." for n in (*range(40), 4000)]
    gold = [(text, {"entities": [(len(text) - 15, len(text) - 8, LABEL)]}) for text in texts]
    predicted = tagger.predict(texts)
    assert keras_ner.evaluate(gold, predicted).f1 == keras_ner.evaluate(gold, tagger).f1 == 1


@pytest.mark.parametrize("model", FROM_TEXT)
def test_offsets_count_the_text_as_given_and_an_empty_text_keeps_its_place(trained, model):
    tagger, _ = trained[model]
    decomposed, empty, crlf = tagger.predict(["Conceic\u0327a\u0303o chegou.", "", "chuva\r\nZulmira chegou."])
    assert [(e.start, e.end) for d in (decomposed, crlf) for e in d.entities] == [(0, 11), (7, 14)]
    assert (empty.text, empty.entities, crlf.entities[0].text) == ("", (), "Zulmira")
    assert "<mark" in tagger.predict("Ana chegou.")._repr_html_()


@pytest.mark.parametrize("model", FROM_TEXT)
def test_one_word_gets_the_same_score_alone_and_beside_a_long_text(trained, model):
    (alone,), (beside,) = (trained[model][0].predict(["Ana", *rest])[0].entities for rest in ([], ["chuva " * 99]))
    assert 0.5 < alone.score <= 1
    assert (alone, alone.score) == (beside, pytest.approx(beside.score, abs=2e-4))


@pytest.mark.parametrize("model", FROM_TEXT)
def test_a_corpuss_own_tokens_get_what_their_string_gets_and_stay_as_they_are(trained, model):
    tokens = keras_ner.Document.from_words("1", ["chuva/chuva", "Zulmira", "chegou."])
    (from_tokens,), (from_string,) = trained[model][0].predict([tokens]), trained[model][0].predict([tokens.text])
    assert [entity.text for entity in from_tokens.entities][-1:] == ["Zulmira"]
    assert from_tokens.confidence == from_string.confidence
    assert from_tokens.words == ["chuva/chuva", "Zulmira", "chegou."]


def test_predict_keeps_the_users_other_columns_and_the_borders_of_sentences(run, trained):
    Path("in.csv").write_text("protocolo,relato\n007,Ana chegou.\n")
    Path("in.conll").write_text("-DOCSTART- O\n\nchuva O\nAna O\n\nRui O\nchegou O\n")
    assert run("predict", trained["word-bilstm"][1], "in.csv", "--column", "relato", "--out", "out.jsonl")[0] == 0
    assert run("predict", trained["word-bilstm"][1], "in.conll", "--out", "out.conll")[0] == 0
    assert json.loads(Path("out.jsonl").read_text())["protocolo"] == "007"
    assert f"\n\nRui B-{LABEL}" in Path("out.conll").read_text().replace("\t", " ")


@pytest.mark.parametrize("model", ["bilstm", "bert", "word-bilstm"])
def test_the_keras_model_saves_and_loads_as_any_other(trained, documents, model, tmp_path):
    import keras

    tagger, _ = trained[model]
    tagger.model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    random = np.random.default_rng(0)
    inputs = [random.integers(2, size=(1, 32, *each.shape[2:])).astype(each.dtype) for each in loaded.inputs]
    np.testing.assert_allclose(loaded(inputs), tagger.model(inputs), atol=1e-6)


def test_a_users_callbacks_watch_the_validation_and_can_stop_the_training(documents, tmp_path):
    import keras

    callbacks = [keras.callbacks.CSVLogger(tmp_path / "log.csv"), keras.callbacks.EarlyStopping(min_delta=99)]
    tagger = keras_ner.train(documents, model="word-bilstm", crf=False, units=4, epochs=9, callbacks=callbacks)
    logged = pd.read_csv(tmp_path / "log.csv")
    assert len(tagger.history) == 2
    assert list(logged["val_f1"]) == pytest.approx([epoch["validation_f1"] for epoch in tagger.history], abs=1e-6)


def test_patience_ends_the_training_that_many_epochs_after_the_best(run, documents):
    keras_ner.write(documents, "train.jsonl")
    # The better the model learns the training label, the worse it does on this one.
    keras_ner.write(keras_ner.read([("chuva chuva Ana chuva", {"entities": [(0, 11, LABEL)]})]), "dev.jsonl")
    options = ("--model", "word-bilstm", "--no-crf", "--learning-rate", 0.05, "--patience", 2)
    assert run("train", "train.jsonl", "--dev", "dev.jsonl", "--out", "model", *options)[0] == 0
    manifest = json.loads(Path("model/model.json").read_text())
    assert len(manifest["history"]) == manifest["epoch"] + 2 < 50


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "bilstm", "validation_unit": "windows"}, "only for reproducing"),
        ({"model": "cnn", "callbacks": [object()]}, "no Keras callbacks"),
        ({"model": "word-bilstm", "patience": 1, "validation_share": 0}, "needs validation documents"),
        ({"word_lists": "lists.toml"}, "for the lexical feature"),
    ],
)
def test_a_setting_that_would_have_no_effect_is_refused(documents, settings, cause):
    with pytest.raises(KerasNerError, match=cause):
        keras_ner.train(documents, **settings)


@pytest.mark.slow
def test_an_export_is_a_model_for_predict_and_evaluate(run, shallow_encoder):
    keras_ner.write(keras_ner.read("sample")[:6], "gold.jsonl")
    assert run("train", "gold.jsonl", "--out", "model", "--encoder", shallow_encoder, "--epochs", 1)[0] == 0
    assert run("export", "model", "--format", "transformers", "--out", "exported")[0] == 0
    assert run("predict", "exported", "gold.jsonl") == run("predict", "model", "gold.jsonl")
    assert run("evaluate", "gold.jsonl", "exported")[0] == 0


def test_a_refused_export_names_its_cause_and_writes_nothing(run, trained):
    status, _, err = run("export", trained["bert"][1], "--out", "exported")
    assert status == 1
    assert "reads features (orthographic)" in " ".join(err.split())
    assert not Path("exported").exists()


def test_the_first_predictions_come_before_the_input_ends(bert, documents):
    waiting = iter(documents * 1000)
    next(bert.stream(waiting))
    assert len(list(waiting)) > 25_000


def test_replacing_a_model_needs_leave_keeps_other_files_and_survives_a_full_disk(trained, bert, tmp_path, monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    def contents():
        return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    folder = shutil.copytree(trained["bilstm"][1], tmp_path / "model")
    (folder / "notes.txt").write_text("mine")
    before = contents()
    with pytest.raises(KerasNerError, match="already holds a model"):
        bert.save(folder)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        for target in (folder, tmp_path / "new"):
            with pytest.raises(KerasNerError, match="No space left"):
                bert.save(target, overwrite=True)
    with monkeypatch.context() as patch, pytest.raises(KerasNerError, match="No space left"):
        rename = Path.rename
        patch.setattr(Path, "rename", lambda old, new: full() if old.match("new/model.json") else rename(old, new))
        bert.save(folder, overwrite=True)
    assert (contents(), (tmp_path / "new").exists()) == (before, False)
    bert.save(folder, overwrite=True)
    assert {p.name for p in folder.iterdir()} == {"notes.txt", *(p.name for p in trained["bert"][1].iterdir())}


@pytest.mark.slow
def test_a_corrected_export_trains_the_next_model(run, trained):
    Path("texts.txt").write_text("Ana chegou.\nchuva Rui\nchuva\n")
    options = ("--lines", "--format", "label-studio", "--out", "tasks.json")
    assert run("predict", trained["bert"][1], "texts.txt", *options)[0] == 0
    tasks = json.loads(Path("tasks.json").read_text("utf-8").replace(LABEL, "PESSOA"))
    for task in tasks:
        task["annotations"] = task["predictions"] if task["data"]["id"] != "3" else []
    Path("export.json").write_text(json.dumps(tasks))
    status, _, err = run(
        "train", "export.json", "--out", "next", "--model", "bilstm", "--encoder", TINY_ENCODER, "--epochs", 1
    )
    assert (status, "nobody has annotated them: 1" in err, "too few documents" in err) == (0, True, True)
    assert json.loads(Path("next/model.json").read_text())["labels"] == ["PESSOA"]


@pytest.mark.slow
def test_compare_writes_its_tables_without_any_text_and_trains_nothing_twice(run, documents):
    keras_ner.write([replace(document, id=f"segredo{document.id}") for document in documents], "corpus.jsonl")
    Path("narrow.toml").write_text('model = "bilstm"\nwindow = 16\nunits = 2')
    line = f"compare corpus.jsonl --models narrow.toml,cnn --out out --encoder {TINY_ENCODER} --epochs 1 --seeds 2"
    status, out, err = run(*line.split())
    assert (status, "Too few seeds" in out, "Run 4 of 4" in err) == (0, True, True)
    assert "21 for training, 3 for validation, 6 for testing" in out
    assert set(pd.read_csv("out/tables/comparison.csv")["row"]) == {"narrow", "cnn", "narrow vs cnn"}
    assert Path("out/figures/comparison.png").exists()
    written = b"".join(file.read_bytes() for file in Path("out").rglob("*") if file.is_file())
    assert b"Zulmira" not in written and b"segredo" not in written
    again = run(*line.split())
    assert (again[1], "Run 1" in again[2]) == (out, False)


def test_a_model_of_format_1_that_was_trained_in_lower_case_still_reads_so_after_saving_again(fixtures, tmp_path):
    """Format 1 lower-cased the text of a cased `tokenizer.json` that no `do_lower_case` stood beside."""
    from transformers import AutoTokenizer

    folder = shutil.copytree(fixtures / "bert-format-1", tmp_path / "model")
    AutoTokenizer.from_pretrained(folder / "encoder").backend_tokenizer.save(str(folder / "encoder/tokenizer.json"))
    (folder / "encoder/tokenizer_config.json").unlink()
    manifest = json.loads((folder / "model.json").read_text("utf-8"))
    del manifest["files"]["encoder/tokenizer_config.json"]
    (folder / "model.json").write_text(json.dumps(manifest))
    keras_ner.load(folder).save(tmp_path / "again")
    tokenizer = keras_ner.load(tmp_path / "again")._trained.reader.tokenizer
    assert tokenizer.split(["ANA"]) == tokenizer.split(["ana"])


@pytest.mark.parametrize("model", ["model", "bert", "word-bilstm"])
def test_a_model_of_format_1_predicts_what_it_did_when_it_was_saved(fixtures, model):
    expected = keras_ner.read(fixtures / f"{model}-format-1-predictions.jsonl")
    predicted = keras_ner.load(fixtures / f"{model}-format-1").predict([document.text for document in expected])
    then, now = (
        [entity for document in documents for entity in document.entities] for documents in (expected, predicted)
    )
    assert now == then != []
    assert [entity.score for entity in now] == pytest.approx([entity.score for entity in then], abs=1e-3)
