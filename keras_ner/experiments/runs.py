"""A run: one config, trained once on one data set with one seed, and named after all that decides its result."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from keras_ner import models
from keras_ner.cache import CacheEntry, fingerprint
from keras_ner.corpus.document import Document, Span
from keras_ner.evaluation.scores import Counts, count_entities
from keras_ner.experiments.costs import Needs, training_needs
from keras_ner.experiments.datasets import Dataset
from keras_ner.experiments.profiles import changed_settings, describe
from keras_ner.models.identity import plain, settings_record
from keras_ner.phrases import counted
from keras_ner.progress import console
from keras_ner.settings import BiLSTMConfig, Config, FineTuneConfig, model_name

type Predictions = dict[str, Any]  # by document id; offsets and labels, never text


def as_predictions(documents: Iterable[Document]) -> Predictions:
    """The entities of the `documents`, in the form that a run stores."""
    predictions = {}
    for document in documents:
        predictions[document.id] = [[entity.start, entity.end, entity.label] for entity in document.entities]
    return predictions


def with_predictions(documents: Iterable[Document], predictions: Predictions) -> list[Document]:
    """The `documents` with the stored `predictions` as their entities."""
    predicted = []
    for document in documents:
        entities = tuple(Span(*span) for span in predictions[document.id])
        predicted.append(replace(document, entities=entities))
    return predicted


@dataclass(frozen=True)
class Outcome:
    """What executing a run gives."""

    predictions: Predictions
    history: list[dict[str, float]] = field(default_factory=list)  # by epoch
    policy: str | None = None  # Keras's dtype policy in training


@dataclass(frozen=True)
class Assessment:
    """All that follows from a run's predictions and its corpus. `--rescore` works it out again."""

    scores: dict[str, Counts] = field(default_factory=dict)  # by label
    further_scores: dict[str, dict[str, Counts]] = field(default_factory=dict)  # by gold standard or epochs
    document_counts: list[Counts] = field(default_factory=list)  # by test document
    further_document_counts: dict[str, list[Counts]] = field(default_factory=dict)  # by gold standard
    findings: dict[str, Any] = field(default_factory=dict)  # of an analysis, as plain JSON values


class Run(ABC):
    """Anything whose result is stored: a `TrainingRun`, or an analysis."""

    seed: int = 0
    quick = False  # it takes seconds

    @property
    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """All that decides the result besides the seed, as plain JSON values with no local path. It has a `model`."""

    @property
    def baseline(self) -> dict[str, Any]:
        """Settings at these values stay out of the name, so that adding one renames no stored run."""
        return {}

    @property
    def name(self) -> str:
        """That of its folder in the store."""
        identity = self.identity
        baseline = self.baseline.items()
        deciding = {key: value for key, value in identity.items() if (key, value) not in baseline}
        return f"{identity['model']}-{fingerprint([deciding, self.seed])}"

    @property
    @abstractmethod
    def description(self) -> str:
        """A few words for progress messages."""

    @property
    def source(self) -> "Run | None":
        """The run whose predictions this one reads."""
        return None

    @property
    def checkpoint(self) -> CacheEntry:
        return CacheEntry("checkpoints", self.name, ".npz")

    @abstractmethod
    def needs(self) -> Needs:
        """Its time, corpora and encoder."""

    def prepare(self) -> None:
        """Whatever can fail quickly does so here, before hours of training."""
        needs = self.needs()
        for file in needs.corpora:
            file.fetch()
        if needs.encoder:
            needs.encoder.fetch()

    def execute(self) -> Outcome:
        """The slow part. A run that only counts has none."""
        return Outcome({})

    @abstractmethod
    def assess(self, predictions: Predictions) -> Assessment:
        """Set the `predictions` of `execute` against the corpus."""

    def clean_up(self) -> None:
        """Once it is stored, what served to resume it can go."""
        self.checkpoint.discard()


@dataclass(frozen=True)
class TrainingRun(Run):
    """Train a model, and tag the test set.

    Args:
        config: the model's.
        dataset: what it trains on and is tested on.
        seed: of the weights, of the order of the batches, and of any documents held out.
        title: the model's name in messages. By default, one made from `config`.
        stops: numbers of epochs after which to tag the test set too (Silva, Table 5.12). The BiLSTM's rate does not
            depend on the number of epochs, so each stop gives what a run of that length gives. The predictions then
            go by the number of epochs first.
    """

    config: Config
    dataset: Dataset
    seed: int = 0
    title: str = ""
    stops: tuple[int, ...] = ()

    @property
    def identity(self) -> dict[str, Any]:
        model = model_name(self.config)
        identity = {"model": model, **self.dataset.identity, **settings_record(self.config, self.dataset.pos_tagger())}
        if self.stops:
            identity["stops"] = list(self.stops)
        if models.BEHAVIOUR_VERSIONS[model] > 1:
            identity["behaviour_version"] = models.BEHAVIOUR_VERSIONS[model]
        return identity

    @property
    def baseline(self) -> dict[str, Any]:
        """Frozen in baseline.json, so that a default can change. A new setting's default serves until it is added."""
        defaults = plain(type(self.config)())
        return defaults | frozen_baselines().get(model_name(self.config), {})

    @property
    def description(self) -> str:
        words = [self.title or _title(self.config), self.dataset.description, f"seed {self.seed}"]
        return ", ".join(filter(None, words))

    def needs(self) -> Needs:
        return training_needs(self.config, self.dataset)

    def prepare(self) -> None:
        models.prepare(self.config)
        super().prepare()

    def execute(self) -> Outcome:
        self.dataset.check()
        if not self.stops:
            return self._train(self.config)
        predictions = {}
        for epochs, entry in self._outcomes_at_stops().items():
            file = entry.find_or_build(partial(self._train_until, epochs))
            outcome = Outcome(*json.loads(file.read_text()).values())
            predictions[str(epochs)] = outcome.predictions
        return replace(outcome, predictions=predictions)

    def assess(self, predictions: Predictions) -> Assessment:
        test = self.dataset.test()
        further_scores = {}
        for stop in self.stops:
            at_the_stop = with_predictions(test, predictions[str(self._epochs_at(stop))])
            further_scores[counted(stop, "epoch")] = count_entities(test, at_the_stop)
        if self.stops:
            predictions = predictions[str(self.config.epochs)]
        further_document_counts = {}
        for name, gold in self.dataset.further_tests().items():
            predicted = with_predictions(gold, predictions)
            further_scores[name] = count_entities(gold, predicted)
            further_document_counts[name] = list(map(_count_in_document, gold, predicted))

        predicted = with_predictions(test, predictions)
        scores = dict.fromkeys(self.dataset.scored_labels(), Counts(0, 0, 0)) | count_entities(test, predicted)
        document_counts = list(map(_count_in_document, test, predicted))
        return Assessment(scores, further_scores, document_counts, further_document_counts)

    def clean_up(self) -> None:
        super().clean_up()
        for entry in self._outcomes_at_stops().values():
            entry.discard()

    def _train(self, config: Config) -> Outcome:
        model = models.train_model(
            config,
            self.dataset.training(),
            validation=self.dataset.validation(),
            extractor=self.dataset.extractor(config),
            seed=self.seed,
            checkpoint=self.checkpoint,
        )
        unlabelled = {}
        for documents in (self.dataset.test(), *self.dataset.further_tests().values()):
            for document in documents:
                unlabelled[document.id] = replace(document, entities=())
        predicted = model.predict(list(unlabelled.values()), cached=True)
        return Outcome(as_predictions(predicted), model.history, model.policy)

    def _outcomes_at_stops(self) -> dict[int, CacheEntry]:
        """What a stop predicted outlives an interruption, as the checkpoint that has gone past it does."""
        lengths = sorted(set(map(self._epochs_at, self.stops)))
        return {epochs: CacheEntry("checkpoints", f"{self.name}-{epochs}", ".json") for epochs in lengths}

    def _epochs_at(self, stop: int) -> int:
        return min(stop, self.config.epochs)  # a smoke check has fewer

    def _train_until(self, epochs: int, path: Path) -> None:
        console.print(f"  to the stop at epoch {epochs} of {self.config.epochs}")
        config = replace(self.config, epochs=epochs)
        outcome = self._train(config)
        if len(outcome.history) > epochs:  # the checkpoint had gone past this stop, whose outcome was lost
            self.checkpoint.discard()
            outcome = self._train(config)
        path.write_text(json.dumps(asdict(outcome)))


@cache
def frozen_baselines() -> dict[str, dict[str, Any]]:
    """Each model's settings as they were when its first runs were named. Add to the file, and never change a value."""
    return json.loads(Path(__file__).with_name("baseline.json").read_text("utf-8"))


def _count_in_document(gold: Document, predicted: Document) -> Counts:
    gold_entities = set(gold.entities)
    predicted_entities = set(predicted.entities)
    return Counts(len(gold_entities & predicted_entities), len(predicted_entities), len(gold_entities))


def _title(config: Config) -> str:
    if isinstance(config, FineTuneConfig):
        parts = ["fine-tuning", *config.features]
        if config.crf:
            parts.append("CRF")
        return f"{'+'.join(parts)} {config.encoder}"
    if isinstance(config, BiLSTMConfig):
        settings = [setting.name for setting in fields(config) if setting.name != "features"]
        unusual = [describe(config, setting) for setting in changed_settings(BiLSTMConfig(), config, settings)]
        return ", ".join(["+".join(["BiLSTM", *config.features]), *unusual])
    return model_name(config)
