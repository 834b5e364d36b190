"""The end of a run: from its leading trials to a model folder and its figures."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from anas.ensemble import choose_ensemble
from anas.errors import AnasError
from anas.evaluation import metrics
from anas.features.corpus import Corpus
from anas.features.featurizer import Featurizer
from anas.files import write_json
from anas.jobs import Export, Job, Result
from anas.model.matcher import load
from anas.model.writing import write_model
from anas.runs.folder import RunFolder
from anas.runs.trials import Trial
from anas.workflows.dataset import TRAINING_SAMPLE, Dataset

log = logging.getLogger(__name__)

THRESHOLD = 0.5
"""On calibrated probabilities, this cut gives the best accuracy."""

PerformAll = Callable[[Sequence[Job]], list[Result]]


def seconds_for_each_member(dataset: Dataset) -> float:
    """What to set aside for exporting one network and scoring the run's figures with it."""
    pairs = TRAINING_SAMPLE + len(dataset.split.validation) + len(dataset.split.test)
    return 3 + pairs / 9000


def deliver(
    run: RunFolder,
    leaders: Sequence[Trial],
    featurizer: Featurizer,
    corpus: Corpus,
    perform_all: PerformAll,
    most_members: int,
) -> list[Trial]:
    """Write the model and its first blueprint; return the members. `leaders` share a rung, best first."""
    trained = [_trained(run, trial, perform_all) for trial in (leaders if most_members > 1 else leaders[:1])]
    logits = np.array([result.logits for result in trained])
    ensemble = choose_ensemble(logits, corpus.validation[: logits.shape[1], 2], most_members)

    members = [leaders[place] for place in ensemble.weights]
    jobs = [
        Export(blueprint=leaders[place].blueprint, checkpoint=trained[place].checkpoint or b"")
        for place in ensemble.weights
    ]
    networks = [
        (job.blueprint, weight, _succeeded(result, "export").files)
        for job, weight, result in zip(jobs, ensemble.weights.values(), perform_all(jobs), strict=True)
    ]
    run.summary.unlink(missing_ok=True)
    write_model(run.model, featurizer, networks, ensemble.intercept, THRESHOLD)
    write_json(run.best, members[0].blueprint.to_dict())
    return members


def figures(run: RunFolder, dataset: Dataset) -> dict[str, Any]:
    """Measured on the model as it was saved. This is the only use of the test pairs."""
    matcher = load(run.model)
    return {
        name: metrics(
            np.asarray(pairs.labels),
            matcher.predict_proba(zip(pairs.left, pairs.right, strict=True))[:, 1],
            matcher.threshold,
        )
        for name, pairs in dataset.scored_parts().items()
    }


def _trained(run: RunFolder, trial: Trial, perform_all: PerformAll) -> Result:
    if saved := run.checkpoints.load(trial):
        return saved
    log.warning(f"The weights of trial {trial.number} are missing or damaged. It trains again from its seed.")
    result = _succeeded(perform_all([trial.job])[0], "training")
    run.checkpoints.save(trial, result)
    return result


def _succeeded(result: Result, what: str) -> Result:
    if result.error:
        raise AnasError(f"the {what} of a finalist failed: {result.error}")
    return result
