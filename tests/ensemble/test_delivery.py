import shutil

import pytest

import anas
from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.delivery import Delivery
from anas.evaluation.goals import Goals
from anas.families.registry import Families
from anas.runs.folder import RunFolder
from anas.runs.jobs import Result
from anas.runs.journal import Journal
from anas.search.standings import Standings
from anas.tools.clock import Stopwatch
from anas.workers.work import perform


def test_a_finalist_that_cannot_be_exported_leaves_the_model_to_the_others(
    finished_search, pairs_file, tmp_path
):
    run = RunFolder(shutil.copytree(finished_search.run, tmp_path / "run"))
    dataset = Dataset.read(DataSettings(data=str(pairs_file)), Stopwatch())
    encoded = dataset.encode(Stopwatch())
    encoded.corpus.save(run.corpus)
    best, second, *_ = Standings(Journal(run.journal)).leaders()

    def perform_all(jobs):
        return [
            Result(error="no converter")
            if job.trained.candidate == best.candidate
            else perform(job, run.corpus, print)
            for job in jobs
        ]

    with pytest.raises(anas.AnasError, match="no converter"):
        Delivery(run, dataset, encoded, Families(), Goals(), perform_all).deliver([best], most_members=1)
    assert run.summary.exists()
    summary = Delivery(run, dataset, encoded, Families(), Goals(), perform_all).deliver(
        [best, second], most_members=2
    )
    assert (summary["best"], summary["members"]) == (second.candidate.to_dict(), 1)
