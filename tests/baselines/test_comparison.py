from anas.baselines.comparison import Comparison
from anas.dataset.dataset import Dataset, DataSettings
from anas.evaluation.goals import Goals
from anas.report.wording import comparison
from anas.runs.jobs import Result
from anas.tools.clock import Stopwatch


class BusyWorkers:
    """Their time ends after a training's first step."""

    def submit(self, ticket, job):
        self.ticket = ticket

    def collect(self, timeout):
        return {self.ticket: Result(score=0.5, steps=1, pairs_seen=300)}


def test_a_rival_that_had_no_time_to_train_is_said_to_have_had_none(demo_pairs):
    dataset = Dataset.read(DataSettings(data=demo_pairs.take(range(400)), embeddings="corpus"), Stopwatch())
    featurizer = dataset.encode(Stopwatch(), wide=True).featurizer
    rivals = Comparison(dataset, featurizer, Goals()).within(1, BusyWorkers(), epochs=50)
    assert [row["model"] for row in rivals["baselines"]] == ["forest", "gbdt", "svm"]
    table = comparison(rivals["baselines"][0] | rivals)
    assert ["The paper's network", "-", "-", "-", "none, for lack of time"] in table
