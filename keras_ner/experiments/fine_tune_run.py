"""One round of fine-tuning on HAREM."""

from dataclasses import dataclass, replace
from typing import Any

from keras_ner.corpus.document import Document
from keras_ner.evaluation.scores import Counts, count_entities
from keras_ner.experiments.cost import TEST_PIECES, TRAIN_PIECES, operations_per_piece
from keras_ner.experiments.harem_run import HaremRun
from keras_ner.experiments.predictions import Predictions, with_predictions
from keras_ner.experiments.run import Needs
from keras_ner.settings import FineTuneConfig

WITHOUT_REPEATS, SOUZAS_GOLD = "without repeated documents", "on Souza's gold"


class FineTuneRun(HaremRun[FineTuneConfig]):
    model = "bert"

    @property
    def description(self) -> str:
        name = "+".join(["fine-tuning", *self.settings.features, *(["CRF"] if self.settings.crf else [])])
        return f"{name} {self.settings.encoder}, {self.harem.scenario.name} scenario, seed {self.seed}"

    def _operations(self) -> float:
        settings = self.settings
        forward = operations_per_piece(settings.encoder, settings.window)
        overlap = settings.window / settings.stride
        trained = TRAIN_PIECES * (1 - settings.validation_share) * (1 if settings.moving_borders else overlap)
        # The backward pass costs twice the forward one.
        return self.harem.share * forward * (3 * settings.epochs * trained + TEST_PIECES * overlap)


@dataclass(frozen=True)
class CrossCheckedRun(FineTuneRun):
    """Also scored without the test documents that repeat training text, and on Souza's text and gold standard."""

    @property
    def config(self) -> dict[str, Any]:
        souza = self.harem.souza_file
        return {**super().config, "second_test": {"corpus": souza.name, "sha256": souza.sha256}}

    def needs(self) -> Needs:
        needs = super().needs()
        return replace(needs, corpora=(*needs.corpora, self.harem.souza_file))

    def further_scores(self, predictions: Predictions) -> dict[str, dict[str, Counts]]:
        golds = {WITHOUT_REPEATS: self.harem.unseen_test(), SOUZAS_GOLD: self.harem.souza_test()}
        return {name: count_entities(gold, with_predictions(gold, predictions)) for name, gold in golds.items()}

    def _tested(self) -> list[Document]:
        return [*self.harem.test(), *self.harem.souza_test()]  # no id is in both
