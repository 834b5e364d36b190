"""The end of a run: from its leading trials to a model folder and its figures."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from anas.dataset.dataset import Dataset
from anas.dataset.encoding import Encoded
from anas.dataset.evaluator import TRAINING_SAMPLE
from anas.ensemble.distillation import distillation
from anas.ensemble.frontier import Option, frontier_of, save_frontier
from anas.ensemble.held_out import save_held_out
from anas.ensemble.judging import judge
from anas.ensemble.rival import Rival
from anas.ensemble.selection import Ensemble, Finalists
from anas.ensemble.untrained import earned_say
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.evaluation.threshold import check_precision
from anas.families.base import Family
from anas.families.config import as_reported
from anas.families.registry import Families
from anas.families.transformers.untrained import UntrainedEncoder
from anas.features.feeder import Feeder
from anas.model.manifest import Manifest, Member, Screen
from anas.model.matcher import OpenScorer, open_scorers
from anas.model.voting import Voter
from anas.model.writing import write_model
from anas.runs.candidate import Candidate
from anas.runs.folder import RunFolder
from anas.runs.jobs import Export, Job, Result, Trained
from anas.runs.trials import Trial
from anas.tools.files import replacing, write_json
from anas.tools.timing import answer_seconds

log = logging.getLogger(__name__)

TIMED_PAIRS, TIMING_SECONDS = 41, 0.7

PerformAll = Callable[[Sequence[Job]], list[Result]]


class _ExportError(AnasError):
    def __init__(self, place: int, cause: str) -> None:
        super().__init__(f"the export of a finalist failed: {cause}")
        self.place = place


def seconds_for_each_member(dataset: Dataset) -> float:
    """What to set aside for exporting one member and scoring the run's figures with it."""
    pairs = min(TRAINING_SAMPLE, len(dataset.split.train)) + len(dataset.split.validation)
    return 3 + (pairs + len(dataset.split.test)) / 14_000


class _Finalist(NamedTuple):
    trained: Trained
    logits: NDArray[np.float32]
    pairs_seen: int


@dataclass
class Delivery:
    run: RunFolder
    dataset: Dataset
    encoded: Encoded
    families: Families
    goals: Goals
    perform_all: PerformAll
    scorer: OpenScorer | None = None
    """Replaces the members' own."""
    rival: Rival | None = None

    def __post_init__(self) -> None:
        self._pool: list[_Finalist] = []

    def deliver(
        self, leaders: Sequence[Trial], most_members: int, distilling_seconds: float | None = 0
    ) -> dict[str, Any]:
        """Write the model, and return what the summary says of it. `leaders` share a rung, best first."""
        try:
            return self._deliver(
                leaders if most_members > 1 else leaders[:1], most_members, distilling_seconds
            )
        except _ExportError as error:
            if isinstance(self._model(error.place), UntrainedEncoder):
                log.warning(f"Going on without the untrained encoder: {error}")
                return replace(self, rival=None).deliver(leaders, most_members, distilling_seconds)
            if len(leaders) == 1:
                raise
            log.warning(f"Going on without trial {leaders[error.place].number}: {error}")
            others = [trial for place, trial in enumerate(leaders) if place != error.place]
            return replace(self).deliver(others, most_members, distilling_seconds)

    def _deliver(
        self, leaders: Sequence[Trial], most_members: int, distilling_seconds: float | None
    ) -> dict[str, Any]:
        for trial in leaders:
            self._add(trial.candidate, self._trained(trial), trial.result.pairs_seen if trial.result else 0)
        if self.rival and (result := self.rival.challenge(self.encoded.corpus, self._finalists().logits)):
            self._add(self.rival.encoder.candidate, result, pairs_seen=0)
        finalists, limit = self._finalists(), self.goals.max_latency
        first = self._best(finalists)
        grown = self._worth_their_time(finalists, finalists.grow(most_members, first))
        singles = range(len(self._pool)) if limit else {*grown[-1].weights, *self._quick(grown[-1])}
        ensembles = [*(finalists.ensemble([place]) for place in singles if place != first), *grown]

        with replacing(self.run.finalists) as folder:
            folder.mkdir()
            self._export(folder, singles)
            options = [self._option(folder, finalists, each) for each in ensembles]
            best = options[-1]
            if (
                limit
                and best.latency > limit
                and distilling_seconds != 0
                and not len(self.encoded.corpus.folds)
            ):
                fitting = self._fitting([each for each in options if len(each.manifest.members) == 1])
                student = next(iter(ensembles[options.index(fitting)].weights))
                options += self._distilled(folder, student, best, distilling_seconds)
            chosen = self._fitting(options) if limit else best
            frontier = frontier_of(options, chosen)
            save_frontier(folder, frontier)
            for outdated in (self.run.summary, self.run.report):
                outdated.unlink(missing_ok=True)
        self._warn_of_missed_goals(chosen)
        members = chosen.manifest.members
        write_model(self.run.model, chosen.manifest, self.run.finalists, self.encoded.save)
        save_held_out(self.run.path, self.encoded, chosen.shares)
        write_json(self.run.best, members[0].blueprint)
        return {
            "best": as_reported(members[0].blueprint),
            "description": self.families.describe(Candidate.from_dict(members[0].blueprint)),
            "families": [member.blueprint["family"] for member in members],
            "members": len(members),
            "training": self.dataset.evaluator.describe_training(
                *(self._pool[_place(each.name)].pairs_seen for each in members)
            ),
            "threshold": chosen.manifest.threshold,
            "frontier": [each.figures() | {"delivered": each is chosen} for each in frontier],
        }

    def figures(self) -> dict[str, Any]:
        rival = None
        if self.rival and not self.encoded.encoder and self.rival.is_available():
            rival = self.rival.encoder
        return judge(self.run, self.dataset, self.encoded, self.scorer, rival, self._pool[0].pairs_seen)

    def _add(self, candidate: Candidate, result: Result, pairs_seen: int) -> None:
        trained = Trained(candidate, result.checkpoint or b"")
        self._pool.append(_Finalist(trained, np.asarray(result.logits), pairs_seen))

    def _finalists(self) -> Finalists:
        corpus, scored = self.encoded.corpus, len(self._pool[0].logits)
        logits = np.array([each.logits[:scored] for each in self._pool])
        return Finalists(logits, corpus.targets(corpus.judged[:scored]))

    def _best(self, finalists: Finalists) -> int:
        """On the pairs that all answered, since a dear finalist's own score comes from fewer."""
        corpus, common = self.encoded.corpus, finalists.common
        places = range(len(self._pool))
        encoders = [place for place in places if self._model(place).gives_vectors]
        eligible = encoders if encoders and corpus.task.retrieves else places
        if common.all() and not isinstance(self._model(places[-1]), UntrainedEncoder):
            return eligible[0]
        pairs = corpus.judged[: len(common)][common]
        return max(eligible, key=lambda place: corpus.measure(pairs, finalists.logits[place, common])[0])

    def _worth_their_time(self, finalists: Finalists, grown: list[Ensemble]) -> list[Ensemble]:
        """A query scores dozens of pairs, so there a further member must rank them clearly better."""
        corpus, common = self.encoded.corpus, finalists.common
        if not corpus.task.retrieves:
            return grown
        pairs = corpus.judged[: len(common)][common]
        scores = np.array([corpus.measure(pairs, each.logits(finalists.logits)[common])[0] for each in grown])
        return grown[: 1 + np.argmax(scores >= scores.max() - corpus.task.noise(finalists.targets[common]))]

    def _model(self, place: int) -> Family:
        return self.families.configure(self._pool[place].trained.candidate)

    def _quick(self, ensemble: Ensemble) -> list[int]:
        """Where every member needs a transformer, the best finalist that needs none."""
        models = list(map(self._model, range(len(self._pool))))
        slow = [each.pretrained or (each.reads_encoder and self.encoded.encoder) for each in models]
        quick = [place for place in range(len(models)) if not slow[place]]
        return quick[:1] if set(quick).isdisjoint(ensemble.weights) else []

    def _trained(self, trial: Trial) -> Result:
        if saved := self.run.checkpoints.load(trial):
            return saved
        log.warning(
            f"The weights of trial {trial.number} are missing or damaged. It trains again from its seed."
        )
        [result] = self.perform_all([trial.job])
        if result.error:
            raise AnasError(f"the training of a finalist failed: {result.error}")
        self.run.checkpoints.save(trial, result)
        return result

    def _export(self, folder: Path, places: Collection[int]) -> None:
        results = self.perform_all([Export(self._pool[place].trained) for place in places])
        for place, result in zip(places, results, strict=True):
            if result.error:
                raise _ExportError(place, result.error)
            for suffix, content in result.files.items():
                (folder / f"{_name(place)}{suffix}").write_bytes(content)

    def _option(self, folder: Path, finalists: Finalists, ensemble: Ensemble) -> Option:
        task, shares = self.dataset.task, expit(ensemble.logits(finalists.logits))
        known, common = finalists.answered(ensemble.weights), finalists.common
        threshold = task.threshold(self.goals, finalists.targets[known], shares[known])
        manifest = Manifest(
            members=[self._member(place, weight) for place, weight in ensemble.weights.items()],
            intercept=ensemble.intercept,
            threshold=threshold,
            screen=self._screen(finalists, ensemble, threshold),
            task=task.to_dict(),
            say=earned_say(self.encoded.corpus, shares),
            scarcity=self.dataset.scarcity,
        )
        feeder = (
            self.encoded.forgetful_feeder() if manifest.reads_encoder else Feeder(self.encoded.featurizer)
        )
        matcher = Voter(manifest, feeder, open_scorers(folder, manifest, self.scorer))
        # A bi-encoder remembers texts, so no first text is timed twice.
        timed = list(dict(self.dataset.pairs.take(self.dataset.split.validation[:2000]).texts()).items())
        return Option(
            manifest=manifest,
            decisions=shares[known] >= threshold,
            targets=finalists.targets[known],
            shares=shares,
            quality={task.headline: task.quality(finalists.targets[common], shares[common], threshold)},
            log_loss=ensemble.loss,
            latency=median(answer_seconds(matcher.predict_proba, timed, 1, TIMED_PAIRS, TIMING_SECONDS)),
        )

    def _member(self, place: int, weight: float) -> Member:
        return self._model(place).as_member(_name(place), weight)

    def _screen(self, finalists: Finalists, ensemble: Ensemble, threshold: float) -> Screen | None:
        # Prediction finds the work on single words done.
        data = replace(self.encoded.corpus.profile, dimensions=0)
        costs = [self._model(place).cost(data) for place in range(len(self._pool))]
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

    def _distilled(self, folder: Path, student: int, teacher: Option, seconds: float | None) -> list[Option]:
        """None where it fails."""
        log.info("The best ensemble is too slow for --max-latency. Distilling it into one member.")
        feeder = Feeder(self.encoded.featurizer, self.encoded.remembered)
        voter = Voter(teacher.manifest, feeder, open_scorers(folder, teacher.manifest, self.scorer))
        own, seed = self._pool[student], self.dataset.settings.seed
        job = distillation(own.trained, voter, self.encoded.corpus, seconds=seconds, seed=seed)
        [result] = self.perform_all([job])
        if result.error:
            log.warning(f"The distillation failed with {result.error}.")
            return []
        self._add(own.trained.candidate, result, own.pairs_seen + result.pairs_seen)
        finalists, place = self._finalists(), len(self._pool) - 1
        try:
            self._export(folder, [place])
        except _ExportError as error:
            log.warning(f"Going on without the distilled member: {error}")
            return []
        return [self._option(folder, finalists, finalists.ensemble([place]))]

    def _warn_of_missed_goals(self, chosen: Option) -> None:
        if self.goals.min_precision:
            check_precision(chosen.targets, chosen.decisions, self.goals.min_precision)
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


def _place(name: str) -> int:
    return int(name.removeprefix("member-")) - 1
