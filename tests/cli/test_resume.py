"""Whatever happens to a search, it ends as one that was left alone."""

import os
import random
import shutil
import signal
import sys

import psutil
import pytest

import anas
from harness.searching import Search
from tests.dask_cluster import DaskCluster

pytestmark = pytest.mark.slow


@pytest.fixture
def search(tmp_path, pairs_file):
    return Search(tmp_path, pairs_file)


def test_kills_at_random_moments(search, finished_search):
    moments = random.Random(0)
    assert sum(search.kill_at_random(moments) for _ in range(4)) >= 2
    search.finish("--resume")
    assert search.record() == finished_search.record()
    assert not list(search.run.rglob(".partial*"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_model_and_says_how_to_go_on(search, finished_search, stop):
    process = search.start()
    search.wait_for_results(process, 2)
    os.killpg(process.pid, stop)
    _, said = search.outcome(process, code=130)
    assert said.rstrip().endswith("--resume")
    assert 0 < anas.load(search.run).predict_proba([("a", "b")])[0, 1] < 1

    search.finish("--resume")
    assert search.record() == finished_search.record()


def test_a_killed_worker_and_a_second_search_do_no_harm(search, finished_search):
    process = search.start()
    search.wait_for_results(process, 2)
    process.suspend()
    assert "another search is running" in search.outcome(search.start("--resume"), code=2)[1]
    process.children()[0].kill()
    process.resume()
    search.outcome(process)
    assert search.record() == finished_search.record()


@pytest.mark.skipif(sys.platform != "linux", reason="limits the file size of a running process")
def test_a_full_disk(search, finished_search):
    process = search.start()
    search.wait_for_results(process, 2)
    room = (search.run / "journal.jsonl").stat().st_size + 50
    process.rlimit(psutil.RLIMIT_FSIZE, (room, room))
    _, said = search.outcome(process, code=2)
    assert "--resume" in said and "too large" in said

    search.finish("--resume")
    assert search.record() == finished_search.record()


def test_a_damaged_checkpoint_is_trained_again(search, finished_search):
    shutil.copytree(finished_search.run, search.run)
    (search.run / "summary.json").unlink()
    for checkpoint in (search.run / "checkpoints").iterdir():
        checkpoint.write_bytes(checkpoint.read_bytes()[:1000])
    assert "damaged" in search.finish("--resume")[1]
    assert search.record() == finished_search.record()


def test_a_longer_time_extends_a_finished_run(search):
    first, _ = search.finish("--time", "45s", "--candidates", 2000, "--strategy", "random")
    before = search.events("finish")
    limit = f"{first['seconds'] + 60:.0f}s"
    second, _ = search.finish("--time", limit, "--candidates", 2000, "--strategy", "random", "--resume")
    assert search.events("finish")[: len(before)] == before
    assert second["candidates"]["trained"] > first["candidates"]["trained"]


def test_a_cluster_that_loses_its_worker_gives_the_same_search(search, finished_search, tmp_path):
    with DaskCluster(tmp_path / "cluster") as cluster:
        worker = cluster.add_worker()
        process = search.start("--cluster", cluster.address)
        search.wait_for_results(process, 2)
        cluster.kill(worker)
        cluster.add_worker()
        search.outcome(process)
    assert search.record() == finished_search.record()
