"""The stored runs: `runs/<name>/run.json` in format 1, with `predictions.json.gz` beside it."""

import gzip
import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ValidationError, model_validator

from keras_ner.cache import sha256
from keras_ner.errors import KerasNerError
from keras_ner.evaluation.scores import Counts
from keras_ner.experiments.runs import Outcome, Predictions, Run
from keras_ner.output_file import output_folder
from keras_ner.provenance import commit, hardware, versions

FORMAT = 1
_RECORD = "run.json"
_PREDICTIONS = "predictions.json.gz"


class DocumentCounts(BaseModel):
    """Entities of all labels in each test document, in the test set's order. As text, each takes one line."""

    correct: str  # numbers with spaces between them
    predicted: str
    gold: str

    @classmethod
    def of(cls, documents: Sequence[Counts]) -> Self:
        """From the counts of each of the `documents`."""
        return cls(
            correct=" ".join(str(counts.correct) for counts in documents),
            predicted=" ".join(str(counts.predicted) for counts in documents),
            gold=" ".join(str(counts.gold) for counts in documents),
        )

    def unpack(self) -> list[Counts]:
        """The counts of each document."""
        columns = [self.correct.split(), self.predicted.split(), self.gold.split()]
        if len(set(map(len, columns))) > 1:
            raise ValueError("the counts by document differ in length")
        return [
            Counts(int(correct), int(predicted), int(gold)) for correct, predicted, gold in zip(*columns, strict=True)
        ]


class RunRecord(BaseModel):
    """The contents of `run.json`."""

    format: int
    config: dict[str, Any]  # the run's identity
    seed: int
    scores: dict[str, Counts]  # by label
    further_scores: dict[str, dict[str, Counts]] = {}  # by gold standard or number of epochs, then by label
    findings: dict[str, Any] = {}  # of an analysis
    document_counts: DocumentCounts | None = None  # for intervals that cover the test set
    further_document_counts: dict[str, DocumentCounts] = {}  # by gold standard
    history: list[dict[str, float]]  # by epoch
    seconds: float
    hardware: dict[str, Any]
    precision: str | None = None  # Keras's dtype policy in training
    versions: dict[str, str]
    commit: str | None
    predictions_sha256: str

    @model_validator(mode="after")
    def _counts_are_possible(self) -> Self:
        for scores in (self.scores, *self.further_scores.values()):
            for label, counts in scores.items():
                if not 0 <= counts.correct <= min(counts.predicted, counts.gold):
                    raise ValueError(f"the counts of {label} are impossible")
        if self.document_counts and _total(self.document_counts.unpack()) != _total(list(self.scores.values())):
            raise ValueError("the counts by document do not add up to the scores")
        return self


def _total(parts: Sequence[Counts]) -> Counts:
    return Counts(
        correct=sum(part.correct for part in parts),
        predicted=sum(part.predicted for part in parts),
        gold=sum(part.gold for part in parts),
    )


class Packed(NamedTuple):
    """A run's two files. They are made where it ran, and may be stored elsewhere."""

    record: RunRecord
    predictions: bytes


def pack(run: Run, outcome: Outcome, seconds: float) -> Packed:
    """The files of a `run` that gave this `outcome` in so many `seconds`."""
    compact_json = json.dumps(outcome.predictions, separators=(",", ":"))
    predictions = gzip.compress(compact_json.encode(), mtime=0)
    assessment = run.assess(outcome.predictions)
    further_counts = {name: DocumentCounts.of(counts) for name, counts in assessment.further_document_counts.items()}
    record = RunRecord(
        format=FORMAT,
        config=run.identity,
        seed=run.seed,
        scores=assessment.scores,
        further_scores=assessment.further_scores,
        findings=assessment.findings,
        document_counts=DocumentCounts.of(assessment.document_counts) if assessment.document_counts else None,
        further_document_counts=further_counts,
        history=outcome.history,
        seconds=round(seconds, 1),
        hardware=hardware(),
        precision=outcome.policy,
        versions=versions(),
        commit=commit(),
        predictions_sha256=hashlib.sha256(predictions).hexdigest(),
    )
    return Packed(record, predictions)


class RunStore:
    """The runs in the folder `results`."""

    def __init__(self, results: Path) -> None:
        self.folder = results / "runs"

    def load(self, run: Run) -> RunRecord | None:
        """The `run`'s record, or None if it has not been made. A damaged one is an error."""
        folder = self.folder / run.name
        if not folder.exists():
            return None
        try:
            stated = json.loads((folder / _RECORD).read_bytes())
            if isinstance(stated, dict) and isinstance(stated.get("format"), int) and stated["format"] > FORMAT:
                raise KerasNerError(f"{folder} has format {stated['format']}: it needs a newer keras_ner.")
            record = RunRecord.model_validate(stated)
            checksum = sha256(folder / _PREDICTIONS)
        except FileNotFoundError as error:
            raise self._damaged(run, f"{Path(error.filename).name} is missing") from error
        except ValidationError as error:
            fault = error.errors()[0]
            words = [f"{_RECORD}:", *map(str, fault["loc"]), fault["msg"]]
            raise self._damaged(run, " ".join(words)) from error
        except ValueError as error:
            raise self._damaged(run, f"{_RECORD} is not valid JSON") from error
        if checksum != record.predictions_sha256:
            raise self._damaged(run, f"{_PREDICTIONS} does not match its checksum")
        # A record made before a setting existed stands for that setting's baseline.
        baseline = run.baseline
        if record.seed != run.seed or baseline | record.config != baseline | run.identity:
            raise self._damaged(run, f"{_RECORD} describes another run")
        return record

    def load_all(self, runs: Iterable[Run]) -> tuple[RunRecord, ...]:
        """The records of those of the `runs` that have been made."""
        return tuple(filter(None, map(self.load, runs)))

    def predictions(self, run: Run) -> Predictions:
        """Those of a `run` that has been made."""
        compressed = (self.folder / run.name / _PREDICTIONS).read_bytes()
        return json.loads(gzip.decompress(compressed))

    def rescore(self, runs: Iterable[Run]) -> int:
        """Score the stored ones of the `runs` again, insist on their stored counts, and say how many they are."""
        checked = 0
        for run in {run.name: run for run in runs}.values():
            record = self.load(run)
            if record is None:
                continue
            again = run.assess(self.predictions(run))
            stored = (record.scores, record.further_scores, record.findings)
            if stored != (again.scores, again.further_scores, again.findings):
                raise self._damaged(run, "its predictions do not give its scores")
            if record.document_counts and record.document_counts.unpack() != again.document_counts:
                raise self._damaged(run, "its predictions do not give its counts by document")
            for name, counts in record.further_document_counts.items():
                if counts.unpack() != again.further_document_counts.get(name):
                    raise self._damaged(run, f"its predictions do not give its counts by document {name}")
            checked += 1
        return checked

    def write(self, run: Run, packed: Packed) -> RunRecord:
        """Store the `run`'s `packed` files, whole or not at all."""
        with output_folder(self.folder / run.name) as draft:
            (draft / _PREDICTIONS).write_bytes(packed.predictions)
            (draft / _RECORD).write_bytes(f"{packed.record.model_dump_json(indent=1)}\n".encode())
        return packed.record

    def _damaged(self, run: Run, cause: str) -> KerasNerError:
        return KerasNerError(
            f"The run in {self.folder / run.name} is damaged: {cause}. "
            "Restore that folder, or delete it and train again."
        )
