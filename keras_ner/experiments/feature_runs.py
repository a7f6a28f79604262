"""Runs that score the two models behind the features. Neither draws random numbers."""

from dataclasses import dataclass
from typing import Any

from keras_ner.corpus.catalogue import FIRST_HAREM, MACMORPHO, MINI_HAREM
from keras_ner.corpus.document import Document
from keras_ner.corpus.macmorpho import read_macmorpho
from keras_ner.corpus.tags import OUTSIDE, with_tags
from keras_ner.evaluation.scores import Counts, count_tokens
from keras_ner.experiments.harem import Harem
from keras_ner.experiments.predictions import Predictions, as_predictions
from keras_ner.experiments.run import Needs, Outcome, Run
from keras_ner.features.spotter import IDENTITY, binary_tags

POS_SUBSTITUTE = "POS tags come from our CRF trained on Mac-Morpho, not from nlpnet"


def pos_training(harem: Harem) -> dict[str, float]:
    return {"training the POS tagger": 180 * harem.share}


@dataclass(frozen=True)
class PosRun(Run):
    """The POS tagger on Mac-Morpho's test set."""

    model = "pos"
    description = "POS tagger"
    harem: Harem

    @property
    def config(self) -> dict[str, Any]:
        return {"model": self.model, "pos_tagger": self.harem.pos_tagger().identity}

    def needs(self) -> Needs:
        return Needs(10 * self.harem.share, (MACMORPHO,), shared_work=pos_training(self.harem))

    def execute(self) -> Outcome:
        tagger = self.harem.pos_tagger()
        return Outcome({sentence.id: " ".join(tagger.tag_sentence(sentence.words)) for sentence in self._test()})

    def score(self, predictions: Predictions) -> dict[str, Counts]:
        test = self._test()
        gold = [tag for sentence in test for tag in sentence.pos or ()]
        return count_tokens(gold, [tag for sentence in test for tag in predictions[sentence.id].split()])

    def _test(self) -> list[Document]:
        return read_macmorpho(MACMORPHO.fetch(), "test")[: self.harem.pos_tagger().sentences]


@dataclass(frozen=True)
class SpotterRun(Run):
    """The binary CRF on MiniHAREM, counted per token (Silva, Table B.2)."""

    model = "spotter"
    description = "entity spotter"
    harem: Harem

    @property
    def config(self) -> dict[str, Any]:
        pos_tagger = self.harem.pos_tagger().identity
        return {"model": self.model, **self.harem.config, **IDENTITY, "pos_tagger": pos_tagger}

    def needs(self) -> Needs:
        corpora = (FIRST_HAREM, MINI_HAREM, MACMORPHO)
        return Needs(10 * self.harem.share, corpora, shared_work=pos_training(self.harem))

    def execute(self) -> Outcome:
        spotter, pos_tagger = self.harem.spotter(), self.harem.pos_tagger()
        predicted = []
        for document in self.harem.test():
            tags = spotter.tag(document.words, pos_tagger.tag_document(document))
            predicted.append(with_tags(document, [tag if tag == OUTSIDE else f"I-{tag}" for tag in tags]))
        return Outcome(as_predictions(predicted))

    def score(self, predictions: Predictions) -> dict[str, Counts]:
        gold, predicted = (
            [tag for document in documents for tag in binary_tags(document)]
            for documents in (self.harem.test(), self.harem.predicted(predictions))
        )
        return count_tokens(gold, predicted)
