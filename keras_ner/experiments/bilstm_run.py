"""One round of Silva's BiLSTM on HAREM."""

from dataclasses import fields, replace

from keras_ner.encoding.source import resolve_encoder
from keras_ner.experiments.cost import (
    OPERATIONS_PER_SECOND,
    TEST_PIECES,
    TRAIN_PIECES,
    encoder_size,
    operations_per_piece,
)
from keras_ner.experiments.departures import changed, describe
from keras_ner.experiments.harem_run import HaremRun
from keras_ner.experiments.run import Needs
from keras_ner.settings import BiLSTMConfig


class BiLSTMRun(HaremRun[BiLSTMConfig]):
    model = "bilstm"

    @property
    def description(self) -> str:
        settings = self.settings
        unusual = changed(BiLSTMConfig(), settings, (one.name for one in fields(settings) if one.name != "features"))
        words = ["+".join(["BiLSTM", *settings.features]), *(describe(settings, name) for name in unusual)]
        return f"{', '.join(words)}, {self.harem.scenario.name} scenario, seed {self.seed}"

    def needs(self) -> Needs:
        needs, encoded = super().needs(), (TRAIN_PIECES + TEST_PIECES) * self._repeats
        job = f"encoding with {resolve_encoder(self.settings.encoder).name}"
        encoding = encoded * operations_per_piece(self.settings.encoder) / OPERATIONS_PER_SECOND
        return replace(needs, shared_work={job: encoding, **needs.shared_work}, cache_bytes=encoded * 16 * self._width)

    def _operations(self) -> float:
        settings = self.settings
        frozen = self._width * (settings.pooling.layers if settings.pooling.concatenates else 1)
        learned = settings.units + settings.feature_size * len(settings.features)
        # Two directions of four gates, two operations a weight; frozen inputs need one product fewer.
        per_piece = 2 * 4 * settings.units * 2 * (2 * frozen + 3 * learned)
        return settings.epochs * TRAIN_PIECES * self._repeats * per_piece

    @property
    def _repeats(self) -> float:
        return self.harem.share * self.settings.window / self.settings.stride

    @property
    def _width(self) -> int:
        return encoder_size(self.settings.encoder)[1]
