"""The notebooks, at a tiny size."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest import mock

import matplotlib
import pytest

from keras_ner.corpus import catalogue
from keras_ner.progress import console
from keras_ner.settings import TINY_ENCODER

NOTEBOOKS = sorted((Path(__file__).parents[2] / "examples").glob("*.ipynb"))
TINY = {"ENCODER": TINY_ENCODER, "TRAINING_DOCUMENTS": 2, "TEST_DOCUMENTS": 1, "POS_SENTENCES": 20, "UNITS": 4}
TINY |= {"EPOCHS": 1, "SEEDS": 1}


def code_cells(path):
    return [cell for cell in json.loads(path.read_text("utf-8"))["cells"] if cell["cell_type"] == "code"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs(path, fetch, monkeypatch):
    for file in (catalogue.FIRST_HAREM, catalogue.MINI_HAREM, catalogue.MINI_HAREM_XML, catalogue.MACMORPHO):
        fetch(file)
    matplotlib.use("agg")
    monkeypatch.setattr(console, "quiet", False)  # so that it is put back
    names = {}
    for cell in code_cells(path):
        exec("".join(cell["source"]), names)
        if "parameters" in cell["metadata"].get("tags", ()):
            names |= TINY
    assert "keras_ner" in names


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_as_run_from_top_to_bottom_without_errors_or_noise(path):
    cells = code_cells(path)
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    kinds = {output.get("name", output["output_type"]) for cell in cells for output in cell["outputs"]}
    assert "execute_result" in kinds
    assert kinds.isdisjoint({"error", "stderr"})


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
