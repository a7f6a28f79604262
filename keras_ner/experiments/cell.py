"""The runs behind one line of a table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from keras_ner.corpus.scenario import TOTAL, Scenario
from keras_ner.evaluation.scores import Scores, micro
from keras_ner.experiments.record import RunRecord
from keras_ner.experiments.run import Run

METRICS = ("Precision", "Recall", "F1")


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One configuration over its seeds."""

    model: str
    row: str
    scenario: Scenario = TOTAL
    # Each column's name, and the metric that it shows.
    columns: dict[str, str] = field(default_factory=lambda: columns_for(METRICS))
    runs: tuple[Run, ...] = ()  # those that the profile calls for; none if the cell is beyond it
    records: tuple[RunRecord, ...] = ()  # of the runs that have been made
    family: str = ""  # the kind of model, since the protocols of two kinds are stated apart
    protocol: tuple[str, ...] = ()  # the encoder, epochs and seeds, in words
    departures: tuple[str, ...] = ()  # what makes the protocol another than the published one
    substitutes: tuple[str, ...] = ()  # what stands in for parts that nobody can get
    is_result: bool = True
    scoring: str | None = None  # one of the records' further scores, in place of their main ones

    @property
    def name(self) -> str:
        return ", ".join([self.row, *(column for column, metric in self.columns.items() if column != metric)])

    @property
    def complete(self) -> bool:
        return 0 < len(self.runs) == len(self.records)

    def values(self, metric: str = "F1") -> list[float]:
        """Each run's micro score, in percent."""
        counts = (record.further_scores[self.scoring] if self.scoring else record.scores for record in self.records)
        return [percent(micro(by_class), metric) for by_class in counts]

    def typical(self) -> RunRecord | None:
        """The run whose F1 is nearest the mean (Silva, section 6.2.2). Of two as near, the first."""
        values = self.values()
        distances = [round(abs(value - fmean(values)), 9) for value in values]
        return self.records[distances.index(min(distances))] if values else None


def columns_for(metrics: Iterable[str]) -> dict[str, str]:
    """Columns that bear the names of what they show."""
    return {metric: metric for metric in metrics}


def findings(cells: Iterable[Cell]) -> dict[str, Any]:
    """Those of the cells' one analysis, once it has been made."""
    return next((record.findings for cell in cells for record in cell.records), {})


def percent(scores: Scores, metric: str) -> float:
    return 100 * scores[METRICS.index(metric)]
