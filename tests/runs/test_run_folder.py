import json

import numpy as np
import pytest

from anas import AnasError
from anas.runs.candidate import Candidate
from anas.runs.folder import RunFolder
from anas.runs.jobs import Budget, Result, Training
from anas.runs.journal import Journal
from anas.runs.trials import candidate_rows

JOB = Training(candidate=Candidate("mine", {"units": 8}), budget=Budget(pairs=4096), seed=0)
RESULT = Result(
    score=0.7, steps=32, pairs_seen=4096, checkpoint=b"weights" * 99, logits=np.ones(3, np.float32)
)


@pytest.fixture
def run(tmp_path):
    return RunFolder(tmp_path)


@pytest.fixture
def journal(run):
    journal = Journal(run.journal)
    journal.open_round(60, elapsed=0)
    journal.settle(journal.start(0, JOB, elapsed=1), RESULT, elapsed=2)
    return journal


def test_a_journal_cut_at_any_byte_opens_and_goes_on(run, journal):
    whole = run.journal.read_bytes()
    for length in range(0, len(whole) + 1, 7):
        run.journal.write_bytes(whole[:length])
        Journal(run.journal).end(elapsed=9)
        lines = [json.loads(line) for line in run.journal.read_bytes().splitlines()]
        assert len(lines) == whole[:length].count(b"\n") + 1
        assert Journal(run.journal).ended


def test_a_journal_reads_back_what_was_written(run, journal):
    again = Journal(run.journal)
    assert (again.limit, again.elapsed, again.ended) == (60, 2, False)
    assert [(trial.job, trial.score) for trial in again.settled] == [(JOB, 0.7)]


def test_damage_inside_a_journal_is_named(run, journal):
    run.journal.write_bytes(run.journal.read_bytes().replace(b'"start"', b"start"))
    with pytest.raises(AnasError, match="line 2 is damaged"):
        Journal(run.journal)


@pytest.mark.parametrize(
    ("steps", "pairs", "training_pairs", "status"),
    [
        (30, 4000, 9000, "trained"),
        (29, 9000, 9000, "brief"),
        (99, 3999, 9000, "brief"),
        (30, 500, 500, "trained"),
    ],
)
def test_what_counts_as_trained(journal, steps, pairs, training_pairs, status):
    journal.trials[0].result = Result(score=0.5, steps=steps, pairs_seen=pairs)
    journal.start(1, JOB, elapsed=3)
    assert [row["status"] for row in candidate_rows(journal.trials, training_pairs)] == [status]


def test_a_damaged_checkpoint_is_never_used(run, journal):
    [trial] = journal.trials
    run.checkpoints.save(trial, RESULT)
    assert run.checkpoints.load(trial).checkpoint == RESULT.checkpoint
    [path] = (run.path / "checkpoints").iterdir()
    whole = path.read_bytes()
    for damaged in (b"", whole[:-40], whole.replace(b"weightsweights", b"weightsWeights", 1)):
        path.write_bytes(damaged)
        assert run.checkpoints.load(trial) is None


def test_a_folder_has_one_owner_at_a_time(run):
    with run.locked(), pytest.raises(AnasError, match="another search"), RunFolder(run.path).locked():
        pass


def test_nothing_is_overwritten(run):
    (run.path / "notes.txt").touch()
    with pytest.raises(AnasError, match="holds other files"):
        RunFolder.choose(run.path, resume=True)
    run.write_settings({})
    with pytest.raises(AnasError, match="already holds a run"):
        RunFolder.choose(run.path)


def test_a_newer_format_asks_for_an_upgrade(run):
    run.settings.write_text('{"format": 99}')
    with pytest.raises(AnasError, match="Upgrade"):
        run.read_settings()


def test_a_failures_traceback_is_kept_in_the_journal(run, journal):
    failure = Result(error="KeyError: 'x'", traceback='File "mine.py", line 3')
    journal.settle(journal.start(0, JOB, elapsed=3), failure, elapsed=4)
    assert Journal(run.journal).trials[-1].result.traceback == failure.traceback
