"""Keras layers, for this package's models and for your own.

Importing this package starts Keras, and lets `keras.saving.load_model` open a model that holds its classes.
"""

import gc
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_start_up_notices() -> Iterator[None]:
    """For a block that may import TensorFlow, whose C++ logs notices before it reads `TF_CPP_MIN_LOG_LEVEL`."""
    if "tensorflow" in sys.modules or os.environ["TF_CPP_MIN_LOG_LEVEL"] != "3":
        yield
        return
    standard_error = os.dup(2)
    with tempfile.TemporaryFile() as notices:
        os.dup2(notices.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
    # It also warns of "retracing" whenever one process trains a few models in a row.
    logging.getLogger("tensorflow").setLevel(logging.ERROR)


@contextmanager
def _without_collecting_garbage() -> Iterator[None]:
    """Importing Keras makes a million objects that all stay, and the collector would search them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


with without_start_up_notices(), _without_collecting_garbage():
    from keras_ner.layers.bert_encoder import BertEncoder
    from keras_ner.layers.bilstm import BiLSTM
    from keras_ner.layers.crf import CRF
    from keras_ner.layers.feature_embedding import FeatureEmbedding
    from keras_ner.layers.optimizer import FineTuningAdamW, WarmUpThenDecay
    from keras_ner.layers.transformers_encoder import TransformersEncoder

__all__ = [
    "CRF",
    "BertEncoder",
    "BiLSTM",
    "FeatureEmbedding",
    "FineTuningAdamW",
    "TransformersEncoder",
    "WarmUpThenDecay",
]
