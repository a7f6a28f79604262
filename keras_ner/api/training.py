"""`keras_ner.train`"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from keras_ner.api.inputs import encoder_advice, labelled, with_validation
from keras_ner.api.tagger import Tagger
from keras_ner.cache import CacheEntry, fingerprint
from keras_ner.corpus.document import Document
from keras_ner.corpus.reading import Source
from keras_ner.corpus.statistics import checksum
from keras_ner.encoding.source import resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.evaluation.evaluation import Evaluation
from keras_ner.features.lexical import read_word_lists
from keras_ner.models import BEHAVIOUR_VERSIONS, model_folder, prepare, train_model
from keras_ner.models.identity import extractor_for, plain, pos_tagger_for, settings_record
from keras_ner.models.training import TrainedModel, best_epoch
from keras_ner.progress import console
from keras_ner.provenance import versions
from keras_ner.settings import PIPELINE, CNNConfig, Config, EncoderConfig, Feature, choose, model_name


def train(
    corpus: Source,
    *,
    dev: Source | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    config: str | os.PathLike[str] | None = None,
    seed: int = 0,
    tag_column: str | int | None = None,
    callbacks: Sequence[Any] = (),
    **settings: Any,
) -> Tagger:
    """Train a model. Stopped and called again, it goes on from the last finished epoch.

    Args:
        corpus: anything that `read` takes, or what it returns.
        dev: the validation documents. Without them, a share of the corpus is held out.
        out: the folder to save the model in.
        overwrite: whether a model in that folder may be replaced.
        config: a TOML or JSON file of settings.
        seed: decides the documents held out, the first weights, the order of the batches and dropout.
        tag_column: which of a file's columns holds the tags, if several could.
        callbacks: Keras callbacks for `fit`. Each epoch's logs have `loss`, `val_loss`, `val_accuracy` and `val_f1`.
        settings: `model`, `preset`, and any setting of that model in `keras_ner.settings`, such as `patience`.
    """
    model_config = choose(settings, Path(config) if config else None)
    if out is not None:
        model_folder.check_destination(Path(out).expanduser(), overwrite=overwrite)
    documents = labelled(corpus, tag_column=tag_column)
    training, validation = with_validation(documents, dev, model_config.validation_share, seed, tag_column=tag_column)
    _refuse_what_has_no_effect(model_config, validation, callbacks)
    with encoder_advice():
        prepare(model_config)
    console.print(f"Training {_in_words(model_config)} on {len(training)} documents, validating on {len(validation)}.")

    pos_tagger = pos_tagger_for([*training, *validation])
    model = model_name(model_config)
    identity = [model, BEHAVIOUR_VERSIONS[model], settings_record(model_config, pos_tagger), seed]
    key = fingerprint([identity, checksum(training), checksum(validation)])
    checkpoint = CacheEntry("checkpoints", f"{model}-{key}", ".npz")
    trained = train_model(
        model_config,
        training,
        validation=validation,
        extractor=extractor_for(model_config, training, pos_tagger),
        seed=seed,
        checkpoint=checkpoint,
        callbacks=callbacks or (),
    )

    manifest = _manifest(trained, training, validation, seed)
    if manifest.scores:
        f1 = 100 * manifest.scores["f1"]
        console.print(f"Kept epoch {manifest.epoch} of {len(manifest.history)}: validation F1 {f1:.2f}.")
    tagger = Tagger(trained, manifest)
    if out is not None:
        tagger.save(out, overwrite=overwrite)
        console.print(f"Saved the model in {out}.")
    checkpoint.discard()  # only now: if saving fails, the same call goes on from it
    return tagger


def _refuse_what_has_no_effect(config: Config, validation: Sequence[Document], callbacks: Sequence[Any]) -> None:
    if callbacks and isinstance(config, CNNConfig):
        raise KerasNerError("The model cnn is spaCy's, so it takes no Keras callbacks.")
    if config.patience and not any(document.entities for document in validation):
        raise KerasNerError("patience watches the validation F1, so it needs validation documents with entities.")
    if isinstance(config, EncoderConfig) and config.word_lists and Feature.LEXICAL not in config.features:
        raise KerasNerError("word_lists are for the lexical feature. Add it to the features, or leave them out.")


def _in_words(config: Config) -> str:
    if isinstance(config, EncoderConfig):
        return f"{model_name(config)} with {config.encoder}"
    if isinstance(config, CNNConfig):
        return f"cnn (starting from {PIPELINE})" if config.pretrained else "cnn (a blank pipeline)"
    return model_name(config)


def _manifest(
    trained: TrainedModel, training: Sequence[Document], validation: Sequence[Document], seed: int
) -> model_folder.Manifest:
    config = trained.config
    settings = plain(config)
    word_lists = {}
    if isinstance(config, EncoderConfig):
        settings["encoder"] = str(resolve_encoder(config.encoder))
        if Feature.LEXICAL in config.features:
            word_lists = {name: list(words) for name, words in read_word_lists(config.word_lists).items()}
    scores = None
    if any(document.entities for document in validation):
        scores = Evaluation(validation, trained.predict(validation, cached=True)).as_dict()
    return model_folder.Manifest(
        model=model_name(config),
        settings=settings,
        labels=trained.labels,
        feature_values={name: list(values) for name, values in trained.vocabularies.items()},
        word_lists=word_lists,
        seed=seed,
        documents={"training": len(training), "validation": len(validation)},
        history=trained.history,
        epoch=best_epoch(trained.history, config.best_by) if config.keep_best else len(trained.history),
        scores=scores,
        precision=trained.policy,
        versions=versions(),
    )
