"""The whole training path, on a few documents and a tiny encoder."""

import gzip
import json
import signal
import subprocess
import time
from dataclasses import replace

import pytest

from keras_ner.experiments.runs import TrainingRun
from keras_ner.settings import ALL_FEATURES, FineTuneConfig

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("corpora")]

ONE_RUN = ("--train", "--profile", "smoke", "--only", "BiLSTM total", "--seeds", "1", "--epochs", "4")


def test_every_script_trains_from_nothing_and_says_that_it_is_no_result(
    run_script, root, tmp_path, monkeypatch, shallow_encoder
):
    # Most runs differ only in a size or in their features, so the four models train once for each kind of run.
    train = TrainingRun._train
    outcomes = {}

    def train_once_for_each_kind(run, config):
        has_all_features = getattr(config, "features", ()) == ALL_FEATURES
        kind = (type(config), has_all_features, run.dataset, config.validation_share)
        if isinstance(config, FineTuneConfig):
            config = replace(config, encoder=shallow_encoder)
        if kind not in outcomes:
            outcomes[kind] = train(run, config)
        return outcomes[kind]

    monkeypatch.setattr(TrainingRun, "_train", train_once_for_each_kind)
    status, printed = run_script("all", "--train", "--profile", "smoke", "--seeds", 1, "--results", tmp_path)
    assert status == 0, printed
    scripts = {path.stem for path in root.glob("reproduce/*.py")} - {"all", "chaves", "table_a_1"}
    assert {path.stem for path in tmp_path.glob("tables/*.md")} == scripts
    assert {path.stem for path in tmp_path.glob("figures/*")} >= {name for name in scripts if "figure" in name}
    for script in scripts:
        assert "NO RESULT" in (tmp_path / f"tables/{script}.md").read_text("utf-8")
    page = (tmp_path / "README.md").read_text("utf-8")
    assert "no runs" not in page
    assert "**supported" not in page
    assert "no runs" in run_script("table_6_10", "--results", tmp_path)[1]  # smoke is never shown unasked


def only_run(results):
    """(losses by epoch, predictions)"""
    (folder,) = (results / "runs").iterdir()
    history = json.loads((folder / "run.json").read_text())["history"]
    return [epoch["loss"] for epoch in history], gzip.decompress((folder / "predictions.json.gz").read_bytes())


@pytest.fixture(scope="module")
def uninterrupted(command, tmp_path_factory):
    results = tmp_path_factory.mktemp("uninterrupted")
    done = subprocess.run(command("table_6_10", *ONE_RUN, "--results", results), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return results, done.stderr


def test_training_prints_no_log_noise(uninterrupted):
    lines = uninterrupted[1].splitlines()
    expected = ("Run 1 of 1", "Device: ", "  epoch ", "  micro F1", "Wrote ")
    assert [line for line in lines if not line.startswith(expected)] == []


def test_a_record_holds_no_local_path(uninterrupted, root):
    (record,) = uninterrupted[0].glob("runs/*/run.json")
    assert '"/' not in record.read_text()
    assert str(root) not in record.read_text()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_a_stopped_command_goes_on_and_ends_the_same(command, uninterrupted, tmp_path, empty_cache, stop):
    line = command("table_6_10", *ONE_RUN, "--results", tmp_path / "results")

    def with_ctrl_c():  # a shell that starts tests in the background switches it off
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=with_ctrl_c) as process:
        while process.poll() is None and not list(empty_cache.glob("checkpoints/*/????????.npz")):
            time.sleep(0.01)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert not list(tmp_path.glob("results/runs/*"))

    resumed = subprocess.run(line, capture_output=True, text=True)
    assert "Going on after epoch" in resumed.stderr
    assert only_run(tmp_path / "results") == only_run(uninterrupted[0])
    assert not list(empty_cache.glob("checkpoints/*/????????.npz"))
