"""Many runs at once. The CNN's smoke runs stand for all, since they start fastest."""

import os
import shutil
import threading
import time
from dataclasses import dataclass, replace

import pytest
from distributed import Client, LocalCluster

from keras_ner.experiments.chaves_runs import ChavesRun
from keras_ner.experiments.division import Division
from keras_ner.experiments.execution import make_elsewhere
from keras_ner.experiments.store import RunStore
from keras_ner.experiments.sweep import sweep
from keras_ner.experiments.workers import shares_of_the_machine
from keras_ner.settings import CNNConfig

SETTINGS = CNNConfig(pretrained=False, epochs=6, batch_size=2)
RUNS = [ChavesRun("CNN", SETTINGS, Division(corpus="sample", documents=30), seed) for seed in range(3)]
DOOMED = replace(RUNS[0], split=Division(corpus="sample", documents=1))  # its test part is empty


def outcomes(store, runs=RUNS):
    return [(store.predictions(run), [epoch["loss"] for epoch in store.load(run).history]) for run in runs]


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    store = RunStore(tmp_path_factory.mktemp("serial"))
    return store, sweep([DOOMED, *RUNS], store)


def test_a_failed_run_is_reported_and_stops_no_other(serial):
    store, (failure,) = serial
    assert "leaves no entities in its test part" in failure
    assert all(any(predictions.values()) for predictions, _ in outcomes(store))


@dataclass(frozen=True)
class Fatal:
    """Its process ends on receiving it."""

    name, description, quick, source = "fatal", "fatal", False, None

    def prepare(self):
        pass

    def __reduce__(self):
        return os._exit, (1,)


def test_jobs_give_what_one_process_gives_though_a_run_fails_or_kills_its_own(serial, store):
    failures = sweep([Fatal(), DOOMED, *RUNS[:2]], store, jobs=2)
    assert sorted("ended with status 1" in failure for failure in failures) == [False, True]
    assert outcomes(store, RUNS[:2]) == outcomes(serial[0], RUNS[:2])


def test_a_cluster_with_no_shared_disk_gives_the_same_though_a_worker_is_killed(serial, store, tmp_path):
    def own_cache(dask_worker):
        os.environ["KERAS_NER_CACHE"] = str(tmp_path / f"worker-{os.getpid()}")

    def kill_one_in_mid_run():
        while not (found := list(tmp_path.glob("worker-*/checkpoints/*/????????.npz"))):
            time.sleep(0.01)
        os.kill(pid := int(found[0].parents[2].name.removeprefix("worker-")), 9)
        killed.append(pid)

    killed, quiet = [], {"dashboard_address": None, "silence_logs": 50, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster:
        with Client(cluster) as client:
            client.run(own_cache)
        threading.Thread(target=kill_one_in_mid_run, daemon=True).start()
        failures = sweep(RUNS, store, scheduler=cluster.scheduler_address)
    assert (len(killed), failures) == (1, [])
    assert outcomes(store) == outcomes(serial[0])


def test_a_worker_that_would_make_another_run_refuses():
    assert "another version" in make_elsewhere(RUNS[0], RUNS[1].name, own_disk=True)


def test_run_folders_merge_by_copying(serial, store):
    assert sweep([other := replace(RUNS[0], seed=9, settings=replace(SETTINGS, epochs=1))], store) == []
    shutil.copytree(serial[0].folder, store.folder, dirs_exist_ok=True)
    assert store.rescore([other, *RUNS]) == 4


def test_jobs_take_the_visible_gpus_in_turn(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    assert [share["CUDA_VISIBLE_DEVICES"] for share in shares_of_the_machine(3)] == ["2", "5", "2"]
