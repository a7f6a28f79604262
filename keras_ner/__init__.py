"""Portuguese named entity recognition in Keras: a reproduction of Silva (2020) and Chaves (2021)."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# TensorFlow reads these once, on import. oneDNN doubles the speed of matrix products with AVX-512,
# and is off by default on AMD processors.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow and JAX would take all of a GPU's memory, and leave none for a second job.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
# transformers warns that PyTorch is missing, though most encoders need only its tokenizers.
os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime would report each model that it loads

if TYPE_CHECKING:
    from keras_ner.api.comparing import compare
    from keras_ner.api.exporting import export
    from keras_ner.api.scoring import evaluate
    from keras_ner.api.splitting import split
    from keras_ner.api.tagger import Tagger, load
    from keras_ner.api.training import train
    from keras_ner.corpus.document import Document, Span
    from keras_ner.corpus.reading import read
    from keras_ner.corpus.writing import write
    from keras_ner.errors import KerasNerError

__all__ = [
    "Document",
    "KerasNerError",
    "Span",
    "Tagger",
    "compare",
    "evaluate",
    "export",
    "load",
    "read",
    "split",
    "train",
    "write",
]

# Each is imported at its first use, so that importing one module of the package does not load them all.
_HOMES = {
    "Document": "corpus.document",
    "KerasNerError": "errors",
    "Span": "corpus.document",
    "Tagger": "api.tagger",
    "compare": "api.comparing",
    "evaluate": "api.scoring",
    "export": "api.exporting",
    "load": "api.tagger",
    "read": "corpus.reading",
    "split": "api.splitting",
    "train": "api.training",
    "write": "corpus.writing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'keras_ner' has no attribute {name!r}")
    return getattr(import_module(f"keras_ner.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
