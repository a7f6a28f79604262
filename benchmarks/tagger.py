"""The model that the benchmarks of tagging share: XLM-RoBERTa base after two epochs on First HAREM."""

from pathlib import Path

import keras_ner
from keras_ner.cache import cache_folder
from keras_ner.settings import XLM_R


def saved_tagger() -> Path:
    """Its folder. The first call trains it, and keeps it in the cache."""
    folder = cache_folder() / "benchmarks" / "tagger"
    if not folder.exists():
        keras_ner.train("first-harem", out=folder, encoder=XLM_R, epochs=2)
    return folder
