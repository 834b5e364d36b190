"""`anas train`: one blueprint, or those of a model, trained in this process."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from anas.api.config import Config, load_config
from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.delivery import Delivery
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.features.encoder import SentenceEncoder
from anas.runs.blueprint import PAPER_EPOCHS
from anas.runs.folder import RunFolder
from anas.runs.jobs import Budget, Job, Result, Training
from anas.runs.journal import Journal
from anas.runs.trials import candidate_rows
from anas.search.ladder import batch_for
from anas.tools.clock import Stopwatch
from anas.tools.files import write_json
from anas.training.loading import backend_name, device_names
from anas.workers import use_device
from anas.workers.work import perform

log = logging.getLogger(__name__)


def train(
    data: DataSettings,
    *,
    config: str,
    epochs: int | None,
    batch_size: int | None,
    goals: Goals,
    out: Path | None,
    device: str,
    on_epoch: Callable[[dict[str, float]], None],
) -> dict[str, Any]:
    """Train each network for all its epochs, deliver the best of them, and return the summary."""
    clock = Stopwatch()
    run = RunFolder.choose(out)
    found = load_config(config)
    blueprints = [replace(each, batch_size=batch_size or each.batch_size) for each in found.blueprints]
    use_device(device, backend_name())
    dataset = Dataset.read(data, clock)
    encoded = dataset.encode(clock, wide=found.wide, encoder=_encoder(found, dataset, clock))
    if found.model and found.wide:
        encoded = dataset.with_folds_if_small(encoded)
    place = device_names()[-1].partition(":")[0].upper()
    training_pairs = len(encoded.corpus.train)

    def perform_all(jobs: Sequence[Job]) -> list[Result]:
        return [perform(job, run.corpus, beat=lambda: None, on_epoch=on_epoch) for job in jobs]

    with run.locked():
        settings = {
            "command": "train",
            "epochs": epochs,
            "blueprints": [each.to_dict() for each in blueprints],
        }
        run.write_settings(settings | dataset.describe(encoded) | dataset.provenance())
        encoded.corpus.save(run.corpus)
        journal = Journal(run.journal)
        journal.open_round(math.inf, clock())
        for number, blueprint in enumerate(blueprints):
            own_epochs = epochs or blueprint.epochs or PAPER_EPOCHS
            which = f"network {number + 1} of {len(blueprints)} " * (len(blueprints) > 1)
            log.info(
                f"Training {which}in {run.path}, on the {place}: "
                f"{own_epochs} epochs of {training_pairs:,} pairs."
            )
            budget = Budget(pairs=own_epochs * training_pairs)
            if found.model and not batch_size:
                # As in the search that found it, or little data would leave too few steps.
                budget = replace(budget, batch_size=min(blueprint.batch_size, batch_for(budget.pairs)))
            trial = journal.start(
                0, Training(blueprint=blueprint, budget=budget, seed=data.seed + number), clock()
            )
            [result] = perform_all([trial.job])
            if not result.error:
                run.checkpoints.save(trial, result)
            journal.settle(trial, result, clock())
            run.write_trials(candidate_rows(journal.trials, training_pairs))
            if result.error:
                raise AnasError(
                    f"training failed with {result.error}. A lower learning rate or batch size may help."
                )

        trials = sorted(journal.trials, key=lambda trial: -trial.score)
        delivery = Delivery(run, dataset, encoded, goals, perform_all)
        if backend_name() == "jax":
            from anas.families.networks.keras_scorer import KerasScorer

            delivery.scorer = KerasScorer
        outcome = delivery.deliver(trials, most_members=len(trials)) | delivery.figures()
        history = trials[0].result.history if trials[0].result else []
        summary = {"run": str(run.path), "seconds": round(clock(), 1), "history": history, **outcome}
        summary["needs_export"] = backend_name() == "jax"
        write_json(run.summary, summary)
        journal.end(clock())
    return summary


def _encoder(config: Config, dataset: Dataset, clock: Stopwatch) -> SentenceEncoder | None:
    """By default a model's own, or lack of one; and none for networks that would not read it."""
    if dataset.settings.encoder == "auto" and config.model:
        return SentenceEncoder.load(config.model)
    if any(each.reads_overlap or each.sentence_vectors for each in config.blueprints):
        return dataset.open_encoder(clock)
    if dataset.settings.encoder not in ("auto", "none"):
        raise AnasError('this blueprint has no use for --encoder. Set "overlap" or "sentence_vectors" in it.')
    return None
