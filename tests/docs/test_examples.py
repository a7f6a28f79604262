"""The notebooks, at a tiny size."""

import json
from pathlib import Path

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
