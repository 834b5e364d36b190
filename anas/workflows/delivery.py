"""The end of a run: from its leading trials to a model folder and its figures."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logit

from anas.blueprint import Blueprint
from anas.ensemble import Ensemble, Finalists
from anas.errors import AnasError
from anas.evaluation import metrics
from anas.features.featurizer import Featurizer
from anas.features.feeder import Feeder
from anas.files import replacing, write_json
from anas.jobs import Budget, Distillation, Export, Job, Result, Trained, Training
from anas.model.manifest import Manifest, Member, Screen
from anas.model.matcher import Matcher, open_scorers
from anas.model.writing import write_model
from anas.runs.folder import RunFolder
from anas.runs.trials import Trial
from anas.search.cost import rough_seconds
from anas.threshold import check_precision
from anas.workflows.dataset import TRAINING_SAMPLE, Dataset
from anas.workflows.encoding import Encoded
from anas.workflows.frontier import Option, frontier_of, measure_latency, save_frontier
from anas.workflows.goals import Goals

log = logging.getLogger(__name__)

TIMED_PAIRS = 41
DISTILLING_EPOCHS = 2
DISTILLING_RATE = 0.3
"""Of the student's own learning rate, since it starts trained."""

PerformAll = Callable[[Sequence[Job]], list[Result]]


def seconds_for_each_member(dataset: Dataset) -> float:
    """What to set aside for exporting one network and scoring the run's figures with it."""
    pairs = min(TRAINING_SAMPLE, len(dataset.split.train)) + len(dataset.split.validation)
    return 3 + (pairs + len(dataset.split.test)) / 14_000


@dataclass
class Delivery:
    run: RunFolder
    dataset: Dataset
    encoded: Encoded
    goals: Goals
    perform_all: PerformAll

    def __post_init__(self) -> None:
        self._networks: list[Trained] = []
        self._logits: list[Any] = []

    def deliver(
        self, leaders: Sequence[Trial], most_members: int, distilling_seconds: float | None = 0
    ) -> dict[str, Any]:
        """Write the model, and return what the summary says of it. `leaders` share a rung, best first."""
        for trial in leaders if most_members > 1 else leaders[:1]:
            self._add(trial.blueprint, self._trained(trial))
        finalists = self._finalists()
        grown = finalists.grow(most_members)
        singles = range(len(self._networks)) if self.goals.max_latency else grown[-1].weights
        ensembles = [*(finalists.ensemble([place]) for place in singles if place), *grown]

        self.run.summary.unlink(missing_ok=True)
        with replacing(self.run.finalists) as folder:
            folder.mkdir()
            self._export(folder, singles)
            options = [self._option(folder, each) for each in ensembles]
            best = options[-1]
            chosen = self._fitting(options) if self.goals.max_latency else best
            if chosen is not best and distilling_seconds != 0 and not len(self.encoded.corpus.folds):
                fitting = self._fitting([each for each in options if len(each.manifest.members) == 1])
                student = next(iter(ensembles[options.index(fitting)].weights))
                options.append(self._distilled(folder, student, grown[-1], distilling_seconds))
                chosen = self._fitting(options)
            frontier = frontier_of(options, chosen)
            save_frontier(folder, frontier)
        self._warn_of_missed_goals(chosen)
        write_model(self.run.model, chosen.manifest, self.run.finalists, self.encoded.save)
        write_json(self.run.best, chosen.manifest.members[0].blueprint)
        return {
            "best": chosen.manifest.members[0].blueprint,
            "members": len(chosen.manifest.members),
            "threshold": chosen.manifest.threshold,
            "frontier": [each.figures() | {"delivered": each is chosen} for each in frontier],
        }

    def figures(self) -> dict[str, Any]:
        """Measured on the model as it was saved. This is the only use of the test pairs."""
        folder = self.run.model
        manifest = Manifest.load(folder)
        feeder = Feeder(Featurizer.load(folder), self.encoded.remembered)
        matcher = Matcher(manifest, feeder, open_scorers(folder, manifest))
        scored = {
            name: (
                np.asarray(pairs.labels),
                matcher.predict_proba(zip(pairs.left, pairs.right, strict=True))[:, 1],
            )
            for name, pairs in self.dataset.scored_parts().items()
        }
        figures: dict[str, Any] = {name: metrics(*part, matcher.threshold) for name, part in scored.items()}
        unseen, (labels, probabilities) = self.dataset.unseen, scored["test"]
        figures["unseen"] = (
            metrics(labels[unseen], probabilities[unseen], matcher.threshold) if unseen.any() else None
        )
        return figures

    def _add(self, blueprint: Blueprint, result: Result) -> None:
        self._networks.append(Trained(blueprint, result.checkpoint or b""))
        self._logits.append(result.logits)

    def _finalists(self) -> Finalists:
        logits = np.array(self._logits)
        return Finalists(logits, self.encoded.corpus.judged[: logits.shape[1], 2])

    def _trained(self, trial: Trial) -> Result:
        if saved := self.run.checkpoints.load(trial):
            return saved
        log.warning(
            f"The weights of trial {trial.number} are missing or damaged. It trains again from its seed."
        )
        result = _succeeded(self.perform_all([trial.job])[0], "training")
        self.run.checkpoints.save(trial, result)
        return result

    def _export(self, folder: Path, places: Collection[int]) -> None:
        results = self.perform_all([Export(self._networks[place]) for place in places])
        for place, result in zip(places, results, strict=True):
            for suffix, content in _succeeded(result, "export").files.items():
                (folder / f"{_name(place)}{suffix}").write_bytes(content)

    def _option(self, folder: Path, ensemble: Ensemble) -> Option:
        finalists = self._finalists()
        probabilities, labels = expit(ensemble.logits(finalists.logits)), finalists.labels
        threshold = self.goals.threshold(labels, probabilities)
        members = [
            Member(name=_name(place), weight=weight, blueprint=self._networks[place].blueprint.to_dict())
            for place, weight in ensemble.weights.items()
        ]
        screen = self._screen(finalists, ensemble, threshold)
        manifest = Manifest(members=members, intercept=ensemble.intercept, threshold=threshold, screen=screen)

        matcher = Matcher(manifest, self.encoded.feeder(), open_scorers(folder, manifest))
        timed = self.dataset.pairs.take(np.resize(self.dataset.split.validation, TIMED_PAIRS))
        return Option(
            manifest=manifest,
            decisions=probabilities >= threshold,
            accuracy=float(np.mean((probabilities >= threshold) == labels)),
            log_loss=ensemble.loss,
            latency=measure_latency(matcher, list(zip(timed.left, timed.right, strict=True))),
        )

    def _screen(self, finalists: Finalists, ensemble: Ensemble, threshold: float) -> Screen | None:
        # Prediction finds the work on single words done.
        costs = [rough_seconds(each.blueprint, 0, 1) for each in self._networks]
        if not (found := finalists.screener(ensemble, float(logit(threshold)), costs)):
            return None
        alone, margin = found
        [(place, weight)] = alone.weights.items()
        return Screen(name=_name(place), weight=weight, intercept=alone.intercept, margin=margin)

    def _fitting(self, options: Sequence[Option]) -> Option:
        """The best within --max-latency, or else the fastest."""
        within = [each for each in options if each.latency <= (self.goals.max_latency or 0)]
        return (
            min(within, key=lambda each: each.log_loss) if within else min(options, key=lambda e: e.latency)
        )

    def _distilled(self, folder: Path, student: int, teachers: Ensemble, seconds: float | None) -> Option:
        log.info("The best ensemble is too slow for --max-latency. Distilling it into one network.")
        own = self._networks[student].blueprint
        blueprint = replace(own, learning_rate=DISTILLING_RATE * own.learning_rate, schedule="linear")
        budget = Budget(pairs=DISTILLING_EPOCHS * len(self.encoded.corpus.train), seconds=seconds)
        job = Distillation(
            training=Training(blueprint=blueprint, budget=budget, seed=self.dataset.settings.seed),
            student=self._networks[student],
            teachers=tuple((self._networks[place], weight) for place, weight in teachers.weights.items()),
            intercept=teachers.intercept,
        )
        result = _succeeded(self.perform_all([job])[0], "distillation")
        self._add(own, replace(result, logits=np.asarray(result.logits)[: len(self._logits[0])]))
        place = len(self._networks) - 1
        self._export(folder, [place])
        return self._option(folder, self._finalists().ensemble([place]))

    def _warn_of_missed_goals(self, chosen: Option) -> None:
        if self.goals.min_precision:
            check_precision(self._finalists().labels, chosen.decisions, self.goals.min_precision)
        if self.goals.max_latency and chosen.latency > self.goals.max_latency:
            hint = (
                " Most of that is the sentence encoder: try --encoder none." if self.encoded.encoder else ""
            )
            log.warning(
                "No model meets --max-latency, so the fastest is delivered. "
                f"It takes {1000 * chosen.latency:.2f} ms.{hint}"
            )


def _name(place: int) -> str:
    return f"member-{place + 1}"


def _succeeded(result: Result, what: str) -> Result:
    if result.error:
        raise AnasError(f"the {what} of a finalist failed: {result.error}")
    return result
