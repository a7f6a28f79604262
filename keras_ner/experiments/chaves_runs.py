"""The runs of Chaves's study: a division of the corpus, and a model trained on one."""

from dataclasses import dataclass, replace
from typing import Any

from keras_ner.corpus.split import Parts
from keras_ner.corpus.statistics import label_counts
from keras_ner.errors import KerasNerError
from keras_ner.evaluation.scores import Counts
from keras_ner.experiments.corpus_run import CorpusRun
from keras_ner.experiments.cost import OPERATIONS_PER_SECOND, operations_per_piece
from keras_ner.experiments.division import Division
from keras_ner.experiments.predictions import Predictions
from keras_ner.experiments.run import Analysis, Needs, Outcome
from keras_ner.settings import CNNConfig, FineTuneConfig

# For estimates, on two cores: words trained a second, and an encoder's pieces a word, padding included.
_CNN_RATE, _BILSTM_RATE, _PIECES = 8_000, 20_000, 2


@dataclass(frozen=True)
class DivisionRun(Analysis):
    """In place of predictions it keeps each part's documents, by their place in the corpus."""

    model = "split"
    division: Division

    @property
    def config(self) -> dict[str, Any]:
        return {"model": self.model, **self.division.config}

    @property
    def description(self) -> str:
        return f"the {self.division.method} split"

    def needs(self) -> Needs:
        return Needs(self.division.words / 100_000, self.division.files)

    def execute(self) -> Outcome:
        places = {document.id: place for place, document in enumerate(self.division.labelled)}
        parts = self.division.parts._asdict()
        return Outcome({name: [places[document.id] for document in part] for name, part in parts.items()})

    def findings(self, predictions: Predictions) -> dict[str, Any]:
        documents = self.division.labelled
        return {
            "duplicates": len(self.division.given) - len(documents),
            "documents": {name: len(predictions[name]) for name in Parts._fields},
            "mentions": {name: label_counts(documents[at] for at in predictions[name]) for name in Parts._fields},
        }


@dataclass(frozen=True)
class ChavesRun(CorpusRun):
    split: Division

    @property
    def description(self) -> str:
        return f"{self.title}, {self.split.method} split, seed {self.seed}"

    def execute(self) -> Outcome:
        for name, part in (("training", self.split.training), ("test", self.split.test)):
            if not any(document.entities for document in part):
                raise KerasNerError(f"The {self.split.method} split leaves no entities in its {name} part.")
        return super().execute()

    def score(self, predictions: Predictions) -> dict[str, Counts]:
        """Of every label of the corpus, since her balanced accuracy also counts those that the test set lacks."""
        return dict.fromkeys(sorted(label_counts(self.split.labelled)), Counts(0, 0, 0)) | super().score(predictions)

    def needs(self) -> Needs:
        settings, trained = self.settings, 0.7 * self.split.words * self.settings.epochs
        if isinstance(settings, FineTuneConfig):
            seconds = trained * _PIECES * 3 * operations_per_piece(settings.encoder) / OPERATIONS_PER_SECOND
        else:
            seconds = trained / (_CNN_RATE if isinstance(settings, CNNConfig) else _BILSTM_RATE)
        return replace(super().needs(), seconds=5 + seconds, corpora=self.split.files)
