import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import keras_ner
from keras_ner.encoding.source import EncoderSource, EncoderUnavailableError


def test_stats_counts_duplicates_and_the_overlap_with_a_test_set(run, tagged):
    long = "um dois três quatro cinco seis sete oito nove dez onze doze Ana/B-PES"
    keras_ner.write(map(tagged, ("Ana/B-PES saiu", "ANA saiu", long), "abc"), "train.jsonl")
    keras_ner.write(map(tagged, ("ana/B-PES saiu", f"{long} fim", "Faro/B-LOC"), "xyz"), "test.csv")
    figures = json.loads(run("stats", "train.jsonl", "--test", "test.csv", "--json")[1])
    assert figures.items() >= {"documents": 3, "tokens": 17, "entities": 2, "labels": {"PES": 2}}.items()
    assert (figures["duplicate_ids"], figures["duplicates_labelled_differently"]) == ([["a", "b"]], 1)
    shared = {
        "same_text": ["x"],
        "nearly_same_text": ["y"],
        "entities_seen_in_training": 2,
        "labels_not_in_training": ["LOC"],
    }
    assert figures["overlap"].items() >= shared.items()
    assert "Duplicates: a = b." in run("stats", "train.jsonl", "--test", "test.csv")[1]


def test_the_sample_converts_without_loss_and_evaluate_says_how_it_counts(run):
    assert run("convert", "sample", "sample.xlsx") == (0, "", "Wrote sample.xlsx: 100 documents, 525 entities.\n")
    scores = json.loads(run("evaluate", "sample", "sample.xlsx", "--json", "--errors", "errors.html")[1])
    assert [scores[name] for name in ("precision", "recall", "f1", "balanced_accuracy")] == [1] * 4
    assert (scores["counting"], scores["weighted"]["f1"], len(scores["labels"])) == ("conll", 1, 5)
    assert "Mistakes: 0" in Path("errors.html").read_text()
    assert "Strict counting" in run("evaluate", "sample", "sample.xlsx", "--strict")[1]


def test_split_drops_duplicates_and_rare_labels_and_replaces_nothing_unasked(run, tagged):
    texts = ["ANA saiu às 7", *(f"Ana/B-PES saiu às {hour}" for hour in range(19)), "Faro/B-LOC"]
    keras_ner.write(map(tagged, texts, map(str, range(21))), "corpus.conll")
    status, out, err = run("split", "corpus.conll", "--out", "parts", "--min-mentions", 2)
    parts = [keras_ner.read(f"parts/{name}.jsonl") for name in ("train", "dev", "test")]
    assert (status, list(map(len, parts)), "LOC" in out, "2 (10.5%)" in out) == (0, [14, 2, 4], False, True)
    assert "duplicates dropped: 1, of which labelled differently: 1." in err
    assert "already holds" in run("split", "corpus.conll", "--out", "parts")[2]
    assert "also an input" in run("split", "parts/train.jsonl", "--out", "parts", "--overwrite")[2]
    assert list(keras_ner.split("corpus.conll", min_mentions=2)) == parts
    assert keras_ner.read("parts/train.jsonl") == parts[0]


def test_these_commands_load_no_heavy_library(tmp_path):
    program = """
import sys
from keras_ner.cli.main import app
for line in ("--help", "stats sample", "convert sample a.conll", "split sample --out a", "evaluate sample a.conll"):
    app(line.split(), standalone_mode=False)
assert not {"tensorflow", "keras", "transformers", "pandas", "matplotlib", "scipy"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stats absent.txt", "absent.txt is not a file, a folder or one of: sample"),
        ("convert text.txt text.txt", "also an input"),
        ("convert text.txt out.doc", "Cannot tell how to write out.doc"),
        ("convert text.txt text.txt/out.jsonl", "Cannot write"),
        ("convert broken.jsonl out.conll", "broken.jsonl, line 2"),
        ("evaluate text.txt text.txt", "no entities in text.txt"),
        ("evaluate sample sample --errors text.txt", "must end in .html"),
        ("compare sample --dev sample --models bert,bilstm --out new", "holds 20 of the test documents"),
        ("split sample --out new --ratios 80,20", "three numbers"),
        ("split sample --out new --ratios 70,x,20", "must be numbers"),
        ("split sample --out new --ratios 99.99,0.01,0 --method shuffled", "leave dev empty"),
        ("split sample --out new --min-mentions 999", "No label has 999 mentions"),
        ("train text.txt --out new", "no entities in text.txt"),
        ("train sample --out model", "already holds a model"),
        ("train sample --out text.txt", "not a folder"),
        ("train sample --out new --model gpt", "not one of: bert, bilstm"),
        ("train sample --out new --features syntax", "features cannot be 'syntax'"),
        ("train sample --out new --learning-rate 0", "learning_rate must be above 0"),
        ("train sample --out new --config settings.toml", "epoch is not a setting of bert. Did you mean epochs?"),
        ("train sample --out new --seed -1", "seed must be"),
        ("train sample --out new", "--encoder FacebookAI/xlm-roberta-base"),
        ("predict absent text.txt", "no such folder"),
        ("predict model broken.jsonl", "broken.jsonl, line 2"),
        ("compare sample --models bert,BERT --out new", "same name or the same settings"),
        ("compare sample --models bert,gpt --out new", "'gpt' is no settings file"),
        ("compare sample --models bert,bilstm --out new", "Could not download neuralmind"),
    ],
)
def test_bad_input_ends_with_one_message_and_writes_nothing(run, fixtures, tmp_path, monkeypatch, line, message):
    def unavailable(source):
        raise EncoderUnavailableError(source.name, OSError())

    monkeypatch.setattr(EncoderSource, "fetch", unavailable)
    shutil.copytree(fixtures / "model-format-1", "model")
    files = {"text.txt": "Olá", "broken.jsonl": '{"text": "a"}\n{"text": 5}', "settings.toml": "epoch = 3"}
    for name, text in files.items():
        Path(name).write_text(text, "utf-8")
    status, out, err = run(*line.split())
    assert (status, out, [line[:6] for line in err.splitlines() if not line.startswith("Note")]) == (1, "", ["Error:"])
    assert message in err
    assert {path.name for path in tmp_path.iterdir()} == {"model", *files}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.json", None, "it has no model.json"),
        ("model.json", b'{"format": 1', "not valid JSON"),
        ("model.json", b'{"format": 1}', "model Field required"),
        ("model.json", b'{"format": 99}', "needs a newer keras_ner"),
        ("weights.safetensors", b"cut", "weights.safetensors does not match its checksum"),
        ("encoder/vocab.txt", None, "encoder/vocab.txt is missing"),
    ],
)
def test_a_damaged_model_is_named_with_its_fault(run, fixtures, name, content, message):
    file = shutil.copytree(fixtures / "model-format-1", Path("model")) / name
    file.unlink() if content is None else file.write_bytes(content)
    for line in ("predict model sample", "evaluate sample model"):
        status, _, err = run(*line.split())
        assert (status, message in err) == (1, True)
