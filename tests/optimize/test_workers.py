"""One seed gives one result, wherever and however a run is scored. These use the real engine."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

import voxelgait as vg
from voxelgait.errors import VoxelgaitError
from voxelgait.optimize import workers
from voxelgait.optimize.workers import ClusterError, Workers

GAIT = {"population": 32, "generations": 4, "seed": 3}
BODY = {"preset": "walking", "population": 6, "generations": 3, "seed": 3, "cycles": 2, "leaders": 1}
PATIENCE = 600


def results(folder):
    return [(folder / name).read_bytes() for name in ("history.csv", "best.json", "checkpoint.json")]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found


@pytest.fixture
def alone(grub, tmp_path):
    run = vg.evolve(grub, tmp_path / "alone", workers=1, **GAIT)
    assert run.best_fitness > run.baselines["random_median"] > 0
    return results(run.folder)


@pytest.fixture
def cluster():
    from distributed import LocalCluster

    loopback = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", **loopback
    ) as made:
        yield made


def test_two_workers_give_the_result_of_one(grub, alone, tmp_path):
    assert results(vg.evolve(grub, tmp_path / "two", workers=2, **GAIT).folder) == alone
    assert (
        results(vg.evolve(grub, tmp_path / "other", **GAIT | {"seed": 4, "generations": 1}).folder) != alone
    )


def test_a_cluster_gives_the_same_even_if_a_worker_is_killed_at_work(grub, alone, cluster, tmp_path):
    address = cluster.scheduler_address
    assert results(vg.evolve(grub, tmp_path / "cluster", scheduler=address, **GAIT).folder) == alone
    assert len(cluster.scheduler.workers) == 2

    on_cluster = vg.evolve(out=tmp_path / "bodies", scheduler=address, **BODY)
    assert results(on_cluster.folder) == results(vg.evolve(out=tmp_path / "here", workers=1, **BODY).folder)

    here, there = (vg.score([[[3, 4, 3]]], "throw", scheduler=own)[0] for own in (None, address))
    assert there.reward == here.reward is not None

    killed = []

    def kill_a_busy_worker():
        busy = wait_for(
            lambda: [state for state in list(cluster.scheduler.workers.values()) if state.processing]
        )
        os.kill(busy[0].pid, signal.SIGKILL)
        killed.append(busy[0].address)

    killer = threading.Thread(target=kill_a_busy_worker, daemon=True)
    killer.start()
    assert results(vg.evolve(grub, tmp_path / "wounded", scheduler=address, **GAIT).folder) == alone
    assert killed and killed[0] not in cluster.scheduler.workers


def test_a_run_resumed_after_kill_9_gives_the_same(grub, alone, cli, tmp_path):
    vg.save(grub, tmp_path / "grub.json")
    out, options = tmp_path / "killed", [f"--{name}={value}" for name, value in GAIT.items()]
    with subprocess.Popen(
        [sys.executable, "-m", "voxelgait", "evolve", tmp_path / "grub.json", "--out", out, *options]
    ) as process:
        try:
            wait_for(lambda: (out / "best.json").exists() or process.poll() is not None)
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL and not vg.open_run(out).finished
    assert cli("evolve", "--out", out, "--resume").code == 0
    assert results(out) == alone


def test_a_scheduler_that_does_not_answer_is_reported_before_a_folder_is_made(grub, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        (tmp_path / "scheduler.json").write_text(f'{{"address": "{address}"}}')
        for scheduler in (address, str(tmp_path / "scheduler.json")):
            with pytest.raises(ClusterError, match=f"No Dask scheduler answers at '{address}'"):
                vg.evolve(grub, tmp_path / "run", scheduler=scheduler)
    assert not (tmp_path / "run").exists()


def test_a_silly_number_of_workers_is_refused():
    with pytest.raises(VoxelgaitError, match="not 0"):
        Workers(0)
