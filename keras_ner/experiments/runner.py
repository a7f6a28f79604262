"""Making runs: in this process, in several processes on this machine, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from multiprocessing.connection import Connection

from filelock import FileLock, Timeout

from keras_ner.errors import KerasNerError
from keras_ner.evaluation.scores import micro
from keras_ner.experiments.runs import Run
from keras_ner.experiments.store import Packed, RunRecord, RunStore, pack
from keras_ner.phrases import duration, printable
from keras_ner.progress import bar, console
from keras_ner.provenance import commit, nvidia_gpus

type Answer = Packed | str  # from another process: a run's files, or why it failed
type Answers = Generator[tuple[Run, Answer]]  # each run as it ends


def make_in_turn(runs: Sequence[Run], store: RunStore) -> None:
    """Make the `runs` one after the other and put them in the `store`, until one fails."""
    _prepare(runs, store)
    with bar("Runs", len(runs)) as progress:
        for number, run in enumerate(runs, start=1):
            console.print(f"Run {number} of {len(runs)}: {printable(run.description)}")
            _make_here(run, store)
            progress.advance()


def sweep(runs: Sequence[Run], store: RunStore, *, jobs: int = 1, scheduler: str | None = None) -> list[str]:
    """Make many runs, where one that fails stops no other. Returns a line for each that failed.

    Args:
        runs: those to make.
        store: where they go.
        jobs: how many to make at once on this machine.
        scheduler: the address of a Dask cluster, to make them there.
    """
    sent: list[Run] = []
    local: list[Run] = []
    # Seed 0 of every cell comes first, then seed 1, so that a table stopped halfway is balanced.
    for run in sorted(runs, key=lambda run: run.seed):
        if (scheduler or jobs > 1) and not run.quick:
            sent.append(run)
        else:
            local.append(run)
    # An analysis of another run reads it from the store, so it comes last.
    local.sort(key=lambda run: (run.source is not None, not run.quick))
    _prepare(local if scheduler else runs, store)  # a cluster's workers fetch what they need themselves

    failures = []
    with bar("Runs", len(runs)) as progress, closing(_answers(sent, local, jobs, scheduler)) as answers:
        for number, (run, answer) in enumerate(answers, start=1):
            console.print(f"Run {number} of {len(runs)}: {printable(run.description)}")
            try:
                _finish(run, answer, store)
            except Exception as error:
                console.print(f"  failed: {_cause(error)}")
                failures.append(f"{run.description} ({run.name}): {_cause(error)}")
            progress.advance()
    return failures


def _answers(
    sent: Sequence[Run], local: Sequence[Run], jobs: int, scheduler: str | None
) -> Generator[tuple[Run, Answer | None]]:
    """The runs that are sent, as they end. Then the local ones, which have no answer yet."""
    if sent and scheduler:
        yield from _on_cluster(sent, scheduler)
    elif sent:
        yield from _on_this_machine(sent, jobs)
    for run in local:
        yield run, None


def _finish(run: Run, answer: Answer | None, store: RunStore) -> None:
    if answer is None:
        _make_here(run, store)
    elif isinstance(answer, str):
        raise KerasNerError(answer)
    else:
        _announce(store.load(run) or store.write(run, answer))
        run.clean_up()


def _prepare(runs: Sequence[Run], store: RunStore) -> None:
    commit()  # as it is now, not after hours of training
    for run in runs:
        run.prepare()
    store.folder.mkdir(parents=True, exist_ok=True)


def _make_here(run: Run, store: RunStore) -> None:
    with _lock(run):
        if not store.load(run):
            _announce(store.write(run, _make(run)))
            run.clean_up()


def _make(run: Run) -> Packed:
    started = time.perf_counter()
    outcome = run.execute()
    # The epochs' own times also cover those before an interruption, and leave out cached work.
    epoch_seconds = sum(epoch["seconds"] for epoch in outcome.history)
    return pack(run, outcome, epoch_seconds or time.perf_counter() - started)


def _lock(run: Run) -> AbstractContextManager[object]:
    """A second command that needs the same run waits for the first."""
    run.checkpoint.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(run.checkpoint.folder / "running")
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        console.print("  waiting for another command that is making this run")
        return lock.acquire()


def _announce(record: RunRecord) -> None:
    if record.scores:
        console.print(f"  micro F1 {100 * micro(record.scores).f1:.2f} in {duration(record.seconds)}")


def _cause(error: BaseException) -> str:
    if isinstance(error, KerasNerError):
        return str(error)
    return f"{type(error).__name__}: {error}"


def make_for_another_process(run: Run, name: str, has_own_disk: bool) -> Answer:
    """What a worker does.

    Args:
        run: the one to make.
        name: its name where the command runs, which shows whether the worker would make the same one.
        has_own_disk: if not, the checkpoint stays until the command has stored the run.
    """
    try:
        if run.name != name:
            return "the worker has another version of keras_ner, or of a file named in the options."
        run.prepare()
        with _lock(run):
            packed = _make(run)
            if has_own_disk:
                run.clean_up()
        return packed
    except Exception as error:
        return _cause(error)


@contextmanager
def _in_a_new_process(
    run: Run, name: str, environment: Mapping[str, str], *, has_own_disk: bool
) -> Iterator[Future[Answer]]:
    """The process ends with this block, or with its parent if that is killed.

    Keras and spaCy draw from Python's global random generator, so two runs cannot share a process. Alone, a run also
    frees its memory when it ends, and takes no other with it if it crashes.
    """
    from loky import ProcessPoolExecutor

    lifeline, parents_end = multiprocessing.Pipe(duplex=False)
    environment = {**environment, "PYTHONSAFEPATH": "1"}  # a user's random.py must not hide Python's
    executor = ProcessPoolExecutor(1, initializer=_start_worker, initargs=(lifeline,), env=environment)
    with executor, lifeline, parents_end:
        yield executor.submit(make_for_another_process, run, name, has_own_disk)


def _start_worker(lifeline: Connection) -> None:
    def end_when_it_closes() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()  # nothing is ever sent
        os._exit(0)

    threading.Thread(target=end_when_it_closes, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    console.quiet = True  # the lines of several runs would mingle


def _answer_of(future: Future[Answer]) -> Answer:
    try:
        return future.result()
    except BrokenExecutor:
        return "its process ended without an answer, perhaps for lack of memory."
    except Exception as error:  # such as a run that has killed several of a cluster's workers
        return _cause(error)


def _on_this_machine(runs: Sequence[Run], jobs: int) -> Answers:
    waiting = list(runs)
    idle_shares = shares_of_the_machine(jobs)
    running: dict[Future[Answer], tuple[Run, dict[str, str], ExitStack]] = {}
    with ExitStack() as all_processes:
        while waiting or running:
            while waiting and idle_shares:
                run = waiting.pop(0)
                share = idle_shares.pop(0)
                process = all_processes.enter_context(ExitStack())
                future = process.enter_context(_in_a_new_process(run, run.name, share, has_own_disk=False))
                running[future] = (run, share, process)
            ended, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in ended:
                run, share, process = running.pop(future)
                process.close()
                idle_shares.append(share)
                yield run, _answer_of(future)


def shares_of_the_machine(jobs: int) -> list[dict[str, str]]:
    """The environment variables of each of so many `jobs`: an equal number of cores, and the GPUs in turn."""
    from loky import cpu_count

    threads = str(max(1, cpu_count() // jobs))
    gpus = nvidia_gpus()
    shares = []
    for job in range(jobs):
        share = {"TF_NUM_INTRAOP_THREADS": threads, "OMP_NUM_THREADS": threads}
        if gpus:
            share["CUDA_VISIBLE_DEVICES"] = gpus[job % len(gpus)]
        shares.append(share)
    return shares


def _on_cluster(runs: Sequence[Run], address: str) -> Answers:
    """The scheduler gives a dead worker's run to another."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        advice = 'In your clone of keras_ner, run: pip install -e ".[cluster]"'
        raise KerasNerError(f"--scheduler needs Dask. {advice}") from error
    try:
        client = Client(address)
    except (OSError, ValueError) as error:
        raise KerasNerError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        if not client.nthreads():
            console.print("The scheduler has no workers yet. Waiting for them.")
        running = {client.submit(_make_on_a_dask_worker, run, run.name, pure=False): run for run in runs}
        for future in as_completed(list(running)):
            answer = _answer_of(future)
            run = running.pop(future)
            future.release()  # or else it would be made again if its worker died
            yield run, answer


def _make_on_a_dask_worker(run: Run, name: str) -> Answer:
    # Python refuses a daemon its children, lest they be orphaned. Ours end with their parent.
    multiprocessing.current_process().daemon = False
    with _in_a_new_process(run, name, {}, has_own_disk=True) as future:
        return _answer_of(future)
