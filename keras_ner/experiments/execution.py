"""Making the runs that a store lacks, one after the other."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager

from filelock import FileLock, Timeout

from keras_ner.evaluation.scores import micro
from keras_ner.experiments.record import commit
from keras_ner.experiments.run import Run
from keras_ner.experiments.store import RunStore
from keras_ner.progress import bar, console, duration


def execute(runs: Sequence[Run], store: RunStore) -> None:
    commit()  # as it is now, not after hours of training
    for run in runs:
        run.prepare()
    store.folder.mkdir(parents=True, exist_ok=True)

    with bar("Runs", len(runs)) as shown:
        for number, run in enumerate(runs, start=1):
            console.print(f"Run {number} of {len(runs)}: {run.description}")
            run.checkpoint.folder.mkdir(parents=True, exist_ok=True)
            with _alone(FileLock(run.checkpoint.folder / "running")):
                if not store.load(run):
                    _make(run, store)
            shown.advance()


def _alone(lock: FileLock) -> AbstractContextManager[object]:
    """A second command that needs the same run waits for the first."""
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        console.print("  waiting for another command that is making this run")
        return lock.acquire()


def _make(run: Run, store: RunStore) -> None:
    started = time.perf_counter()
    outcome = run.execute()
    # The epochs' own times also cover those before an interruption, and leave out cached work.
    seconds = sum(epoch["seconds"] for epoch in outcome.history) or time.perf_counter() - started
    record = store.save(run, outcome, seconds)
    run.checkpoint.discard()
    if record.scores:
        console.print(f"  micro F1 {100 * micro(record.scores).f1:.2f} in {duration(seconds)}")
