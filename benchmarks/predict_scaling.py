"""The time and peak memory of `keras-ner predict MODEL_DIR` on one text, MiniHAREM's, and ten times MiniHAREM's.

Without a folder it uses the tests' tiny model, whose encoder hides nothing of the rest's cost.
It also times the commands that need no model.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import keep, peak_gigabytes

import keras_ner

TINY_MODEL = Path(__file__).resolve().parents[1] / "tests" / "fixtures" / "model-format-1"


def measure(*arguments: object) -> dict[str, float]:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "keras_ner", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"keras-ner {arguments[0]} failed.")
    return {"seconds": round(time.perf_counter() - started, 2), "peak GB": peak_gigabytes(usage)}


if __name__ == "__main__":
    model = Path(sys.argv[1]) if sys.argv[1:] else TINY_MODEL
    texts = [document.text for document in keras_ner.read("mini-harem-xml")]
    figures = {
        line: {"seconds": measure(*line.split())["seconds"]}
        for line in ("--help", "stats sample", "convert sample -", "evaluate sample sample")
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, chosen in {"one text": texts[:1], "MiniHAREM": texts, "ten times MiniHAREM": texts * 10}.items():
            keras_ner.write(keras_ner.read(chosen), file := Path(folder, "texts.jsonl"))
            figures[f"predict, {name}"] = measure("predict", model, file)
    keep(__file__, {"model": model.name, **figures})
