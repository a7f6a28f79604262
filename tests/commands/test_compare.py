import json
from pathlib import Path

import pytest

import keras_ner
from keras_ner.api import comparing
from keras_ner.settings import BERT_ML, XLM_R


def test_each_model_may_name_its_own_encoder_and_the_others_share_one(tmp_path):
    configs = comparing._configs([f"bert:{XLM_R}", f"bert+crf:{tmp_path}", "bilstm"], {"encoder": BERT_ML})
    assert {title: config.encoder for title, config in configs.items()} == {
        "bert:xlm-roberta-base": XLM_R,
        f"bert+crf:{tmp_path.name}": str(tmp_path),
        "bilstm": BERT_ML,
    }


def test_a_title_keeps_as_much_of_an_encoders_path_as_tells_it_from_the_others():
    configs = comparing._configs(["bert:runs/a/final", "bert:runs/b/final", "bert+crf:runs/a/final"], {})
    assert list(configs) == ["bert:a/final", "bert:b/final", "bert+crf:a/final"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--models", "word-bilstm:tiny-random"], "has no encoder"),
        (["--models", "word-bilstm", "--folds", 2, "--test", "sample"], "takes no --test"),
        (["--models", "share.toml"], "takes no validation_share"),
    ],
)
def test_what_compare_would_ignore_is_refused(run, options, cause):
    Path("share.toml").write_text("validation_share = 0.3")
    status, _, err = run("compare", "sample", "--out", "out", *options)
    assert (status, cause in err) == (1, True)


@pytest.mark.slow
def test_cross_validation_tests_on_every_document_once_and_names_its_test(run):
    documents = keras_ner.read("sample")[:24]
    keras_ner.write(documents, "corpus.jsonl")
    Path("eager.toml").write_text('model = "cnn"\nbatch_size = 1')
    options = ("--models", "cnn,eager.toml", "--folds", 2, "--epochs", 2, "--out", "out")
    status, out, _ = run("compare", "corpus.jsonl", *options)
    records = [json.loads(file.read_text()) for file in Path("out/runs").glob("*/run.json")]
    tested = sum(counts["gold"] for record in records for counts in record["scores"].values())
    assert status == 0
    assert sorted(record["seed"] for record in records) == [0, 0, 1, 1]
    assert tested == 2 * sum(len(document.entities) for document in documents)
    assert "Nadeau and Bengio" in out
