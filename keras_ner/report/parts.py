"""What a script builds: a report of tables and at most one figure, with the theses' numbers beside ours.

These are only data. `terminal` and `output` render them.
"""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

MISSING_RUNS = "To make the missing runs:"
_LONGEST_UNWRAPPED = 60  # characters

type Published = dict[str, dict[str, float]]  # by row, then column


class Entry(NamedTuple):
    """One number, as a line of the CSV."""

    row: str
    column: str
    published: float | None
    measured: float | None
    sd: float | None
    runs: int

    @property
    def gap(self) -> float | None:
        """Ours minus the published one."""
        if self.measured is None or self.published is None:
            return None
        return self.measured - self.published


class Score(NamedTuple):
    """How one of our overall scores stands to the published one."""

    published: float
    gap: float | None  # None while runs are missing
    at_protocol: bool  # whether the runs have the published settings


class Finding(StrEnum):
    """What our runs say to a claim."""

    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"  # the opposite is significant
    INCONCLUSIVE = "inconclusive"
    NOT_TESTED = "not tested"


class Claim(NamedTuple):
    """What a thesis says, and what our runs say to it."""

    text: str
    finding: Finding
    evidence: str = ""
    reason: str = ""  # why it is not tested
    difference: float | None = None
    runs: int = 0
    substitutes: bool = False  # the evidence comes from another encoder, corpus or budget than the thesis's

    @property
    def verdict(self) -> str:
        """The finding, with what qualifies it."""
        if self.reason:
            return f"{self.finding}: {self.reason}"
        if self.substitutes and self.finding != Finding.INCONCLUSIVE:
            return f"{self.finding} with substitutes"
        return str(self.finding)


@dataclass(frozen=True)
class Table:
    """Its rows are text, as a reader sees them. Its entries are the same numbers, for programs."""

    title: str
    header: Sequence[str]
    rows: list[list[str]] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    notes: Sequence[str] = ()
    claims: Sequence[Claim] = ()  # those that it is evidence for
    scores: list[Score] = field(default_factory=list)  # the published ones that it sets ours against

    def add_row(self, texts: Iterable[str], entries: Iterable[Entry] = ()) -> None:
        """Add a row of `texts`, and the `entries` behind them."""
        self.rows.append(list(texts))
        self.entries.extend(entries)

    def with_notes(self, *notes: str) -> "Table":
        """The table with these `notes` below it too."""
        return replace(self, notes=[*self.notes, *notes])

    def judging(self, claim: Claim) -> "Table":
        """The table as the evidence for a `claim`, with the finding below it."""
        note = f"Claim: {claim.text}. Finding: {claim.verdict}."
        if claim.evidence:
            note += f" Evidence: {claim.evidence}."
        return replace(self.with_notes(note), claims=[*self.claims, claim])

    def escaped(self, escape: Callable[[str], str]) -> list[list[str]]:
        """The header and then the rows, with each text passed through `escape`."""
        return [list(map(escape, row)) for row in (self.header, *self.rows)]

    def is_long(self, column: int) -> bool:
        """Whether the `column` holds sentences, which may be wrapped."""
        return any(len(row[column]) > _LONGEST_UNWRAPPED for row in self.rows)

    @property
    def is_prose(self) -> bool:
        return any(map(self.is_long, range(1, len(self.header))))


@dataclass(frozen=True)
class Figure:
    """It is drawn only when it is saved."""

    title: str
    draw: Callable[[Any], None]  # on an empty matplotlib figure


class Report:
    """Of the `parts`, those that are None or empty, for want of runs or because of `--only`, are left out."""

    def __init__(self, *parts: Table | Figure | None) -> None:
        self.tables = [part for part in parts if isinstance(part, Table) and part.rows]
        self.figure = next((part for part in parts if isinstance(part, Figure)), None)


@dataclass(frozen=True)
class Section:
    """A report on one profile's runs."""

    profile: str
    preamble: Sequence[str]  # the protocol and each departure
    report: Report
    commands: Sequence[str] = ()  # each makes runs that are missing


def no_runs(title: str, *claims: Claim) -> Table:
    """What stands for the table `title`, and for its `claims`, until it has runs."""
    return Table(title, ["", ""], [["no runs", ""]], claims=claims)


def mean_entry(row: str, column: str, values: Sequence[float], published: float | None = None) -> Entry:
    """The mean and deviation of the runs' `values` at a `row` and `column`, beside the `published` number."""
    mean = fmean(values) if values else None
    deviation = stdev(values) if len(values) > 1 else None
    return Entry(row, column, published, mean, deviation, len(values))


def number(value: float | None, digits: int = 2) -> str:
    """The `value` with so many decimal `digits`. Empty if there is none."""
    return "" if value is None else f"{value:.{digits}f}"


def mean_text(entry: Entry | None, digits: int = 2) -> str:
    """The `entry`'s mean with so many decimal `digits`, and its deviation if it has one."""
    if entry is None:
        return ""
    if entry.sd is None:
        return number(entry.measured, digits)
    return f"{number(entry.measured, digits)} ± {number(entry.sd)}"


def paired(entries: Iterable[Entry | None], digits: int = 2) -> list[str]:
    """For each of the `entries`, its mean and then the published number, with so many decimal `digits`."""
    texts = []
    for entry in entries:
        texts.append(mean_text(entry, digits))
        texts.append(number(entry.published, digits) if entry else "")
    return texts


def gap_text(entry: Entry | None) -> str:
    """The `entry`'s gap to the published number, with its sign."""
    if entry is None or entry.gap is None:
        return ""
    return f"{entry.gap:+.2f}"


def published(source: str | None) -> Published:
    """The numbers of Silva's table or figure `source`, such as "Table 6.10"."""
    return _read("silva.toml")[source] if source else {}


def published_by_chaves(source: str) -> Published:
    """The numbers of Chaves's table `source`, such as "Table 7"."""
    rows = dict(_read("chaves.toml")[source])
    columns = rows.pop("columns")
    return {row: dict(zip(columns, values, strict=True)) for row, values in rows.items()}


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))
