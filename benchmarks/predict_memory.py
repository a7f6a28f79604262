"""The peak memory and the time of `keras-ner predict`, as the text and the number of labels grow.

The encoder is tiny, so it hides none of the other costs.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import keep, peak_gigabytes

import keras_ner
from keras_ner.settings import TINY_ENCODER

MANY = 500  # labels


def measure(*arguments: object) -> dict[str, float]:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "keras_ner", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"keras-ner {arguments[0]} failed.")
    return {"seconds": round(time.perf_counter() - started, 2), "peak GB": peak_gigabytes(usage)}


def train(labels: int, folder: Path) -> None:
    """In another process, since a child's peak counts the memory that its parent had."""
    examples = [(f"Ana {number} chegou.", {"entities": [(0, 3, f"L{number}")]}) for number in range(labels)]
    keras_ner.write(keras_ner.read(examples), folder / "corpus.jsonl")
    model = folder / str(labels)
    options = ["--encoder", TINY_ENCODER, "--epochs", 1, "--dev", folder / "dev.jsonl"]
    keras_ner.write(keras_ner.read([("Rui saiu.", {"entities": [(0, 3, "L0")]})]), folder / "dev.jsonl")
    measure("train", folder / "corpus.jsonl", "--out", model, *options)


if __name__ == "__main__":
    texts = [document.text for document in keras_ner.read("mini-harem-xml")]
    cases = {
        "10 labels, one text": (10, texts[:1]),
        "10 labels, MiniHAREM": (10, texts),
        "10 labels, ten times MiniHAREM": (10, texts * 10),
        f"{MANY} labels, 3,000 texts of one word": (MANY, ["Ana"] * 3000),
        f"{MANY} labels, MiniHAREM as one text": (MANY, ["\n\n".join(texts)]),
    }
    figures = {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        train(10, folder)
        train(MANY, folder)
        for name, (labels, chosen) in cases.items():
            keras_ner.write(keras_ner.read(chosen), folder / "texts.jsonl")
            figures[name] = measure("predict", folder / str(labels), folder / "texts.jsonl")
    keep(__file__, figures)
