"""The run behind Silva's Figures 6.1 to 6.3."""

import unicodedata

from keras_ner.experiments.cell import Cell
from keras_ner.experiments.departures import departures, describe
from keras_ner.experiments.embedding_run import EmbeddingRun
from keras_ner.experiments.harem import Harem
from keras_ner.experiments.study import Study
from keras_ner.settings import BiLSTMConfig


class EmbeddingStudy(Study):
    def embeddings(self) -> list[Cell]:
        """With the encoder that the profile gives the BiLSTM."""
        published = BiLSTMConfig()
        ours = self.profile.adapt(published, ())
        cell = Cell(
            model="vectors",
            row="vectors",
            runs=(EmbeddingRun(ours.encoder, self.word, Harem(documents=self.profile.documents)),),
            protocol=(describe(ours, "encoder"),),
            departures=tuple(departures(published, ours, ["encoder"])),
        )
        return self._chosen([cell])

    @property
    def word(self) -> str:
        return unicodedata.normalize("NFC", self.profile.overrides.get("word", "Santos"))


class WordStudy(EmbeddingStudy):
    """For what shows one word. The clusters show none."""

    options = ("word",)
