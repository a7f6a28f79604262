"""How every benchmark measures time and memory, and keeps its figures."""

import json
import os
import sys
import time
from collections.abc import Callable, Mapping
from importlib import metadata
from pathlib import Path
from statistics import median
from typing import Any

from keras_ner.provenance import commit, hardware, instruction_set, versions


def median_seconds(
    candidates: Mapping[str, Callable[[], object]], *, rounds: int, warm_up: int = 2
) -> dict[str, float]:
    """The candidates take turns, so that a slow moment of the machine falls on all of them."""
    times: dict[str, list[float]] = {name: [] for name in candidates}
    for _ in range(warm_up + rounds):
        for name, candidate in candidates.items():
            started = time.perf_counter()
            candidate()
            times[name].append(time.perf_counter() - started)
            time.sleep(0.2)  # lets this library's threads stop spinning before the next one starts
    return {name: round(median(seconds[warm_up:]), 4) for name, seconds in times.items()}


def peak_gigabytes(usage: Any) -> float:
    """From a process's resource usage, which macOS gives in bytes and Linux in KiB."""
    return round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, 2)


def keep(script: str, figures: Mapping[str, Any]) -> None:
    """Print the figures, and write them to `results/benchmarks/<script>.json`.

    On a GPU the name ends with Keras's backend, and on a processor with AVX2 alone with `_avx2`.
    """
    print(json.dumps(figures, indent=1))
    libraries = versions() | {name: metadata.version(name) for name in ("torch", "onnxruntime")}
    machine = hardware() | {"avx512_hidden": "avx2_only" in os.environ.get("LD_PRELOAD", "")}
    record = {"figures": figures, "hardware": machine, "versions": libraries, "commit": commit()}
    name = Path(script).stem
    if machine["gpus"]:
        name += "_" + sys.modules["keras"].backend.backend()
    elif instruction_set() == "AVX2":
        name += "_avx2"
    path = Path(script).resolve().parents[1] / "results" / "benchmarks" / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record, indent=1) + "\n")
