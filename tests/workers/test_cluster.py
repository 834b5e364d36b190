import os
import random
import socket
import sys
from pathlib import Path

import psutil
import pytest

from anas.errors import AnasError
from anas.workers import open_workers
from anas.workers.remote import CHUNK_BYTES
from tests.dask_cluster import ROOT, DaskCluster
from tests.workers import chores
from tests.workers.chores import attempts, chore, gather, has_ended, run, seen, wait_until

pytestmark = pytest.mark.slow

OTHER_PYTHON = "import platform; platform.python_version = lambda: '3.99.0'"


@pytest.fixture
def cluster(tmp_path):
    with DaskCluster(tmp_path / "cluster") as cluster:
        yield cluster


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "vectors.npy").write_bytes(random.Random(0).randbytes(2 * CHUNK_BYTES + 1))
    (folder / "empty.json").touch()
    return folder


@pytest.fixture
def connect(cluster, data):
    pools = []

    def connect(count=None, device="cpu", **changes):
        routine = chores.routine(**changes)
        pools.append(open_workers(count=count, device=device, cluster=cluster.address, routine=routine))
        pools[-1].share(data)
        return pools[-1]

    yield connect
    for pool in pools:
        pool.close()


def host_of(pid, hosts):
    ancestors = {parent.pid for parent in psutil.Process(pid).parents()}
    return next(host for host in hosts if host.pid in ancestors)


def site_with(tmp_path, package, version):
    metadata = tmp_path / f"site/{package}-{version}.dist-info/METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text(f"Name: {package}\nVersion: {version}\n")
    return tmp_path / "site"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_early_and_late_workers_get_a_copy_of_the_data_once(cluster, connect, data, tmp_path):
    workers = connect()
    assert (workers.size, workers.idle) == (0, 0)
    trace, gate = tmp_path / "trace", tmp_path / "gate"
    for ticket in (1, 2):
        workers.submit(ticket, chore("work_until", gate=gate, trace=trace))
        cluster.add_worker(threads=ticket)
        attempts(trace, ticket)
    assert workers.description == f"2 workers on the Dask cluster at {cluster.address}"
    sent = chores.fingerprint(data)
    (data / "vectors.npy").write_bytes(b"changed since")
    gate.touch()
    first, second = (seen(result) for _, result in sorted(gather(workers, 2).items()))
    assert len({first["folder"], second["folder"], str(data)}) == 3
    assert [each["environment"]["OMP_NUM_THREADS"] for each in (first, second)] == ["1", "2"]
    assert "MALLOC_TRIM_THRESHOLD_" not in first["environment"]

    large = chore("nothing", padding=12_000_000)
    result = run(workers, large)
    assert result.checkpoint == large.trained.checkpoint
    assert first["data"] == second["data"] == seen(result)["data"] == sent


@pytest.mark.parametrize("fate", ["killed", "frozen", "retired"])
def test_the_job_of_a_lost_worker_runs_on_another(cluster, connect, tmp_path, fate):
    hosts = [cluster.add_worker(), cluster.add_worker()]
    workers = connect(**{"reply_seconds": 10} if fate == "frozen" else {})
    trace, gate = tmp_path / "trace", tmp_path / "gate"
    workers.submit(1, chore("work_until", gate=gate, trace=trace))
    [first] = attempts(trace)
    lost = host_of(first, hosts)
    if fate == "killed":
        cluster.kill(lost)
    elif fate == "frozen":
        psutil.Process(first).parent().suspend()
    else:
        with cluster.client() as client:
            pids = client.run(os.getpid)
            [address] = [address for address in pids if pids[address] == psutil.Process(first).ppid()]
            assert address in client.retire_workers([address])
    _, second = attempts(trace, 2)
    assert host_of(second, hosts) is not lost
    gate.touch()
    assert gather(workers, 1)[1].error is None
    if fate != "frozen":
        wait_until(lambda: workers.size == 1 and has_ended(first))


def test_a_worker_that_comes_back_at_the_same_address_gets_the_data_again(cluster, connect, data, tmp_path):
    cluster.add_worker("--worker-port", str(free_port()))
    workers = connect()
    trace, gate = tmp_path / "trace", tmp_path / "gate"
    workers.submit(1, chore("work_until", gate=gate, trace=trace))
    [first] = attempts(trace)
    psutil.Process(first).parent().kill()
    attempts(trace, 2)
    gate.touch()
    assert seen(gather(workers, 1)[1])["data"] == chores.fingerprint(data)
    assert has_ended(first)


def test_crashes_hangs_and_cancelling_need_no_nanny(cluster, connect, tmp_path):
    host = cluster.add_worker("--no-nanny")
    workers = connect(hang_seconds=2)
    for name, cause in [("die", "exited with code 7"), ("hang", "no sign of life")]:
        assert cause in run(workers, chore(name, trace=tmp_path / name)).error
        assert len(attempts(tmp_path / name)) == 2
    workers.submit(1, chore("work_for", seconds=600, trace=tmp_path / "cancelled"))
    [cancelled] = attempts(tmp_path / "cancelled")
    workers.cancel()
    last = seen(run(workers, chore("nothing")))
    assert has_ended(cancelled)

    workers.close()
    wait_until(lambda: has_ended(last["pid"]) and not Path(last["folder"]).exists())
    assert host.poll() is None


COORDINATOR = """
import sys, time
from pathlib import Path
from anas.workers import open_workers
from tests.workers import chores

address, data, trace = sys.argv[1:]
workers = open_workers(count=None, device="cpu", cluster=address, routine=chores.routine())
workers.share(Path(data))
workers.submit(1, chores.chore("work_for", seconds=600, trace=trace))
time.sleep(600)
"""


def test_a_killed_coordinator_leaves_nothing_on_the_cluster(cluster, data, tmp_path):
    cluster.add_worker()
    command = [sys.executable, "-c", COORDINATOR, cluster.address, data, tmp_path / "trace"]
    with psutil.Popen(command, cwd=ROOT) as coordinator:
        try:
            [busy] = attempts(tmp_path / "trace")
            [copy] = (tmp_path / "cluster").rglob("vectors.npy")
        finally:
            coordinator.kill()
    wait_until(lambda: has_ended(busy) and not copy.exists())


def test_a_count_caps_the_workers_used(cluster, connect):
    cluster.add_worker()
    cluster.add_worker()
    workers = connect(count=1)
    for ticket in range(4):
        workers.submit(ticket, chore("work_for", seconds=0.5))
    assert len({seen(result)["pid"] for result in gather(workers, 4).values()}) == workers.size == 1


def test_another_version_is_left_out_of_a_running_search_and_refused_by_a_new_one(
    cluster, connect, tmp_path, caplog
):
    cluster.add_worker()
    workers = connect()
    cluster.add_worker(first_on_path=site_with(tmp_path, "keras", "2.15.0"))
    wait_until(lambda: seen(run(workers, chore("nothing"))) and "has keras 2.15.0" in caplog.text)
    assert workers.size == 1
    with pytest.raises(
        AnasError, match=r"worker at tcp://127.* has keras 2\.15\.0, but this machine has keras 3"
    ):
        connect()


def test_another_version_of_anas_here_is_refused(connect, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(site_with(tmp_path, "anas", "0.0.0"))
    with pytest.raises(AnasError, match=r"scheduler at .* has anas .*, but this machine has anas 0\.0\.0"):
        connect()


def test_another_python_is_refused(cluster, connect, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(OTHER_PYTHON)
    cluster.add_worker(first_on_path=tmp_path)
    with pytest.raises(AnasError, match=r"has Python 3\.99\.0, but this machine has Python 3"):
        connect()


def test_workers_that_cannot_start_are_one_error(cluster, connect):
    cluster.add_worker()
    with pytest.raises(AnasError, match=r"could not start.*libtensorflow is missing"):
        run(connect(warm_up=chores.warm_up_badly), chore("nothing"))


def test_workers_without_the_gpu_asked_for_are_one_error(cluster, connect, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    cluster.add_worker()
    with pytest.raises(AnasError, match=r"worker at .*found no NVIDIA GPU"):
        run(connect(device="gpu"), chore("nothing"))


def test_a_lost_scheduler_stops_the_search_and_fails_no_job(cluster, connect, tmp_path):
    cluster.add_worker()
    cluster.add_worker()
    workers = connect()
    workers.submit(1, chore("work_for", seconds=600, trace=tmp_path / "trace"))
    attempts(tmp_path / "trace")
    cluster.kill(cluster.scheduler)
    with pytest.raises(AnasError, match=r"lost the Dask scheduler.*--resume"):
        gather(workers, 1)


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "pigeon://127.0.0.1:{port}", "127.0.0.1:port"])
def test_an_unreachable_scheduler_is_a_clear_error(address):
    with pytest.raises(AnasError, match="cannot reach a Dask scheduler"):
        open_workers(count=None, device="cpu", cluster=address.format(port=free_port()))
