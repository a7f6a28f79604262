"""Every command and its Python call, once on a small input and once on a large one.

The command's time includes its start-up. Python's is that of a call in a process that has imported everything
and loaded its model. The small input is the sample corpus. The large one is LeNER-Br's training part, or for
tagging its dev part.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

from measuring import keep
from tagger import saved_tagger

import keras_ner
from keras_ner.corpus.statistics import statistics

QUICK: dict[str, Any] = {"model": "word-bilstm", "epochs": 1}
MODELS = ["word-bilstm", "word-bilstm+chaves"]


def seconds_of(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return round(time.perf_counter() - started, 2)


def command(line: str) -> None:
    subprocess.run([sys.executable, "-m", "keras_ner", *line.split()], capture_output=True, check=True)


def measure(corpus: str, texts: str, model_to_export: Path, export_options: dict[str, Any]) -> dict[str, Any]:
    """In an empty folder."""
    keras_ner.write(keras_ner.read(corpus), "corpus.jsonl")
    keras_ner.write(keras_ner.read(texts), "texts.jsonl")
    Path("tagger").symlink_to(saved_tagger())
    Path("model").symlink_to(model_to_export)
    tagger = keras_ner.load("tagger")
    keras_ner.export(tagger, out="int8", format="onnx", int8=True)
    int8 = keras_ner.load("int8")
    to_export = keras_ner.load("model")
    read = partial(keras_ner.read, "corpus.jsonl")

    jobs: dict[str, tuple[str, Callable[[], object]]] = {
        "stats": ("stats corpus.jsonl", lambda: statistics(read())),
        "convert": ("convert corpus.jsonl a.conll", lambda: keras_ner.write(read(), "b.conll")),
        "split": ("split corpus.jsonl --out split-a", lambda: keras_ner.split("corpus.jsonl", out="split-b")),
        "evaluate": (
            "evaluate corpus.jsonl corpus.jsonl --json",
            lambda: keras_ner.evaluate("corpus.jsonl", "corpus.jsonl").as_dict(),
        ),
        "train": (
            "train corpus.jsonl --out train-a --model word-bilstm --epochs 1",
            lambda: keras_ner.train("corpus.jsonl", out="train-b", **QUICK),
        ),
        "compare": (
            f"compare corpus.jsonl --out compare-a --models {','.join(MODELS)} --epochs 1 --seeds 1",
            lambda: keras_ner.compare("corpus.jsonl", models=MODELS, out="compare-b", epochs=1, seeds=1),
        ),
        "export": (
            "export model --out export-a --format onnx" + " --int8" * bool(export_options),
            lambda: keras_ner.export(to_export, out="export-b", format="onnx", **export_options),
        ),
        "predict, Keras": ("predict tagger texts.jsonl", lambda: tagger.predict(keras_ner.read("texts.jsonl"))),
        "predict, int8": ("predict int8 texts.jsonl", lambda: int8.predict(keras_ner.read("texts.jsonl"))),
    }
    figures: dict[str, Any] = {}
    for name in ("corpus", "texts"):
        figures[f"words of the {name}"] = sum(len(document.tokens) for document in keras_ner.read(f"{name}.jsonl"))
    for name, (line, call) in jobs.items():
        figures[name] = {"command": seconds_of(partial(command, line)), "Python": seconds_of(call)}
    return figures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        keras_ner.train("sample", out=Path(small, "words"), **QUICK)
        keras_ner.evaluate("sample", "sample", out=Path(small, "imports"))
        with chdir(small):
            figures = {"small": measure("sample", "sample", Path(small, "words"), {})}
        with chdir(large):
            figures["large"] = measure("lener-br/train", "lener-br/dev", saved_tagger(), {"int8": True})
    keep(__file__, figures)
