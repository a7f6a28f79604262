"""What is kept of a run: `run.json`, format 1."""

import os
import platform
import subprocess
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, model_validator

from keras_ner.evaluation.scores import Counts

FORMAT = 1
_LIBRARIES = ("keras-ner", "tensorflow", "keras", "transformers", "tokenizers", "numpy", "python-crfsuite")


class Record(BaseModel):
    format: int
    config: dict[str, Any]
    seed: int
    scores: dict[str, Counts]  # by class
    further_scores: dict[str, dict[str, Counts]] = {}  # by gold standard or number of epochs, then by class
    findings: dict[str, Any] = {}  # of an analysis
    history: list[dict[str, float]]  # by epoch
    seconds: float
    hardware: dict[str, Any]
    precision: str | None = None  # Keras's policy in training
    versions: dict[str, str]
    commit: str | None
    predictions_sha256: str

    @model_validator(mode="after")
    def _counts_are_possible(self) -> Self:
        every = (pair for scores in (self.scores, *self.further_scores.values()) for pair in scores.items())
        for label, counts in every:
            if not 0 <= counts.correct <= min(counts.predicted, counts.gold):
                raise ValueError(f"the counts of {label} are impossible")
        return self


@cache
def _processor() -> str:
    from cpuinfo import get_cpu_info  # which takes a second

    return get_cpu_info().get("brand_raw", platform.machine())


def hardware() -> dict[str, Any]:
    gpus = []
    if tensorflow := sys.modules.get("tensorflow"):
        devices = tensorflow.config.list_physical_devices("GPU")
        gpus = [tensorflow.config.experimental.get_device_details(gpu).get("device_name") for gpu in devices]
    return {
        "processor": _processor(),
        "cores": os.cpu_count(),
        "gpus": gpus,
        "system": platform.system(),
    }


def versions() -> dict[str, str]:
    installed = {distribution.name.lower().replace("_", "-"): distribution for distribution in metadata.distributions()}
    used = (*_LIBRARIES, *(["spacy", "thinc"] if "spacy" in sys.modules else []))
    libraries = {name: installed[name].version for name in used if name in installed}
    return {"python": platform.python_version(), **libraries}


@cache
def commit() -> str | None:
    """The package's commit, marked if its code has been edited since. None outside a checkout."""
    package = Path(__file__).parents[1]
    if not (package.parent / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=package, text=True, stderr=subprocess.DEVNULL).strip()

    try:
        return git("rev-parse", "HEAD") + ("+edits" if git("status", "--porcelain", ".") else "")
    except (OSError, subprocess.CalledProcessError):
        return None
