"""The four models, a file for each: `bilstm`, `fine_tuner`, `word_bilstm` and `cnn`.

A text becomes tags in four steps:

1. `words` decides which words the model reads.
2. `inputs` turns those words into windows of numbers.
3. The model's network gives each place in a window a score per tag.
4. `decoding` picks each word's tag, and the tags spell the entities.

`tagger.WindowTagger.predict` takes a text through these steps.

Each model's file offers the functions `train`, `save` and `load`. Its `train` calls Keras's `fit`, with the batches
and callbacks of `fitting`. `training` keeps the epochs' log and the checkpoint, and `model_folder` the saved model.
`published` runs a token classifier from transformers in the same steps, and `exported` writes one.
"""

from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any

from keras_ner.cache import CacheEntry
from keras_ner.corpus.document import Document
from keras_ner.encoders.families import choose_backend
from keras_ner.encoding.source import resolve_encoder
from keras_ner.features.extractor import FeatureExtractor
from keras_ner.models.training import Job, TrainedModel
from keras_ner.models.words import keeps_compounds_whole
from keras_ner.settings import CNNConfig, Config, EncoderConfig, model_name, require_spacy

# A model's version goes up when the same config, data and seed come to give other results.
# Runs are named after it, and tests/models/test_pinned_runs.py holds each version to its results.
BEHAVIOUR_VERSIONS = {"bert": 1, "bilstm": 1, "word-bilstm": 1, "cnn": 1}


def model_file(config: Config) -> ModuleType:
    """The module of the model that `config` is for. This is when TensorFlow or spaCy starts, which takes seconds."""
    if isinstance(config, CNNConfig):
        require_spacy()
        from keras_ner.models import cnn

        return cnn

    from keras_ner.layers.backend import configure  # this imports Keras without TensorFlow's start-up notices
    from keras_ner.models import bilstm, fine_tuner, word_bilstm

    configure()
    files = {"bert": fine_tuner, "bilstm": bilstm, "word-bilstm": word_bilstm}
    return files[model_name(config)]


def prepare(*configs: Config) -> None:
    """Choose Keras's backend for the `configs`, download their encoders, and check for spaCy, so failures come early.

    A process has one backend, which its workers inherit. So give all the configs of a comparison before any trains.
    """
    sources = []
    for config in configs:
        if isinstance(config, CNNConfig):
            require_spacy()
        elif isinstance(config, EncoderConfig):
            sources.append(resolve_encoder(config.encoder, online=True))
    for source in sources:
        choose_backend(source.fetch_config())
    for source in sources:
        source.fetch()


def train_model(
    config: Config,
    documents: Sequence[Document],
    *,
    validation: Sequence[Document] | None = None,
    extractor: FeatureExtractor | None = None,
    seed: int = 0,
    checkpoint: CacheEntry | None = None,
    callbacks: Sequence[Any] = (),
) -> TrainedModel:
    """Train the model that `config` is for. `Job` describes the other arguments."""
    prepare(config)
    if config.retokenize and config.whole_compounds is None:
        config = replace(config, whole_compounds=keeps_compounds_whole(documents))
    job = Job(documents, validation, extractor, seed, checkpoint, callbacks)
    model = model_file(config)
    if not isinstance(config, CNNConfig):
        from keras_ner.models.fitting import name_the_device

        name_the_device()
    return model.train(config, job)
