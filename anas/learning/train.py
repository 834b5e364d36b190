"""`anas train`: one candidate, or those of a model, trained in this process."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from anas.data.hub import NoSuchModelError
from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.delivery import Delivery
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.families.base import Family
from anas.families.config import Config, load_config
from anas.families.networks.families import WordNetwork
from anas.families.networks.words import PAPER_EPOCHS
from anas.features.encoder import SentenceEncoder
from anas.learning.plugins import families_with
from anas.model.quantisation import in_int8
from anas.runs.folder import RunFolder
from anas.runs.jobs import Budget, Job, Result, Training
from anas.runs.journal import Journal
from anas.runs.trials import candidate_rows
from anas.tools.clock import Stopwatch
from anas.tools.files import write_json
from anas.training.loading import backend_name, device_names
from anas.training.recipe import batch_for
from anas.workers import use_device
from anas.workers.work import perform

log = logging.getLogger(__name__)

_ADVICE = {
    "FloatingPointError": "A lower learning rate may help.",
    **dict.fromkeys(["MemoryError", "ResourceExhaustedError"], "A lower --batch-size may help."),
}


def train(
    data: DataSettings,
    *,
    config: str,
    plugins: Sequence[Path],
    epochs: int | None,
    batch_size: int | None,
    goals: Goals,
    out: Path | None,
    device: str,
    on_epoch: Callable[[dict[str, float]], None],
) -> dict[str, Any]:
    """Train each member for all its epochs, deliver the best of them, and return the summary."""
    clock = Stopwatch()
    run = RunFolder.choose(out)
    use_device(device, backend_name())
    families = families_with(plugins)
    found = load_config(config, families)
    members = [_with_batch_size(each, batch_size) for each in found.members]
    if found.model:
        log.info(
            f"Training starts afresh, with the settings of {config} but nothing that it learned. "
            "To go on from a run, use anas search --from RUN."
        )
    dataset = Dataset.read(data, clock)
    dataset.task.check(goals)
    needs_glove = any(each.name == WordNetwork.name for each in members)
    encoder = _encoder(found, dataset, clock)
    encoded = dataset.encode(clock, wide=found.wide, encoder=encoder, needs_glove=needs_glove)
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
            "blueprints": [each.candidate.to_dict() for each in members],
        }
        run.write_settings(settings | dataset.describe(encoded) | dataset.provenance())
        encoded.corpus.save(run.corpus)
        families.share(run.corpus)
        journal = Journal(run.journal)
        journal.open_round(math.inf, clock())
        for number, member in enumerate(members):
            own_epochs = epochs or member.recipe.epochs or PAPER_EPOCHS
            which = f"member {number + 1} of {len(members)} " if len(members) > 1 else ""
            log.info(
                f"Training {which}in {run.path}, on the {place}: "
                f"{own_epochs} epochs of {training_pairs:,} pairs."
            )
            budget = Budget(pairs=own_epochs * training_pairs)
            if found.model and not batch_size:
                # As in the search that found it, or little data would leave too few steps.
                budget = replace(budget, batch_size=min(member.recipe.batch_size, batch_for(budget.pairs)))
            if member.pretrained and len(encoded.corpus.folds):
                budget = replace(budget, held_out=2 * len(encoded.corpus.validation))
            trial = journal.start(
                0, Training(candidate=member.candidate, budget=budget, seed=data.seed + number), clock()
            )
            [result] = perform_all([trial.job])
            if not result.error:
                run.checkpoints.save(trial, result)
            journal.settle(trial, result, clock())
            run.write_trials(candidate_rows(journal.trials, training_pairs))
            if result.error:
                raise _failure(result.error, run)

        trials = sorted(journal.trials, key=lambda trial: -trial.score)
        delivery = Delivery(run, dataset, encoded, families, goals, perform_all)
        if backend_name() == "jax":
            import anas.families.keras_classes  # noqa: F401
            from anas.training.keras_scorer import KerasScorer

            delivery = replace(delivery, scorer=KerasScorer)
        outcome = delivery.deliver(trials, most_members=len(trials))
        history = trials[0].result.history if trials[0].result else []
        summary = {"run": str(run.path), "seconds": round(clock(), 1), "history": history, **outcome}
        summary["needs_export"] = backend_name() == "jax"
        write_json(run.summary, summary)
        journal.end(clock())
    return summary


def _failure(error: str, run: RunFolder) -> AnasError:
    kind, _, cause = error.partition(": ")
    if kind in (AnasError.__name__, NoSuchModelError.__name__):
        return AnasError(cause)
    advice = _ADVICE.get(kind, f"The traceback is in {run.journal}.")
    return AnasError(f"training failed with {error.rstrip('.: ')}. {advice}")


def _with_batch_size(member: Family, size: int | None) -> Family:
    return member.of(vars(member) | {"batch_size": size}) if size and "batch_size" in vars(member) else member


def _encoder(config: Config, dataset: Dataset, clock: Stopwatch) -> SentenceEncoder | None:
    """By default a model's own, or lack of one; and none for members that would not read it."""
    if dataset.settings.encoder == "auto" and config.model:
        return SentenceEncoder.load(config.model)
    if any(each.reads_encoder for each in config.members):
        encoder = dataset.open_encoder(clock)
        return in_int8(encoder) if encoder else None
    if dataset.settings.encoder not in ("auto", "none"):
        raise AnasError('this blueprint has no use for --encoder. Set "overlap" or "sentence_vectors" in it.')
    return None
