"""Where runs are made at once: on this machine's GPUs or cores, or on a Dask cluster."""

import os
import shutil
import subprocess
from collections.abc import Generator, Sequence
from multiprocessing.pool import ThreadPool
from queue import SimpleQueue

from keras_ner.errors import KerasNerError
from keras_ner.experiments.apart import make_apart
from keras_ner.experiments.execution import cause
from keras_ner.experiments.run import Run
from keras_ner.experiments.store import Packed
from keras_ner.progress import console

Answers = Generator[tuple[Run, Packed | str], None, None]  # each run as it ends: its files, or why it failed


def on_this_machine(runs: Sequence[Run], jobs: int) -> Answers:
    if not runs:
        return
    idle: SimpleQueue[dict[str, str]] = SimpleQueue()
    for share in shares_of_the_machine(jobs):
        idle.put(share)

    def make(run: Run) -> tuple[Run, Packed | str]:
        share = idle.get()
        try:
            return run, make_apart(run, run.name, False, share)
        finally:
            idle.put(share)

    with ThreadPool(jobs) as pool:  # unlike an executor's, its threads do not hold up Ctrl-C
        yield from pool.imap_unordered(make, runs)


def shares_of_the_machine(jobs: int) -> list[dict[str, str]]:
    """Each job's environment variables: an equal number of cores, and the GPUs in turn."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = dict.fromkeys(("TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS"), str(max(1, cores // jobs)))
    gpus = [{"CUDA_VISIBLE_DEVICES": gpu, "TF_FORCE_GPU_ALLOW_GROWTH": "true"} for gpu in _gpus()] or [{}]
    return [threads | gpus[job % len(gpus)] for job in range(jobs)]


def on_cluster(runs: Sequence[Run], address: str) -> Answers:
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
        futures = {client.submit(make_apart, run, run.name, True, {}, pure=False): run for run in runs}
        for future in as_completed(list(futures)):
            try:
                answer = future.result()
            except Exception as error:  # such as a run that has killed several workers
                answer = cause(error)
            run = futures.pop(future)
            future.release()  # or else it would be made again if its worker died
            yield run, answer


def _gpus() -> list[str]:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in visible.split(",") if gpu]
    if not shutil.which("nvidia-smi"):
        return []
    listed = subprocess.run(["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True)
    return [] if listed.returncode else listed.stdout.split()
