"""A real Dask scheduler and two worker processes, on loopback and in another folder than the client."""

import os
import signal
import threading
import time
from pathlib import Path

import pytest
from distributed import LocalCluster
from pictures import contents, save, scene


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        yield cluster


def test_the_same_bytes_despite_a_killed_worker_and_a_rerun_does_the_rest(cli, cluster):
    for seed in range(12):
        save(scene(160, 120, seed), f"in/{seed % 2}/{seed}.png")
    Path("in/broken.png").write_bytes(Path("in/0/0.png").read_bytes()[:2000])
    shared = Path("shared").absolute()

    def kill_one_midway():
        deadline = time.monotonic() + 120
        while not list(shared.rglob("*.png")) and time.monotonic() < deadline:
            time.sleep(0.005)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)

    (killer := threading.Thread(target=kill_one_midway)).start()
    done = cli("upscale", "in", "-o", "shared", "--scheduler", cluster.scheduler_address, "--json")
    killer.join()
    assert [Path(row["input"]).name for row in done.rows if "error" in row] == ["broken.png"], done.err
    cli("upscale", "in", "-o", "local")
    assert contents("shared") == contents("local")

    Path("shared/1/5.png").unlink()
    rows = cli("upscale", "in", "-o", "shared", "--scheduler", cluster.scheduler_address, "--json").rows
    assert [Path(row["input"]).name for row in rows if "seconds" in row] == ["5.png"]
