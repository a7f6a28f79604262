"""One sentence from the command line, from start to exit, beside transformers' pipeline.

Given the path of another checkout, it times that one's `keras-ner predict` too.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from measuring import keep, median_seconds
from tagger import saved_tagger

import keras_ner

SENTENCE = "Zulmira Taveira perdeu R$ 250 em Brejolândia."
PIPELINE = "import sys, transformers; print(transformers.pipeline('token-classification', sys.argv[1])(input()))"


def python(*arguments: object, checkout: str = "") -> None:
    command = [sys.executable, "-P", *map(str, arguments)]
    environment = {**os.environ, "PYTHONPATH": checkout}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    subprocess.run(command, input=SENTENCE.encode(), env=environment, capture_output=True, check=True)


def main(folder: Path) -> None:
    model = saved_tagger()
    tagger = keras_ner.load(model)
    keras_ner.export(tagger, out=folder / "transformers")
    keras_ner.export(tagger, out=folder / "float32", format="onnx")
    keras_ner.export(tagger, out=folder / "int8", format="onnx", int8=True)
    predict = partial(python, "-m", "keras_ner", "predict")
    candidates = {
        "Keras": partial(predict, model, "-"),
        "ONNX float32": partial(predict, folder / "float32", "-"),
        "ONNX int8": partial(predict, folder / "int8", "-"),
        "pipeline on PyTorch": partial(python, "-c", PIPELINE, folder / "transformers"),
    }
    for checkout in sys.argv[1:]:
        commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=checkout, text=True).strip()
        candidates[f"Keras at {commit}"] = partial(predict, model, "-", checkout=checkout)
    keep(__file__, median_seconds(candidates, rounds=3, warm_up=1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
