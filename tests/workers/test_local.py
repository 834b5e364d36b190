import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from anas.errors import AnasError
from anas.workers import hardware, open_workers
from anas.workers.local import LocalWorkers
from tests.workers import chores
from tests.workers.chores import attempts, chore, gather, has_ended, run, seen, wait_until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture
def start(tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    (data / "words.json").write_text("[]")
    pools = []

    def start(count=1, **changes):
        pools.append(LocalWorkers(count=count, device="cpu", routine=chores.routine(**changes)))
        pools[-1].share(data)
        return pools[-1]

    yield start
    for pool in pools:
        pool.close()


def test_jobs_run_side_by_side_and_keep_their_tickets(start, tmp_path):
    workers = start(2)
    assert (workers.size, workers.idle, workers.description) == (2, 2, "2 workers on the CPU")
    trace, gate = tmp_path / "trace", tmp_path / "gate"
    jobs = {
        ticket: chore("work_until", gate=gate, trace=trace, padding=ticket) for ticket in (5, 3_000_000, 8)
    }
    for ticket, job in jobs.items():
        workers.submit(ticket, job)
    assert len(set(attempts(trace, 2))) == 2
    assert (workers.idle, workers.collect(0.05)) == (0, [])

    gate.touch()
    results = gather(workers, 3)
    assert all(results[ticket].checkpoint == job.trained.checkpoint for ticket, job in jobs.items())
    assert seen(results[5])["data"] == chores.fingerprint(tmp_path / "data")
    assert workers.idle == 2


def test_a_finished_job_holds_its_place_until_it_is_collected(start, tmp_path):
    workers = start()
    workers.submit(1, chore("nothing"))
    workers.submit(2, chore("nothing", trace=tmp_path / "trace"))
    attempts(tmp_path / "trace")
    assert workers.idle == 0
    gather(workers, 2)
    assert workers.idle == 1


def test_cores_are_shared_out_and_gpus_hidden(start, monkeypatch):
    monkeypatch.setattr(hardware, "usable_cores", lambda: 7)
    environment = seen(run(start(2), chore("nothing")))["environment"]
    for library in ("OMP_NUM", "OPENBLAS_NUM", "NUMBA_NUM", "TF_NUM_INTRAOP"):
        assert environment[f"{library}_THREADS"] == "3"
    assert (environment["TF_NUM_INTEROP_THREADS"], environment["CUDA_VISIBLE_DEVICES"]) == ("2", "-1")


@pytest.mark.parametrize(
    ("threads", "fine_tunes", "expected"),
    [(1, False, "1 1"), (2, False, "2 2"), (2, True, "2 1"), (8, True, "2 8")],
)
def test_a_transformer_on_two_cores_runs_half_of_a_batch_on_each(threads, fine_tunes, expected):
    environment = hardware.worker_environment(threads=threads, gpu=None, fine_tunes=fine_tunes)
    assert "{TF_NUM_INTEROP_THREADS} {TF_NUM_INTRAOP_THREADS}".format(**environment) == expected


def test_each_worker_has_a_gpu_of_its_own(start, monkeypatch, tmp_path):
    monkeypatch.setattr("anas.workers.local.choose_gpus", lambda device: ["4", "6"])
    workers = start(2)
    assert workers.description == "2 workers on 2 GPUs"
    for ticket in (0, 1):
        workers.submit(ticket, chore("work_until", gate=tmp_path / "gate", trace=tmp_path / "trace"))
    attempts(tmp_path / "trace", 2)
    (tmp_path / "gate").touch()
    results = gather(workers, 2).values()
    assert {seen(result)["environment"]["CUDA_VISIBLE_DEVICES"] for result in results} == {"4", "6"}


def test_what_a_job_prints_reaches_neither_the_terminal_nor_the_replies(start, capfd):
    assert run(start(), chore("chatter")).error is None
    assert capfd.readouterr() == ("", "")


def test_an_exception_fails_the_job_and_spares_the_worker(start):
    workers = start()
    pid = seen(run(workers, chore("nothing")))["pid"]
    assert run(workers, chore("fail")).error == "ValueError: no such layer"
    assert seen(run(workers, chore("nothing")))["pid"] == pid


def test_a_killed_worker_has_its_job_run_again_and_disturbs_no_other(start, tmp_path):
    workers = start(2)
    traces = [tmp_path / "victim", tmp_path / "bystander"]
    for ticket, trace in enumerate(traces):
        workers.submit(ticket, chore("work_until", gate=tmp_path / "gate", trace=trace))
    [victim], [bystander] = map(attempts, traces)
    psutil.Process(victim).kill()
    _, successor = attempts(traces[0], 2)
    (tmp_path / "gate").touch()
    results = gather(workers, 2)
    assert [seen(results[ticket])["pid"] for ticket in (0, 1)] == [successor, bystander]


@pytest.mark.parametrize(("name", "cause"), [("die", "exited with code 7"), ("hang", "no sign of life")])
def test_a_job_that_costs_two_workers_fails_alone(start, tmp_path, name, cause):
    workers = start(hang_seconds=1.5)
    assert cause in run(workers, chore(name, trace=tmp_path / "trace")).error
    pids = attempts(tmp_path / "trace")
    assert len(set(pids)) == 2
    assert all(map(has_ended, pids))
    assert run(workers, chore("nothing")).error is None


@pytest.mark.slow
def test_a_long_job_that_beats_has_not_hung(start, tmp_path):
    assert (
        run(start(hang_seconds=1.5), chore("work_for", seconds=2.5, trace=tmp_path / "trace")).error is None
    )
    assert len(attempts(tmp_path / "trace")) == 1


@posix_only
@pytest.mark.slow
def test_a_frozen_worker_that_cannot_even_read_its_job_is_replaced(start):
    workers = start(hang_seconds=1.5)
    frozen = seen(run(workers, chore("nothing")))["pid"]
    psutil.Process(frozen).suspend()
    assert seen(run(workers, chore("nothing", padding=1_000_000)))["pid"] != frozen


def test_a_worker_is_recycled_only_once_it_has_grown_too_much(start):
    workers = start(growth_bytes=50_000_000)
    pids = [seen(run(workers, chore("grow", megabytes=size)))["pid"] for size in (80, 30, 30, 0)]
    assert pids[0] == pids[1] == pids[2] != pids[3]


@pytest.mark.parametrize("keeps_baseline", [False, True])
def test_a_new_process_may_be_measured_against_the_very_first_job(start, keeps_baseline):
    workers = start(growth_bytes=50_000_000, keeps_baseline=keeps_baseline)
    pids = [seen(run(workers, chore("grow", megabytes=size)))["pid"] for size in (0, 80, 80, 0)]
    assert pids[1] != pids[2]
    assert (pids[2] != pids[3]) == keeps_baseline


def test_cancel_replaces_only_the_busy_worker(start, tmp_path):
    def children():
        return {child.pid for child in psutil.Process().children()} - others

    others = {child.pid for child in psutil.Process().children()}
    workers = start(2)
    workers.submit(1, chore("hang", trace=tmp_path / "trace"))
    [busy] = attempts(tmp_path / "trace")
    spare = seen(run(workers, chore("nothing")))["pid"]
    workers.cancel()
    assert workers.idle == 2
    assert run(workers, chore("nothing")).error is None
    wait_until(lambda: has_ended(busy) and len(children()) == 2)
    assert spare in children()
    assert (workers.collect(0.2), attempts(tmp_path / "trace")) == ([], [busy])


def test_leaving_ends_a_busy_worker(start, tmp_path):
    with start() as workers:
        workers.submit(1, chore("hang", trace=tmp_path / "trace"))
        [busy] = attempts(tmp_path / "trace")
    assert has_ended(busy)


@posix_only
def test_workers_ignore_ctrl_c(start):
    workers = start()
    pid = seen(run(workers, chore("nothing")))["pid"]
    os.kill(pid, signal.SIGINT)
    assert seen(run(workers, chore("nothing")))["pid"] == pid


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"warm_up": chores.warm_up_badly}, "libtensorflow is missing"),
        ({"warm_up": chores.warm_up_for_ever, "reply_seconds": 0.2}, "no sign of life"),
    ],
)
def test_workers_that_cannot_start_are_one_error(start, caplog, changes, cause):
    with pytest.raises(AnasError, match=f"could not start.*{cause}"):
        run(start(2, **changes), chore("nothing"))
    assert not caplog.records


@pytest.mark.slow
def test_the_others_go_on_without_a_worker_that_cannot_start(start, monkeypatch, caplog):
    monkeypatch.setattr("anas.workers.local.choose_gpus", lambda device: ["0", "broken"])
    workers = start(2, warm_up=chores.warm_up_unless_broken)
    wait_until(lambda: workers.size == 1)
    assert run(workers, chore("nothing")).error is None
    assert "Going on without worker 2" in caplog.text


@pytest.mark.slow
def test_workers_that_survive_no_job_are_one_error(start):
    workers = start(2)
    for ticket in range(4):
        workers.submit(ticket, chore("die"))
    with pytest.raises(AnasError, match=r"every job.*exited with code 7"):
        gather(workers, 4)


COORDINATOR = """
import sys
from pathlib import Path
from anas.workers import open_workers
from tests.workers import chores

folder = Path(sys.argv[1])
routine = chores.routine(warm_up=getattr(chores, sys.argv[2]), hang_seconds=1.5)
with open_workers(count=1, device="cpu", cluster=None, routine=routine) as workers:
    workers.share(folder)
    chores.run(workers, chores.chore("work_until", gate=folder / "gate", trace=folder / "trace"))
"""


@contextmanager
def script_without_main_guard(folder, warm_up):
    (folder / "coordinator.py").write_text(COORDINATOR)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, folder / "coordinator.py", folder, warm_up]
    with psutil.Popen(command, env=environment, stderr=subprocess.PIPE) as coordinator:
        try:
            yield coordinator
        finally:
            if coordinator.poll() is None:
                coordinator.kill()


@pytest.mark.parametrize("warm_up", ["warm_up_at_once", "warm_up_for_ever"])
def test_a_worker_ends_quietly_with_its_killed_coordinator(tmp_path, warm_up):
    with script_without_main_guard(tmp_path, warm_up) as coordinator:
        wait_until(lambda: any(child.num_threads() > 1 for child in coordinator.children()))
        if warm_up == "warm_up_at_once":
            attempts(tmp_path / "trace")
        children = coordinator.children(recursive=True)
        coordinator.kill()
        wait_until(lambda: all(has_ended(child.pid) for child in children))
        assert coordinator.stderr.read() == b""


@pytest.mark.slow
def test_time_spent_asleep_is_no_hang(tmp_path):
    with script_without_main_guard(tmp_path, "warm_up_at_once") as coordinator:
        [pid] = attempts(tmp_path / "trace")
        worker = psutil.Process(pid)
        worker.suspend()
        time.sleep(0.2)
        coordinator.suspend()
        time.sleep(2)
        coordinator.resume()
        time.sleep(0.2)
        worker.resume()
        (tmp_path / "gate").touch()
        assert (coordinator.wait(), coordinator.stderr.read()) == (0, b"")
    assert attempts(tmp_path / "trace") == [pid]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"count": 0}, "--workers must be 1 or more"), ({"device": "tpu"}, "--device must be auto, cpu or gpu")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(AnasError, match=message):
        open_workers(**{"count": 1, "device": "cpu", "cluster": None} | options)


def test_a_cluster_without_dask_gives_the_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(AnasError, match=r'pip install ".\[cluster\]"'):
        open_workers(count=None, device="cpu", cluster="tcp://127.0.0.1:1")
