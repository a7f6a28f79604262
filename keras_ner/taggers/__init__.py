"""The models. Each is imported when it is needed, since TensorFlow and spaCy take seconds to start."""

from importlib import import_module
from typing import Any

# By the names in `settings.MODELS`.
_CLASSES = {
    "bert": ("fine_tuner", "FineTuner"),
    "bilstm": ("bilstm", "BiLSTMTagger"),
    "word-bilstm": ("word_bilstm", "WordBiLSTMTagger"),
    "cnn": ("cnn", "CNNTagger"),
}


def tagger_class(model: str) -> Any:
    if model == "cnn":
        import_module("keras_ner.taggers.spacy_extra").require_spacy()
    else:
        import_module("keras_ner.layers")  # first, because it imports Keras without its start-up notices
    module, name = _CLASSES[model]
    return getattr(import_module(f"keras_ner.taggers.{module}"), name)
