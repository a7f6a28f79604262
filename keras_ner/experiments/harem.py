"""Silva's set-up: train on First HAREM, test on MiniHAREM."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from keras_ner.corpus.catalogue import FIRST_HAREM, MINI_HAREM, SOUZA_MINI_HAREM, CorpusFile
from keras_ner.corpus.document import Document
from keras_ner.corpus.reading import Corpus
from keras_ner.corpus.scenario import TOTAL, Scenario
from keras_ner.experiments.predictions import Predictions, with_predictions
from keras_ner.features import spotter
from keras_ner.features.pos import PosTagger

_SENTENCES_PER_DOCUMENT = 50  # how a sample of HAREM scales to one of Mac-Morpho
# MiniHAREM's documents that share over 90% of their 8-grams with First HAREM.
REPEATED = ("Doc66", "Doc85", "Doc125")


@dataclass(frozen=True)
class Harem:
    scenario: Scenario = TOTAL
    documents: int | None = None  # only the first ones of each corpus

    @property
    def config(self) -> dict[str, Any]:
        return {
            "train": {"corpus": FIRST_HAREM.name, "sha256": FIRST_HAREM.sha256},
            "test": {"corpus": MINI_HAREM.name, "sha256": MINI_HAREM.sha256},
            "scenario": self.scenario.name,
            "documents": self.documents,
        }

    @property
    def share(self) -> float:
        """About how much of the corpora this is."""
        return self.documents / 129 if self.documents else 1.0

    def training(self) -> list[Document]:
        return self.scenario.restrict(_read(FIRST_HAREM)[: self.documents])

    def test(self) -> list[Document]:
        return self.scenario.restrict(_read(MINI_HAREM)[: self.documents])

    def unseen_test(self) -> list[Document]:
        return [document for document in self.test() if document.id not in REPEATED]

    @property
    def souza_file(self) -> CorpusFile:
        return SOUZA_MINI_HAREM[self.scenario.name]

    def souza_test(self) -> list[Document]:
        """With Silva's names for the classes: the first three letters of HAREM's."""
        return [
            replace(document, entities=tuple(replace(span, label=span.label[:3]) for span in document.entities))
            for document in _read(self.souza_file)[: self.documents]
        ]

    def predicted(self, predictions: Predictions) -> list[Document]:
        return with_predictions(self.test(), predictions)

    def pos_tagger(self) -> PosTagger:
        return PosTagger(self.documents and self.documents * _SENTENCES_PER_DOCUMENT)

    def spotter(self) -> spotter.EntitySpotter:
        """One CRF serves both scenarios: it learns from all ten classes of all First HAREM (section 5.2.4)."""
        return spotter.EntitySpotter(replace(self, scenario=TOTAL).training(), self.pos_tagger())


@cache
def _read(file: CorpusFile) -> list[Document]:
    return list(Corpus(file.fetch()))
