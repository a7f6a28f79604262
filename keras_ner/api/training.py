"""`keras_ner.train`"""

import os
from pathlib import Path
from typing import Any

from keras_ner.api import model_folder
from keras_ner.api.inputs import encoder_advice, labelled, with_validation
from keras_ner.api.tagger import Tagger
from keras_ner.corpus.reading import Source
from keras_ner.evaluation.evaluation import Evaluation
from keras_ner.experiments.choices import choose
from keras_ner.experiments.corpus_run import CorpusRun, Split
from keras_ner.experiments.departures import describe
from keras_ner.experiments.provenance import versions
from keras_ner.experiments.settings_record import plain
from keras_ner.progress import console
from keras_ner.settings import CNNConfig, EncoderConfig
from keras_ner.taggers.training import best_epoch


def train(
    corpus: Source,
    *,
    dev: Source | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    config: str | os.PathLike[str] | None = None,
    seed: int = 0,
    **settings: Any,
) -> Tagger:
    """Train a model. Stopped and called again, it goes on from the last finished epoch.

    Args:
        corpus: anything that `read` takes, or what it returns.
        dev: the validation documents. Without them, a share of the corpus is held out.
        out: the folder to save the model in. One that holds a model is refused, unless `overwrite`.
        config: a TOML or JSON file of settings.
        settings: `model`, `preset`, and any setting of that model in `keras_ner.settings`.
    """
    chosen = choose(settings, Path(config) if config else None)
    if out is not None:
        model_folder.check_destination(Path(out).expanduser(), overwrite=overwrite)
    split = Split(*with_validation(labelled(corpus), dev, chosen.validation_share, seed))
    run = CorpusRun("", chosen, split, seed)
    with encoder_advice():
        run.prepare()
    start = f" with {chosen.encoder}" if isinstance(chosen, EncoderConfig) else ""
    start = f" ({describe(chosen, 'pretrained')})" if isinstance(chosen, CNNConfig) else start
    sizes = f"{len(split.training)} documents, validating on {len(split.validation)}"
    console.print(f"Training {run.model}{start} on {sizes}.")
    tagger = _fit(run)
    if out is not None:
        tagger.save(out, overwrite=overwrite)
        console.print(f"Saved the model in {out}.")
    run.checkpoint.discard()  # only now: if saving fails, the same call goes on from it
    return tagger


def _fit(run: CorpusRun) -> Tagger:
    tagger, history = run.fit()
    settings, validation = run.settings, run.split.validation
    epoch = best_epoch(history) if settings.keep_best else len(history)
    scores = None
    if any(document.entities for document in validation):
        scores = Evaluation(validation, tagger.predict(validation, cached=True)).as_dict()
        console.print(f"Kept epoch {epoch} of {len(history)}: validation F1 {100 * scores['f1']:.2f}.")
    manifest = model_folder.Manifest(
        model=run.model,
        settings=plain(settings) | ({"encoder": str(encoder)} if (encoder := run.needs().encoder) else {}),
        labels=tagger.labels,
        feature_values={name: list(values) for name, values in tagger.feature_values.items()},
        word_lists={name: list(words) for name, words in tagger.word_lists.items()},
        seed=run.seed,
        documents={"training": len(run.split.training), "validation": len(validation)},
        history=history,
        epoch=epoch,
        scores=scores,
        precision=tagger.policy,
        versions=versions(),
    )
    return Tagger(tagger, manifest)
