"""`keras_ner.compare`"""

import os
from collections.abc import Collection, Sequence
from math import comb
from pathlib import Path
from typing import Any

from keras_ner.api.inputs import encoder_advice, for_comparison, for_cross_validation
from keras_ner.corpus.reading import Source
from keras_ner.corpus.split import Split
from keras_ner.errors import KerasNerError
from keras_ner.evaluation.significance import seeds_needed
from keras_ner.experiments.datasets import GivenSplit
from keras_ner.experiments.profiles import describe
from keras_ner.experiments.runner import make_in_turn
from keras_ner.experiments.runs import TrainingRun
from keras_ner.experiments.store import RunStore
from keras_ner.experiments.study import Cell
from keras_ner.models import prepare
from keras_ner.phrases import counted
from keras_ner.progress import console
from keras_ner.report import output
from keras_ner.report.model_tables import comparison_report, folds_report, too_few_seeds
from keras_ner.report.parts import Section
from keras_ner.settings import Config, EncoderConfig, model_name, named

_USUAL_SEEDS = 5
_STATED_SETTINGS = ("encoder", "pretrained", "content_words_only", "epochs", "keep_best", "crf")


def compare(
    corpus: Source,
    *,
    models: Sequence[str],
    out: str | os.PathLike[str],
    test: Source | None = None,
    dev: Source | None = None,
    seeds: int | None = None,
    folds: int | None = None,
    tag_column: str | int | None = None,
    **settings: Any,
) -> Section:
    """Train each model with each seed, on one split or on folds, and write the tables and box plots.

    Args:
        corpus: gives the training documents, and those of `test` and `dev` unless they are given.
        models: settings files, or names such as `bert`, `bert+crf` and `bilstm+silva+features`. A colon gives
            one its own encoder: `bert:FacebookAI/xlm-roberta-base`.
        out: the folder to write. Finished runs are kept there, so a second call trains only what is missing.
        test: the test documents.
        dev: the validation documents.
        seeds: how many. By default 5, or as many as it takes for a difference to be significant. With folds, 1.
        folds: cross-validate with so many, in place of one split.
        tag_column: which of several columns holds the tags.
        settings: for every model, such as `encoder` or `epochs`.
    """
    configs = _configs(models, settings)
    if seeds is None:
        seeds = 1 if folds else max(_USUAL_SEEDS, seeds_needed(tests=comb(len(configs), 2)))
    if seeds < 1:
        raise KerasNerError(f"seeds must be at least 1, not {seeds}.")
    if folds is None:
        splits = [for_comparison(corpus, dev=dev, test=test, tag_column=tag_column)]
        warning = too_few_seeds(len(configs), seeds)
        if warning:
            console.print(warning)
    elif test is None and dev is None:
        splits = for_cross_validation(corpus, folds, tag_column=tag_column)
    else:
        raise KerasNerError("--folds makes its own test and validation sets, so it takes no --test or --dev.")

    # One seed of all models, then the next, so that a fault in any model's config shows early.
    datasets = [GivenSplit(split) for split in splits]
    runs = []
    for seed, dataset in enumerate(datasets * seeds):
        for title, config in configs.items():
            runs.append(TrainingRun(config, dataset, seed, title))
    folder = Path(out).expanduser()
    store = RunStore(folder)
    with encoder_advice():
        prepare(*configs.values())  # it picks one backend for all, and a run's name needs its encoder's revision
        make_in_turn([run for run in runs if not store.load(run)], store)

    cells = []
    for title in configs:
        records = store.load_all(run for run in runs if run.title == title)
        cells.append(Cell(model=title, row=title, records=records))
    if folds is None:
        report = comparison_report(cells, splits[0].test)
    else:
        tested = sum(len(split.test) for split in splits)
        trained_on = sum(len(split.train) for split in splits)
        report = folds_report(cells, folds, tested / trained_on)
    section = Section("own corpus", _preamble(configs, splits, seeds), report)
    for path in output.write([section], folder, "comparison"):
        console.print(f"Wrote {path}")
    return section


def _configs(names: Sequence[str], settings: dict[str, Any]) -> dict[str, Config]:
    """By the title that the tables show."""
    if isinstance(names, str):
        names = names.split(",")
    names = [str(name).strip() for name in names if str(name).strip()]
    encoders = {_model_and_encoder(name)[1] for name in names}
    configs: dict[str, Config] = {}
    for name in names:
        title, config = _titled_config(name, settings, encoders)
        for other_title, other_config in configs.items():
            if other_title == title or other_config == config:
                raise KerasNerError(f"The models {other_title} and {name} have the same name or the same settings.")
        configs[title] = config
    if not configs:
        raise KerasNerError("Name the models to compare, such as bert,bilstm.")
    return configs


def _model_and_encoder(name: str) -> tuple[str, str]:
    if os.path.isfile(name):  # noqa: PTH113 (a long name makes Path raise)
        return name, ""
    model, _, encoder = name.partition(":")
    return model, encoder.strip()


def _short_name(encoder: str, encoders: Collection[str]) -> str:
    """The fewest last parts of its name or path that tell the `encoder` from the other `encoders`."""
    parts = Path(encoder).parts
    others = [Path(other).parts for other in encoders if other != encoder]
    for count in range(1, len(parts)):
        if all(other[-count:] != parts[-count:] for other in others):
            return "/".join(parts[-count:])
    return encoder


def _titled_config(name: str, settings: dict[str, Any], encoders: Collection[str]) -> tuple[str, Config]:
    """A file's title is its stem."""
    model, encoder = _model_and_encoder(name)
    title = Path(model).stem.lstrip("=+-@")
    if encoder:
        settings = settings | {"encoder": encoder}
        title += f":{_short_name(encoder, encoders)}"
    config = named(model, settings)
    if encoder and not isinstance(config, EncoderConfig):
        raise KerasNerError(f"{model} has no encoder, so {name} is no model.")
    if config.validation_share != type(config)().validation_share:
        raise KerasNerError("All models share one validation set, so compare takes no validation_share. Give --dev.")
    return title, config


def _preamble(configs: dict[str, Config], splits: Sequence[Split], seeds: int) -> list[str]:
    train, dev, test = splits[0]
    sizes = f"{len(train)} for training, {len(dev)} for validation, {len(test)} for testing"
    lines = [f"Documents: {sizes}. {counted(seeds, 'seed')} a model, on this one split."]
    if len(splits) > 1:
        lines = [
            f"{len(splits)} folds, with {counted(seeds, 'seed')} a model in each. Documents in the first: {sizes}."
        ]
    for title, config in configs.items():
        words = [f"model {model_name(config)}"]
        words += [describe(config, setting) for setting in _STATED_SETTINGS if hasattr(config, setting)]
        if isinstance(config, EncoderConfig) and config.features:
            words.append(f"features {', '.join(config.features)}")
        lines.append(f"{title}: {'; '.join(words)}.")
    return lines
