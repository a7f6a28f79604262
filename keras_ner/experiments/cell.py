"""The runs behind one line of a table."""

from dataclasses import dataclass, field

from keras_ner.corpus.scenario import TOTAL, Scenario
from keras_ner.evaluation.scores import Scores, micro
from keras_ner.experiments.record import Record
from keras_ner.experiments.run import Run

METRICS = ("Precision", "Recall", "F1")


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One configuration over its seeds."""

    model: str
    row: str
    scenario: Scenario = TOTAL
    # Each column's name, and the metric that it shows.
    columns: dict[str, str] = field(default_factory=lambda: {metric: metric for metric in METRICS})
    runs: tuple[Run, ...] = ()  # those that the profile calls for; none if the cell is beyond it
    records: tuple[Record, ...] = ()  # of the runs that have been made
    protocol: tuple[str, ...] = ()  # the encoder, epochs and seeds, in words
    departures: tuple[str, ...] = ()  # what makes the protocol another than the published one
    substitutes: tuple[str, ...] = ()  # what stands in for parts that nobody can get
    is_result: bool = True

    @property
    def name(self) -> str:
        return ", ".join([self.row, *(column for column in self.columns if column not in METRICS)])

    @property
    def complete(self) -> bool:
        return 0 < len(self.runs) == len(self.records)

    def values(self, metric: str = "F1") -> list[float]:
        """Each run's micro score, in percent."""
        return [percent(micro(record.scores), metric) for record in self.records]


def percent(scores: Scores, metric: str) -> float:
    return 100 * scores[METRICS.index(metric)]
