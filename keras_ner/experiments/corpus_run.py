"""A model trained on a user's corpus, with one seed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from keras_ner.corpus.document import Document
from keras_ner.corpus.statistics import checksum
from keras_ner.encoding.source import resolve_encoder
from keras_ner.evaluation.scores import Counts, count_entities
from keras_ner.experiments.choices import model_name
from keras_ner.experiments.division import Division
from keras_ner.experiments.predictions import Predictions, as_predictions, with_predictions
from keras_ner.experiments.run import Needs, Outcome, Run
from keras_ner.experiments.settings_record import plain, settings_record
from keras_ner.features.extractor import FeatureExtractor
from keras_ner.features.lexical import read_word_lists
from keras_ner.features.pos import PosTagger
from keras_ner.features.spotter import EntitySpotter
from keras_ner.settings import CNNConfig, Config, EncoderConfig
from keras_ner.taggers import tagger_class
from keras_ner.taggers.base import BaseTagger
from keras_ner.taggers.spacy_extra import require_spacy


@dataclass(frozen=True)
class Split:
    training: Sequence[Document]
    validation: Sequence[Document]
    test: Sequence[Document] = ()

    @cached_property
    def config(self) -> dict[str, str]:
        parts = {"train": self.training, "validation": self.validation, "test": self.test}
        return {name: checksum(documents) for name, documents in parts.items()}

    @cached_property
    def has_pos(self) -> bool:
        return all(d.pos for d in (*self.training, *self.validation, *self.test) if d.tokens)


@dataclass(frozen=True)
class CorpusRun(Run):
    """Its record holds no text, and no document's id: predictions go by the place in the test set."""

    title: str
    settings: Config
    split: Split | Division
    seed: int = 0

    @property
    def model(self) -> str:  # type: ignore[override]
        return model_name(self.settings)

    @property
    def config(self) -> dict[str, Any]:
        return {"model": self.model, **self.split.config, **settings_record(self.settings, self._pos_tagger)}

    @property
    def defaults(self) -> dict[str, Any]:
        return plain(type(self.settings)())

    @property
    def description(self) -> str:
        return f"{self.title}, seed {self.seed}"

    def needs(self) -> Needs:
        """With no estimate of the time: the first epoch gives one."""
        encoder = resolve_encoder(self.settings.encoder) if isinstance(self.settings, EncoderConfig) else None
        return Needs(seconds=0, corpora=(), encoder=encoder)

    def prepare(self) -> None:
        if isinstance(self.settings, CNNConfig):
            require_spacy()
        elif isinstance(self.settings, EncoderConfig):
            resolve_encoder(self.settings.encoder, online=True)
        super().prepare()

    def fit(self) -> tuple[BaseTagger, list[dict[str, float]]]:
        settings, kind = self.settings, tagger_class(self.model)
        training = [replace(d, pos=d.pos if self.split.has_pos else None) for d in self.split.training]
        if isinstance(settings, EncoderConfig):
            spotter, lists = EntitySpotter(training, self._pos_tagger), read_word_lists(settings.word_lists)
            tagger = kind(settings, FeatureExtractor(settings.features, self._pos_tagger, spotter, lists))
        else:
            tagger = kind(settings)
        history = tagger.fit(training, validation=self.split.validation, seed=self.seed, checkpoint=self.checkpoint)
        return tagger, history

    def execute(self) -> Outcome:
        tagger, history = self.fit()
        predicted = tagger.predict([replace(document, entities=()) for document in self._test], cached=True)
        return Outcome(as_predictions(predicted), history, tagger.policy)

    def score(self, predictions: Predictions) -> dict[str, Counts]:
        return count_entities(self._test, with_predictions(self._test, predictions))

    @property
    def _test(self) -> list[Document]:
        return [replace(document, id=str(number)) for number, document in enumerate(self.split.test, start=1)]

    @property
    def _pos_tagger(self) -> PosTagger:
        return PosTagger(column="needed" if self.split.has_pos else "ignored")
