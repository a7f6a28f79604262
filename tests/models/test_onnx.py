"""Exports to ONNX, held to the Keras models that they come from."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import util

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import keras_ner
from keras_ner.cache import sha256
from keras_ner.cli.main import app
from keras_ner.corpus.document import Document
from keras_ner.errors import KerasNerError
from keras_ner.models.inputs import REAL, stacked, windows_of
from keras_ner.models.onnx_graph import quantised
from keras_ner.settings import TINY_ENCODER

SHARED = {"window": 24, "stride": 16, "batch_size": 8, "epochs": 2}
TINY = {**SHARED, "encoder": TINY_ENCODER, "feature_size": 4}
BILSTM = {**TINY, "model": "bilstm", "units": 6, "learning_rate": 0.05}
SETTINGS = {
    "bert": {**TINY, "learning_rate": 2e-3, "head_rate": 0.1, "mixed_precision": False, "epochs": 8},
    "bert with all": {**TINY, "features": "all", "crf": True, "head_rate": 0.1, "mixed_precision": False},
    "bilstm with all": {**BILSTM, "features": "all", "crf": True, "pooling": "sum of 2"},
    "Silva's bilstm": {**BILSTM, "preset": "silva"},
    "word-bilstm": {**SHARED, "model": "word-bilstm", "units": 6, "learning_rate": 0.05},
}
MODELS = [pytest.param(name, marks=pytest.mark.slow) if name == "bert with all" else name for name in SETTINGS]


@pytest.fixture(scope="module")
def trained(documents, shallow_encoder):
    class Trained(dict):
        def __missing__(self, name):
            encoder = {"encoder": shallow_encoder} if name.startswith("bert") else {}  # the BiLSTMs have four blocks
            self[name] = keras_ner.train(documents, **SETTINGS[name] | encoder)
            return self[name]

    return Trained()


@pytest.fixture(scope="module")
def texts(documents):
    """Of one window, of many, and of none."""
    words = [word for document in documents[:7] for word in document.words]
    long = Document.from_words("long", words, ["N"] * len(words))
    return [*(replace(document, entities=()) for document in documents[:5]), long, Document.from_words("empty", [], [])]


@pytest.fixture(scope="module")
def int8_export(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("int8")
    keras_ner.export(trained["bert"], out=folder, format="onnx", int8=True)
    return folder


def logits_of_real_pieces(tagger, texts):
    windows = windows_of(tagger._trained.reader.read(texts))
    return tagger._trained.logits(windows)[stacked(windows)[..., REAL] > 0]


@pytest.mark.parametrize("name", MODELS)
def test_an_export_gives_the_logits_and_the_entities_of_its_model(trained, texts, tmp_path, name):
    tagger = trained[name]
    keras_ner.export(tagger, out=tmp_path, format="onnx")
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    exported = keras_ner.load(tmp_path)
    np.testing.assert_allclose(logits_of_real_pieces(exported, texts), logits_of_real_pieces(tagger, texts), atol=1e-4)
    for before, after in zip(tagger.predict(texts), exported.predict(texts), strict=True):
        assert after.entities == before.entities
        assert after.confidence == pytest.approx(before.confidence, abs=2e-4)


@pytest.mark.parametrize("name", ["bert", "bilstm with all"])
def test_int8_changes_the_logits_a_little(trained, texts, tmp_path, name):
    keras_ner.export(trained[name], out=tmp_path, format="onnx", int8=True)
    exact = logits_of_real_pieces(trained[name], texts)
    error = logits_of_real_pieces(keras_ner.load(tmp_path), texts) - exact
    assert 1e-5 < error.std() / exact.std() < 0.05


def test_in_int8_a_text_is_tagged_alike_alone_and_among_others(int8_export, texts):
    exported = keras_ner.load(int8_export)
    alone = logits_of_real_pieces(exported, texts[:1])
    np.testing.assert_array_equal(logits_of_real_pieces(exported, texts)[: len(alone)], alone)


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=st.floats(-64, 64, width=32)))
def test_quantised_weights_are_within_half_a_step_and_no_pair_overflows_16_bits(kernel):
    steps, scales = quantised(kernel)
    assert (np.abs(steps * scales - kernel) <= 0.501 * scales).all()
    for first in range(0, len(kernel), 2):
        assert (255 * np.abs(steps[first : first + 2].astype(int).sum(axis=0)) < 2**15).all()


def test_an_export_tags_offline_without_a_backend_and_leaves_no_trace(trained, int8_export, offline, tmp_path):
    text = "a tia Zulmira mora na Rua Faro ."
    program = f"""{offline}
import keras_ner
print([entity.text for entity in keras_ner.load(sys.argv[1]).predict({text!r})[0].entities])
print(sorted(set(sys.modules) & {{"tensorflow", "torch", "jax", "keras", "transformers", "onnx", "scipy", "pandas"}}))
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    environment["HOME"] = str(tmp_path)
    printed = subprocess.check_output([sys.executable, "-c", program, int8_export], env=environment, text=True)
    assert printed.splitlines() == [str(["Zulmira", "Rua Faro"]), "[]"]
    assert list(tmp_path.iterdir()) == []  # ONNX Runtime's telemetry would keep an id and a queue here


def test_the_command_prints_the_f1_before_and_after(trained, documents, tmp_path, capsys):
    trained["bert"].save(tmp_path / "model")
    keras_ner.write(documents, tmp_path / "dev.jsonl")
    arguments = ["export", tmp_path / "model", "--format", "onnx", "--int8", "--dev", tmp_path / "dev.jsonl"]
    app([*map(str, arguments), "--out", str(tmp_path / "export")], standalone_mode=False)
    before, after = (100 * keras_ner.evaluate(documents, tmp_path / name).f1 for name in ("model", "export"))
    assert capsys.readouterr().out == f"F1 before: {before:.2f}, after: {after:.2f} ({after - before:+.2f})\n"


def test_an_int8_export_does_not_claim_the_scores_of_its_model(int8_export):
    assert keras_ner.load(int8_export).scores is None


@pytest.mark.parametrize("name", ["model.onnx", "model.onnx.data", "encoder/prepared/tokenizer.json"])
def test_a_damaged_file_is_named(int8_export, tmp_path, name):
    shutil.copytree(int8_export, tmp_path / "copy")
    with (tmp_path / "copy" / name).open("ab") as file:
        file.write(b" ")
    with pytest.raises(KerasNerError, match=f"{name} does not match its checksum"):
        keras_ner.load(tmp_path / "copy")


@pytest.fixture
def edited(int8_export, tmp_path):
    """Makes a copy of the export whose manifest is changed, with all its checksums right."""
    folder = shutil.copytree(int8_export, tmp_path / "copy")

    def edited(change):
        manifest = json.loads((folder / "model.json").read_text("utf-8"))
        change(manifest, folder)
        manifest["files"] = {name: sha256(folder / name) for name in manifest["files"]}
        (folder / "model.json").write_text(json.dumps(manifest), "utf-8")
        return folder

    return edited


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest, folder: manifest["labels"].append("ORG"),
        lambda manifest, folder: manifest["settings"].update(crf=True),
        lambda manifest, folder: manifest["settings"].update(window=900),
        lambda manifest, folder: manifest["files"].pop("encoder/prepared/tokenizer.json"),
        lambda manifest, folder: (folder / "encoder/prepared/tokenizer.json").write_text("{}"),
    ],
)
def test_a_folder_whose_parts_do_not_fit_ends_with_a_message(edited, change):
    with pytest.raises(KerasNerError, match=r"damaged|Cannot load the tokenizer"):
        keras_ner.load(edited(change)).predict("a " * 700)


def test_a_manifest_cannot_name_a_file_outside_its_folder(edited, tmp_path):
    (tmp_path / "outside").touch()
    with pytest.raises(KerasNerError, match="outside it"):
        keras_ner.load(edited(lambda manifest, folder: manifest["files"].update({"../outside": ""})))


@pytest.mark.parametrize("relative", [True, False])
def test_a_graph_cannot_take_weights_from_outside_its_folder(edited, tmp_path, relative):
    def point_outside(manifest, folder):
        outside = shutil.copy(folder / "model.onnx.data", tmp_path / "outside")
        model = onnx.load(folder / "model.onnx", load_external_data=False)
        location = next(tensor.external_data[0] for tensor in model.graph.initializer if tensor.external_data)
        location.value = "../outside" if relative else str(outside)
        (folder / "model.onnx").write_bytes(model.SerializeToString())

    with pytest.raises(KerasNerError, match="cannot open the model"):
        keras_ner.load(edited(point_outside))


def test_int8_does_not_depend_on_a_users_folder_named_sample(trained, int8_export, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keras_ner.write(keras_ner.read(["Texto secreto."]), "sample/mine.jsonl")
    keras_ner.export(trained["bert"], out="export", format="onnx", int8=True)
    assert sha256(tmp_path / "export/model.onnx") == sha256(int8_export / "model.onnx")


def test_half_a_surrogate_pair_is_text_like_any_other(int8_export):
    assert keras_ner.load(int8_export).predict("a \ud800 b")[0].text == "a \ud800 b"


def test_saving_again_keeps_a_users_own_onnx_file_and_removes_an_exports(trained, int8_export, tmp_path):
    trained["bert"].save(tmp_path / "model")
    (tmp_path / "model/model.onnx").write_text("mine")
    shutil.copytree(int8_export, tmp_path / "export")
    for name in ("model", "export"):
        trained["bert"].save(tmp_path / name, overwrite=True)
    assert (tmp_path / "model/model.onnx").read_text() == "mine"
    assert not list(tmp_path.glob("export/model.onnx*"))


def test_an_export_replaces_only_an_export_and_only_when_told_to(trained, tmp_path):
    tagger = trained["bert"]
    tagger.save(tmp_path / "model")
    keras_ner.export(tagger, out=tmp_path / "transformers")
    for name in ("model", "transformers"):
        with pytest.raises(KerasNerError, match="holds a saved model"):
            keras_ner.export(tagger, out=tmp_path / name, format="onnx", overwrite=True)
    keras_ner.export(tagger, out=tmp_path / "onnx", format="onnx")
    with pytest.raises(KerasNerError, match="--overwrite"):
        keras_ner.export(tagger, out=tmp_path / "onnx", format="onnx", int8=True)
    keras_ner.export(tagger, out=tmp_path / "onnx", format="onnx", int8=True, overwrite=True)
    assert json.loads((tmp_path / "onnx/model.json").read_text("utf-8"))["runtime"] == "onnx-int8"


def test_what_cannot_be_done_is_refused_with_its_cause(trained, int8_export, tmp_path):
    with pytest.raises(KerasNerError, match="is for --format onnx"):
        keras_ner.export(trained["bert"], out=tmp_path, int8=True)
    with pytest.raises(KerasNerError, match="word-bilstm has none"):
        keras_ner.export(trained["word-bilstm"], out=tmp_path, format="onnx", int8=True)
    with pytest.raises(KerasNerError, match="export to ONNX already"):
        keras_ner.export(int8_export, out=tmp_path)
    with pytest.raises(KerasNerError, match="Copy its folder"):
        keras_ner.load(int8_export).save(tmp_path)


def test_without_the_extra_the_message_gives_the_install_command(int8_export, monkeypatch):
    monkeypatch.setattr(util, "find_spec", lambda name: None)
    with pytest.raises(KerasNerError, match=r'pip install -e "\.\[onnx\]"'):
        keras_ner.load(int8_export)


def test_a_model_of_format_1_is_exported_as_it_predicts(fixtures, tmp_path):
    expected = keras_ner.read(fixtures / "bert-format-1-predictions.jsonl")
    keras_ner.export(fixtures / "bert-format-1", out=tmp_path, format="onnx")
    predicted = keras_ner.load(tmp_path).predict([document.text for document in expected])
    assert [document.entities for document in predicted] == [document.entities for document in expected]


def test_no_export_goes_into_a_saved_models_encoder(trained, tmp_path):
    trained["bert"].save(tmp_path)
    with pytest.raises(KerasNerError, match="part of a saved model"):
        keras_ner.export(trained["bert"], out=tmp_path / "encoder", overwrite=True)
