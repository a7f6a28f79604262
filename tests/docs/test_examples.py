"""The notebooks, at a tiny size."""

import json
import re
import subprocess
import sys
import zipfile
from contextlib import chdir
from pathlib import Path
from unittest import mock

import matplotlib
import matplotlib.pyplot as plt
import pytest

from keras_ner.corpus import catalogue
from keras_ner.progress import console
from keras_ner.settings import TINY_ENCODER

EXAMPLES = Path(__file__).parents[2] / "examples"
NOTEBOOKS = sorted(EXAMPLES.glob("*.ipynb"))
# These replace the values in a notebook's cell with the tag `parameters`.
TINY = {
    "ENCODER": TINY_ENCODER,
    "TRAIN_DOCUMENTS": 2,
    "TEST_DOCUMENTS": 1,
    "POS_SENTENCES": 20,
    "WINDOW": 4,
    "UNITS": 4,
    "BATCH_SIZE": 1024,
    "EPOCHS": 1,
    "SETTINGS": {"epochs": 1, "window": 4, "stride": 4, "units": 4, "embedding_size": 4, "batch_size": 2048},
    "SEEDS": 1,
    "RESAMPLES": 20,
}

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def cells_of(path):
    return json.loads(path.read_text("utf-8"))["cells"]


def code_cells(path):
    return [cell for cell in cells_of(path) if cell["cell_type"] == "code"]


def outputs_of(path):
    outputs = []
    for cell in code_cells(path):
        outputs += cell["outputs"]
    return outputs


def outline_of(path):
    """The notebook's prose, with `<output>` in place of each code cell that shows something."""
    parts = []
    for cell in cells_of(path):
        if cell["cell_type"] == "markdown":
            parts.append("".join(cell["source"]))
        elif cell["outputs"]:
            parts.append("<output>")
    return "\n".join(parts)


def run_at_a_tiny_size(path):
    """Runs the notebook in its own folder, as Jupyter does, and gives its variables."""
    matplotlib.use("agg")
    names = {}
    with chdir(EXAMPLES), mock.patch.object(plt, "show", plt.close):
        for cell in code_cells(path):
            exec("".join(cell["source"]), names)
            if "parameters" in cell["metadata"].get("tags", ()):
                names |= TINY
    return names


@each_notebook
@pytest.mark.usefixtures("eagerly")
@pytest.mark.filterwarnings("ignore:Even though the `tf.config", "ignore:The set_bad function")  # inside the libraries
def test_a_notebook_runs(path, fetch, monkeypatch):
    for file in (catalogue.FIRST_HAREM, catalogue.MINI_HAREM, catalogue.MINI_HAREM_XML, catalogue.MACMORPHO):
        fetch(file)
    monkeypatch.setattr(console, "quiet", False)  # so that it is put back
    names = run_at_a_tiny_size(path)
    assert TINY.items() <= names.items()


def test_the_notebook_on_seeds_reads_the_runs_of_table_6_10():
    names = run_at_a_tiny_size(EXAMPLES / "6_seeds_tests_and_intervals.ipynb")
    table = (EXAMPLES.parent / "results/tables/table_6_10.md").read_text("utf-8")
    assert f"| total | {names['gain']:+.2f} [" in table
    assert f"| selective | {names['selective_gain']:+.2f} [" in table


@each_notebook
def test_a_notebook_is_stored_as_run_from_top_to_bottom_without_errors_or_noise(path):
    cells = code_cells(path)
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    kinds = {output.get("name", output["output_type"]) for output in outputs_of(path)}
    assert "execute_result" in kinds
    assert kinds.isdisjoint({"error", "stderr"})


@each_notebook
def test_a_notebook_shows_no_local_path(path):
    for output in outputs_of(path):
        lines = output.get("text") or output["data"]["text/plain"]
        assert not re.search(r"(?<!\w)/\w+/\w", "".join(lines))


@each_notebook
def test_a_notebook_opens_with_its_aims(path):
    opening = "".join(cells_of(path)[0]["source"])
    assert "## What you will learn\n\n- " in opening


@each_notebook
def test_a_notebook_ends_with_exercises_and_then_an_executed_answer_to_each(path):
    _, ending = outline_of(path).split("\n## Exercises\n")
    exercises, answers = ending.split("\n## Answers\n")
    numbers = re.findall(r"^(\d)\. ", exercises, re.MULTILINE)
    assert 2 <= len(numbers) <= 4
    assert re.findall(r"^### Answer (\d)$", answers, re.MULTILINE) == numbers
    for answer in answers.split("### Answer")[1:]:
        assert "<output>" in answer


def test_the_course_lists_every_notebook_in_order():
    page = (EXAMPLES / "README.md").read_text("utf-8")
    assert re.findall(r"\((\w+\.ipynb)\)", page) == [path.name for path in NOTEBOOKS]


@pytest.mark.slow
def test_the_colab_notebook_goes_on_from_drive_on_a_new_machine_and_ends_with_a_zip(
    fetch, tmp_path, monkeypatch, capsys
):
    for file in (catalogue.FIRST_HAREM, catalogue.MINI_HAREM):
        fetch(file)
    root = Path(__file__).parents[2]
    colab = mock.Mock()
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    options = ["--profile", "smoke", "--only", "BiLSTM total", "--seeds", "1"]
    for machine in ("first", "second"):
        names = {"sys": sys, "subprocess": subprocess}
        for cell in code_cells(root / "reproduce/table_6_10_on_colab.ipynb"):
            tags = cell["metadata"].get("tags", ())
            if "install" not in tags:
                exec("".join(cell["source"]), names)
            if "parameters" in tags:
                names |= {
                    "PROJECT": root,
                    "KEPT": tmp_path / "drive",
                    "RESULTS": tmp_path / machine,
                    "OPTIONS": options,
                }
        assert ("Nothing to train" in capsys.readouterr().out) == (machine == "second")
    (run,) = (tmp_path / "drive").iterdir()
    assert f"runs/{run.name}/run.json" in zipfile.ZipFile(colab.files.download.call_args.args[0]).namelist()
