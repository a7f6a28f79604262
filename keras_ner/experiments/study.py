"""What a script asks for its runs: it names the thesis's configs, and gets a profile's runs as cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, ClassVar

from keras_ner.evaluation.scores import Counts, Scores, micro
from keras_ner.experiments.harem import TOTAL, Scenario
from keras_ner.experiments.profiles import Profile
from keras_ner.experiments.runs import Run
from keras_ner.experiments.store import RunRecord, RunStore
from keras_ner.phrases import counted

METRICS = ("Precision", "Recall", "F1")


def percent(scores: Scores, metric: str) -> float:
    """The one of the `scores` that `metric` names, such as "F1"."""
    return 100 * scores[METRICS.index(metric)]


def columns_for(metrics: Iterable[str]) -> dict[str, str]:
    """Columns that bear the names of the `metrics` that they show."""
    return {metric: metric for metric in metrics}


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One config over its seeds: the runs behind one line of a table."""

    model: str
    row: str
    scenario: Scenario = TOTAL
    columns: dict[str, str] = field(default_factory=lambda: columns_for(METRICS))  # the metric that each shows
    runs: tuple[Run, ...] = ()  # those that the profile calls for; none if the cell is beyond it
    records: tuple[RunRecord, ...] = ()  # of the runs that have been made
    family: str = ""  # the kind of model, since the protocols of two kinds are stated apart
    protocol: tuple[str, ...] = ()  # the encoder, epochs and seeds, in words
    departures: tuple[str, ...] = ()  # what makes the protocol another than the published one
    substitutes: tuple[str, ...] = ()  # what stands in for parts that nobody can get
    is_result: bool = True  # not a smoke check
    scoring: str | None = None  # one of the records' further scores, in place of their main ones
    borrowed: bool = False  # another table makes its runs, so they are no sign that this one has been started
    is_selection: bool = False  # `--only` chose it, and may have dropped other cells

    @property
    def name(self) -> str:
        """Its row, with its column where that is not just a metric. A claim names it so."""
        named_columns = [column for column, metric in self.columns.items() if column != metric]
        return ", ".join([self.row, *named_columns])

    @property
    def complete(self) -> bool:
        return 0 < len(self.runs) == len(self.records)

    @property
    def run_count(self) -> str:
        if len(self.records) < len(self.runs):
            return f"{len(self.records)} of {len(self.runs)}"
        return str(len(self.records))

    @property
    def tested_labels(self) -> list[str]:
        """Those that the first run's test set has."""
        if not self.records:
            return []
        return [label for label, counts in self.records[0].scores.items() if counts.gold]

    def values(self, metric: str = "F1") -> list[float]:
        """Each run's micro score in one `metric`, in percent."""
        values = []
        for record in self.records:
            counts = record.further_scores[self.scoring] if self.scoring else record.scores
            values.append(percent(micro(counts), metric))
        return values

    def label_values(self, label: str, metric: str = "F1") -> list[float]:
        """Each run's score for one `label` in one `metric`, in percent."""
        return [percent(record.scores.get(label, Counts(0, 0, 0)).scores, metric) for record in self.records]

    def counts_by_document(self) -> list[list[Counts]] | None:
        """Each run's counts in each test document. None if a record lacks them."""
        runs = []
        for record in self.records:
            counts = record.further_document_counts.get(self.scoring) if self.scoring else record.document_counts
            if counts is None:
                return None
            runs.append(counts.unpack())
        return runs

    def first_run(self) -> "Cell":
        """The cell with the record of its first run alone."""
        return replace(self, records=self.records[:1])

    def typical_run(self) -> "Cell":
        """The cell with only the record whose F1 is nearest the mean (Silva, section 6.2.2). Of two, the first."""
        values = self.values()
        if not values:
            return self
        distances = [round(abs(value - fmean(values)), 9) for value in values]
        return replace(self, records=(self.records[distances.index(min(distances))],))


def findings(cells: Sequence[Cell]) -> dict[str, Any]:
    """Those of the first analysis in the `cells`. Empty if none has been made."""
    for cell in cells:
        if cell.records:
            return cell.records[0].findings
    return {}


class Study:
    """Plans a script's runs and reads their records. It trains nothing.

    Args:
        profile: the budget that the thesis's configs are adapted to.
        store: where the runs are.
        only: the patterns of `--only`.
    """

    options: ClassVar[tuple[str, ...]] = ()  # those of a script that only this study has

    def __init__(self, profile: Profile, store: RunStore, only: Sequence[str] = ()) -> None:
        self.profile = profile
        self.offered: list[Cell] = []  # all that the script has asked for
        self.cells: list[Cell] = []  # those that `only` selects
        self.started: set[str] = set()  # the names of the stored runs that were made for this table
        self._store = store
        self._only = only
        self._planned: dict[str, Run] = {}
        self._stored: dict[str, RunRecord] = {}

    @property
    def planned(self) -> list[Run]:
        """All the runs that the cells need."""
        return list(self._planned.values())

    @property
    def missing(self) -> list[Run]:
        return [run for name, run in self._planned.items() if name not in self._stored]

    @property
    def label(self) -> str:
        """The profile's name, marked where the user's options change a result."""
        changed_settings = self.profile.overrides.keys() - {"corpus", "word"}
        has_settings = any(cell.protocol or cell.departures for cell in self.cells)
        if changed_settings and has_settings and self.profile.is_result:
            return f"{self.profile.name}-modified"
        return self.profile.name

    def preamble(self) -> list[str]:
        """What is said above the tables: the profile, its protocol, and each departure and substitute."""
        if not self.profile.is_result:
            lines = [f"Profile {self.label}: NO RESULT, only a check on a few documents that the code runs."]
        elif self.missing:
            lines = [f"Profile {self.label} (incomplete: {len(self._stored)} of {counted(len(self._planned), 'run')})."]
        else:
            lines = [f"Profile {self.label}."]

        by_family = {}
        for family in dict.fromkeys(cell.family for cell in self.cells):
            conditions = _conditions([cell for cell in self.cells if cell.family == family])
            if conditions:
                by_family[family] = conditions
        for family, conditions in by_family.items():
            if len(by_family) > 1:
                lines.append(f"The {family}. {' '.join(conditions)}")
            else:
                lines += conditions
        return lines

    def _chosen(self, cells: Iterable[Cell]) -> list[Cell]:
        """The cells and columns that `--only` selects, with their stored records."""
        chosen = []
        for cell in cells:
            self.offered.append(cell)
            columns = self._selected_columns(cell)
            if not columns:
                continue
            selected = replace(
                cell,
                columns=columns,
                records=self._records_of(cell),
                is_result=cell.is_result and self.profile.is_result,
                is_selection=bool(self._only),
            )
            chosen.append(selected)
        self.cells += chosen
        return chosen

    def _records_of(self, cell: Cell) -> tuple[RunRecord, ...]:
        records = []
        for run in cell.runs:
            if run.source:
                self._plan(run.source)
            name = self._plan(run)
            if name in self._stored:
                records.append(self._stored[name])
                if not cell.borrowed:
                    self.started.add(name)
        return tuple(records)

    def _plan(self, run: Run) -> str:
        """Note that the run is needed, and read its record. Returns its name."""
        name = run.name
        self._planned[name] = run
        record = self._store.load(run)
        if record:
            self._stored[name] = record
        return name

    def _selected_columns(self, cell: Cell) -> dict[str, str]:
        """A pattern selects what holds all of its words."""
        selected = {}
        for column, metric in cell.columns.items():
            words = _words(f"{cell.row} {column}")
            if not self._only or any(_words(pattern) <= words for pattern in self._only):
                selected[column] = metric
        return selected


def _words(text: str) -> set[str]:
    return set(text.casefold().replace(",", " ").split())


def _conditions(cells: Sequence[Cell]) -> list[str]:
    """What the cells share with the thesis, where they depart from it, and their substitutes."""
    departures: list[str] = []
    substitutes: list[str] = []
    policies: set[str] = set()
    for cell in cells:
        departures += cell.departures
        substitutes += cell.substitutes
        policies.update(record.precision or "" for record in cell.records)

    protocols = [cell.protocol for cell in cells if cell.protocol]
    shared = []
    for setting in protocols[0] if protocols else ():
        is_in_all = all(setting in protocol for protocol in protocols)
        is_a_departure = any(departure.startswith(setting) for departure in departures)
        if is_in_all and not is_a_departure:
            shared.append(setting)

    lines = []
    for heading, texts in {"As in the thesis": shared, "Departures": departures, "Substitutes": substitutes}.items():
        if texts:
            lines.append(f"{heading}: {'; '.join(dict.fromkeys(texts))}.")
    dtypes = sorted(policy.removeprefix("mixed_") for policy in policies if policy.startswith("mixed_"))
    if dtypes:
        lines.append(f"Trained in mixed precision ({', '.join(dtypes)}); predicted in float32.")
    return lines
