"""One round of either of Silva's models on HAREM."""

import json
from abc import abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from keras_ner.cache import fingerprint
from keras_ner.corpus.catalogue import FIRST_HAREM, MACMORPHO, MINI_HAREM
from keras_ner.corpus.document import Document
from keras_ner.encoding.source import resolve_encoder
from keras_ner.evaluation.scores import Counts, count_entities
from keras_ner.experiments.feature_runs import pos_training
from keras_ner.experiments.harem import Harem, as_predictions
from keras_ner.experiments.run import Needs, Outcome, Predictions, Run
from keras_ner.features import VERSION, spotter
from keras_ner.features.extractor import FeatureExtractor, needs_pos
from keras_ner.features.lexical import read_word_lists
from keras_ner.settings import Config, Feature

if TYPE_CHECKING:
    from keras_ner.taggers.piece_tagger import PieceTagger

C = TypeVar("C", bound=Config)

# For estimates: multilingual BERT's pieces in each corpus, and the rate of a whole step on two cores.
TRAIN_PIECES, TEST_PIECES = 122_000, 83_000
OPERATIONS_PER_SECOND = 280e9


@dataclass(frozen=True)
class HaremRun(Run, Generic[C]):
    settings: C
    harem: Harem
    seed: int = 0

    @property
    def config(self) -> dict[str, Any]:
        features = self.settings.features
        config = {
            "model": self.model,
            **self.harem.config,
            **_plain(self.settings),
            "encoder": str(resolve_encoder(self.settings.encoder)),
        }
        if features:
            config["features_version"] = VERSION
        if needs_pos(features):
            config["pos_tagger"] = self.harem.pos_tagger().identity
        if Feature.LEXICAL in features:
            config["spotter"] = spotter.IDENTITY
            config["word_lists"] = fingerprint(list(read_word_lists(self.settings.word_lists).items()))
        return config

    @property
    def defaults(self) -> dict[str, Any]:
        return _plain(type(self.settings)())

    def execute(self) -> Outcome:
        harem, settings = self.harem, self.settings
        lists = read_word_lists(settings.word_lists)
        tagger = self._tagger(FeatureExtractor(settings.features, harem.pos_tagger(), harem.spotter(), lists))
        history = tagger.fit(harem.train(), seed=self.seed, checkpoint=self.checkpoint)
        unlabelled = [replace(document, entities=()) for document in self._tested()]
        return Outcome(as_predictions(tagger.predict(unlabelled)), history, tagger.policy)

    def score(self, predictions: Predictions) -> dict[str, Counts]:
        return count_entities(self.harem.test(), self.harem.predicted(predictions))

    def needs(self) -> Needs:
        with_pos = needs_pos(self.settings.features)
        return Needs(
            seconds=5 + self._operations() / OPERATIONS_PER_SECOND,
            corpora=(FIRST_HAREM, MINI_HAREM, *([MACMORPHO] if with_pos else [])),
            encoder=resolve_encoder(self.settings.encoder),
            shared_work=pos_training(self.harem) if with_pos else {},
        )

    def _tested(self) -> list[Document]:
        return self.harem.test()

    @abstractmethod
    def _tagger(self, extractor: FeatureExtractor) -> "PieceTagger[C]": ...

    @abstractmethod
    def _operations(self) -> float:
        """Those of the matrix products, for an encoder of BERT-base's size."""


def _plain(settings: Config) -> dict[str, Any]:
    return json.loads(json.dumps(asdict(replace(settings, word_lists=None))))
