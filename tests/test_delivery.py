import shutil

import pytest

import anas
from anas.clock import Stopwatch
from anas.jobs import Result
from anas.network.work import perform
from anas.runs.folder import RunFolder
from anas.runs.journal import Journal
from anas.search.standings import Standings
from anas.workflows.dataset import Dataset, DataSettings
from anas.workflows.delivery import Delivery
from anas.workflows.goals import Goals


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
            if job.network.blueprint == best.blueprint
            else perform(job, run.corpus, print)
            for job in jobs
        ]

    with pytest.raises(anas.AnasError, match="no converter"):
        Delivery(run, dataset, encoded, Goals(), perform_all).deliver([best], most_members=1)
    assert run.summary.exists()
    summary = Delivery(run, dataset, encoded, Goals(), perform_all).deliver([best, second], most_members=2)
    assert (summary["best"], summary["members"]) == (second.blueprint.to_dict(), 1)
