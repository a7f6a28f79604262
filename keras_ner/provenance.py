"""Where a result was made: the machine, the libraries and the commit."""

import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

_LIBRARIES = ("keras-ner", "tensorflow", "keras", "transformers", "tokenizers", "numpy", "python-crfsuite")


@cache
def _processor() -> dict[str, Any]:
    from cpuinfo import get_cpu_info  # which takes a second

    return get_cpu_info()


@cache
def instruction_set() -> str:
    """The widest vector instructions that this process uses: "AVX-512", "AVX2", or else the kind of machine."""
    import numpy as np

    extensions = np.show_config("dicts")["SIMD Extensions"]
    usable = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    is_capped = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper().startswith("AVX2")
    if usable & {"AVX512_SKX", "X86_V4"} and not is_capped:  # NumPy 2.4 renamed the first to the second
        return "AVX-512"
    if usable & {"AVX2", "X86_V3"}:
        return "AVX2"
    return platform.machine()


def processor_has_bfloat16() -> bool:
    """Whether the processor multiplies in bfloat16. Emulated, that is slower than float32."""
    if instruction_set() != "AVX-512":
        return False
    flags = _processor().get("flags", ())
    return "avx512_bf16" in flags or "amx_bf16" in flags


def nvidia_gpus() -> list[str]:
    """The ids of the NVIDIA GPUs that this process may use, by their driver. No backend is started."""
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        ids = os.environ["CUDA_VISIBLE_DEVICES"].replace(",", " ").split()
        return [id for id in ids if id != "-1"]
    if not shutil.which("nvidia-smi"):
        return []
    query = subprocess.run(["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True)
    return [] if query.returncode else query.stdout.split()


def hardware() -> dict[str, Any]:
    """The processor, its cores, the system and, if Keras has been started, its GPUs and whether they may use TF32."""
    record = {
        "processor": _processor().get("brand_raw", platform.machine()),
        "processor_family": _processor().get("family"),  # a virtual machine's brand often names no generation
        "instructions": instruction_set(),
        "cores": os.cpu_count(),
        "gpus": [],
        "system": platform.system(),
    }
    backend = sys.modules.get("keras_ner.layers.backend")
    if backend:
        record |= {"gpus": [gpu.name for gpu in backend.gpus()], "tf32": backend.allows_tf32()}
    return record


def versions() -> dict[str, str]:
    """Those of Python and of the libraries that decide a result."""
    names = list(_LIBRARIES)
    if "spacy" in sys.modules:
        names += ["spacy", "thinc"]
    if "keras" in sys.modules and sys.modules["keras"].backend.backend() != "tensorflow":
        names.append(sys.modules["keras"].backend.backend())
    installed = {"python": platform.python_version()}
    for name in names:
        with suppress(metadata.PackageNotFoundError):
            installed[name] = metadata.version(name)
    return installed


@cache
def commit() -> str | None:
    """The package's commit, marked if its code has been edited since. None outside a checkout."""
    package = Path(__file__).parent
    if not (package.parent / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=package, text=True, stderr=subprocess.DEVNULL).strip()

    try:
        return git("rev-parse", "HEAD") + ("+edits" if git("status", "--porcelain", ".") else "")
    except (OSError, subprocess.CalledProcessError):
        return None
