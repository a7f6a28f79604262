"""One round of Silva's BiLSTM on HAREM."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

from keras_ner.cache import fingerprint
from keras_ner.corpus.catalogue import FIRST_HAREM, MACMORPHO, MINI_HAREM
from keras_ner.encoding.source import resolve_encoder
from keras_ner.evaluation.scores import Counts, count_entities
from keras_ner.experiments.feature_runs import pos_training
from keras_ner.experiments.harem import Harem, as_predictions
from keras_ner.experiments.run import Needs, Outcome, Predictions, Run
from keras_ner.features import VERSION, spotter
from keras_ner.features.extractor import FeatureExtractor, needs_pos
from keras_ner.features.lexical import read_word_lists
from keras_ner.settings import TINY_ENCODER, BiLSTMConfig, Feature

# For the estimate: multilingual BERT's pieces in each corpus, and the rate of a whole step on two cores.
_TRAIN_PIECES, _TEST_PIECES = 122_000, 83_000
_OPERATIONS_PER_SECOND = 280e9


@dataclass(frozen=True)
class BiLSTMRun(Run):
    model = "bilstm"
    settings: BiLSTMConfig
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
        return _plain(BiLSTMConfig())

    @property
    def description(self) -> str:
        name = "BiLSTM+" + "+".join(self.settings.features) if self.settings.features else "BiLSTM"
        return f"{name}, {self.settings.pooling}, {self.harem.scenario.name} scenario, seed {self.seed}"

    def execute(self) -> Outcome:
        from keras_ner.taggers.bilstm import BiLSTMTagger

        harem, settings = self.harem, self.settings
        lists = read_word_lists(settings.word_lists)
        tagger = BiLSTMTagger(settings, FeatureExtractor(settings.features, harem.pos_tagger(), harem.spotter(), lists))
        history = tagger.fit(harem.train(), seed=self.seed, checkpoint=self.checkpoint)
        unlabelled = [replace(document, entities=()) for document in harem.test()]
        return Outcome(as_predictions(tagger.predict(unlabelled)), history)

    def score(self, predictions: Predictions) -> dict[str, Counts]:
        return count_entities(self.harem.test(), self.harem.predicted(predictions))

    def needs(self) -> Needs:
        """Counts the operations in the matrix products, for an encoder of BERT-base's size."""
        settings = self.settings
        repeats = self.harem.share * settings.window / settings.stride
        trained, encoded = _TRAIN_PIECES * repeats, (_TRAIN_PIECES + _TEST_PIECES) * repeats
        width = 16 if settings.encoder == TINY_ENCODER else 768
        frozen = width * (settings.pooling.layers if settings.pooling.concatenates else 1)
        learned = settings.units + settings.feature_size * len(settings.features)
        # Two directions of four gates, two operations a weight; frozen inputs need one product fewer.
        per_piece = 2 * 4 * settings.units * 2 * (2 * frozen + 3 * learned)
        encoding = encoded * 12 * 24 * width**2 / _OPERATIONS_PER_SECOND
        with_pos = needs_pos(settings.features)
        return Needs(
            seconds=5 + settings.epochs * trained * per_piece / _OPERATIONS_PER_SECOND,
            corpora=(FIRST_HAREM, MINI_HAREM, *([MACMORPHO] if with_pos else [])),
            encoder=(encoder := resolve_encoder(settings.encoder)),
            shared_work={
                f"encoding with {encoder.name}": encoding,
                **(pos_training(self.harem) if with_pos else {}),
            },
            cache_bytes=encoded * 4 * width * 4,
        )


def _plain(settings: BiLSTMConfig) -> dict[str, Any]:
    return json.loads(json.dumps(asdict(replace(settings, word_lists=None))))
