"""`anas train`: one blueprint, or those of a model, trained in this process."""

import json
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from anas.blueprint import Blueprint
from anas.clock import Stopwatch
from anas.errors import AnasError
from anas.features.encoder import SentenceEncoder
from anas.files import write_json
from anas.jobs import Budget, Job, Result, Training
from anas.model.manifest import Manifest
from anas.model.matcher import opening
from anas.network.work import perform
from anas.runs.folder import RunFolder
from anas.runs.journal import Journal
from anas.runs.trials import candidate_rows
from anas.workers import use_device
from anas.workflows.dataset import Dataset, DataSettings
from anas.workflows.delivery import Delivery
from anas.workflows.goals import Goals

log = logging.getLogger(__name__)

USUAL_EPOCHS = 50


@dataclass(frozen=True)
class Config:
    blueprints: list[Blueprint]
    model: Path | None = None
    """The model folder that they come from."""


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
    use_device(device)
    dataset = Dataset.read(data, clock)
    wide = any(each.shared_encoder or each.reads_overlap or each.reads_in_context for each in blueprints)
    encoded = dataset.encode(clock, wide=wide, encoder=_encoder(found, dataset, clock))
    training_pairs = len(encoded.corpus.train)

    def perform_all(jobs: Sequence[Job]) -> list[Result]:
        return [perform(job, run.corpus, beat=lambda: None, on_epoch=on_epoch) for job in jobs]

    with run.locked():
        settings = {
            "command": "train",
            "epochs": epochs,
            "blueprints": [each.to_dict() for each in blueprints],
        }
        run.write_settings(settings | dataset.describe(encoded) | {"given": dataset.given()})
        encoded.corpus.save(run.corpus)
        journal = Journal(run.journal)
        journal.open_round(math.inf, clock())
        for number, blueprint in enumerate(blueprints):
            own_epochs = epochs or blueprint.epochs or USUAL_EPOCHS
            which = f"network {number + 1} of {len(blueprints)} " * (len(blueprints) > 1)
            log.info(f"Training {which}in {run.path}: {own_epochs} epochs of {training_pairs:,} pairs.")
            budget = Budget(pairs=own_epochs * training_pairs)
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
        outcome = delivery.deliver(trials, most_members=len(trials)) | delivery.figures()
        history = trials[0].result.history if trials[0].result else []
        summary = {"run": str(run.path), "seconds": round(clock(), 1), "history": history, **outcome}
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


def load_config(config: str) -> Config:
    """`paper`, a JSON file of blueprint fields, or a model, whose members are all taken."""
    path = Path(config)
    if config == "paper" and not path.is_file():
        return Config([Blueprint()])
    if path.is_dir():
        with opening(path) as folder:
            return Config(
                [Blueprint.from_dict(each.blueprint) for each in Manifest.load(folder).members], folder
            )
    if not path.exists():
        raise AnasError(f"{config}: no such file. --config takes paper, a JSON file or a model.")
    try:
        values = json.loads(path.read_bytes())
        if not isinstance(values, dict):
            raise AnasError('it must hold one JSON object, like {"blocks": 4, "units": 200}.')
        return Config([Blueprint.from_dict(values)])
    except ValueError as error:
        raise AnasError(f"{config} is not valid JSON: {error}.") from None
    except AnasError as error:
        raise AnasError(f"{config}: {error}") from None
