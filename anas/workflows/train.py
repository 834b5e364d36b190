"""`anas train`: one blueprint, trained in this process."""

import json
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from anas.blueprint import Blueprint
from anas.clock import Stopwatch
from anas.errors import AnasError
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
from anas.workflows.delivery import deliver, figures

log = logging.getLogger(__name__)


def train(
    data: DataSettings,
    *,
    config: str,
    epochs: int,
    batch_size: int | None,
    out: Path | None,
    device: str,
    on_epoch: Callable[[dict[str, float]], None],
) -> dict[str, Any]:
    """Train for all `epochs`, deliver the best of them, and return the summary."""
    clock = Stopwatch()
    run = RunFolder.choose(out)
    blueprint = load_blueprint(config)
    blueprint = replace(blueprint, batch_size=batch_size or blueprint.batch_size)
    use_device(device)
    dataset = Dataset.read(data, clock)
    featurizer, corpus = dataset.encode(clock)

    def perform_all(jobs: Sequence[Job]) -> list[Result]:
        return [perform(job, run.corpus, beat=lambda: None, on_epoch=on_epoch) for job in jobs]

    with run.locked():
        settings = {"command": "train", "epochs": epochs, "blueprint": blueprint.to_dict()}
        run.write_settings(settings | dataset.describe(featurizer) | {"given": dataset.given()})
        corpus.save(run.corpus)
        journal = Journal(run.journal)
        journal.open_round(math.inf, clock())
        job = Training(blueprint=blueprint, budget=Budget(pairs=epochs * len(corpus.train)), seed=data.seed)
        trial = journal.start(0, job, clock())
        log.info(f"Training in {run.path} on {len(corpus.train):,} pairs.")
        [result] = perform_all([job])
        if not result.error:
            run.checkpoints.save(trial, result)
        journal.settle(trial, result, clock())
        run.write_trials(candidate_rows(journal.trials, len(corpus.train)))
        if result.error:
            raise AnasError(
                f"training failed with {result.error}. A lower learning rate or batch size may help."
            )

        deliver(run, [trial], featurizer, corpus, perform_all, most_members=1)
        measured = figures(run, dataset)
        summary = {
            "run": str(run.path),
            "seconds": round(clock(), 1),
            "best": blueprint.to_dict(),
            "history": result.history,
            **measured,
        }
        write_json(run.summary, summary)
        journal.end(clock())
    return summary


def load_blueprint(config: str) -> Blueprint:
    """`paper`, a JSON file of blueprint fields, or a model, whose winning blueprint is taken."""
    path = Path(config)
    if config == "paper" and not path.is_file():
        return Blueprint()
    if path.is_dir():
        with opening(path) as folder:
            return Blueprint.from_dict(Manifest.load(folder).members[0].blueprint)
    if not path.exists():
        raise AnasError(f"{config}: no such file. --config takes paper, a JSON file or a model.")
    try:
        values = json.loads(path.read_bytes())
        if not isinstance(values, dict):
            raise AnasError('it must hold one JSON object, like {"blocks": 4, "units": 200}.')
        return Blueprint.from_dict(values)
    except ValueError as error:
        raise AnasError(f"{config} is not valid JSON: {error}.") from None
    except AnasError as error:
        raise AnasError(f"{config}: {error}") from None
