"""The third step of a delivery: exported finalists become models, whose speed is measured."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

from scipy.special import expit, logit

from anas.dataset.dataset import Dataset
from anas.dataset.encoding import Encoded
from anas.ensemble.cascade import first_stage
from anas.ensemble.choosing import quick_finalists
from anas.ensemble.distillation import STUDENT_LATENCY
from anas.ensemble.frontier import Option
from anas.ensemble.pool import Finalist, PerformAll, answers_of, member_name
from anas.ensemble.selection import Ensemble, Finalists
from anas.ensemble.untrained import fit_influence
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.features.feeder import Feeder
from anas.model.manifest import Estimate, Manifest, Member, Screen
from anas.model.matcher import OpenScorer, open_scorers
from anas.model.voting import Voter
from anas.runs.jobs import Export, Trained
from anas.tools.timing import answer_seconds

TIMED_PAIRS = 41
TIMING_SECONDS = 0.7
TIMING_NOISE = 0.15
"""How much so short a timing varies. A student is not dropped for a miss within that share."""


class ExportError(AnasError):
    """A finalist could not be exported."""

    def __init__(self, finalist: Finalist, cause: str) -> None:
        super().__init__(f"the export of a finalist failed: {cause}")
        self.finalist = finalist


def export(pool: Sequence[Finalist], places: Iterable[int], folder: Path, perform_all: PerformAll) -> None:
    """Export the finalists at these places, and write their files to `folder` as members."""
    files = {place: pool[place].files for place in places}
    lacking = [place for place in files if not files[place]]
    jobs = [Export(Trained(pool[place].model.candidate, pool[place].checkpoint)) for place in lacking]
    for place, result in zip(lacking, perform_all(jobs), strict=True):
        if result.error:
            raise ExportError(pool[place], result.error)
        files[place] = result.files
    for place, contents in files.items():
        for suffix, content in contents.items():
            (folder / f"{member_name(place)}{suffix}").write_bytes(content)


@dataclass(frozen=True)
class Assembler:
    """Makes an `Option` of an ensemble whose members are exported to `folder`."""

    folder: Path
    dataset: Dataset
    encoded: Encoded
    goals: Goals
    scorer: OpenScorer | None
    _latencies: dict[tuple[int, ...], float] = field(default_factory=dict)

    def options(
        self, pool: Sequence[Finalist], ensembles: Sequence[Ensemble], taught: Sequence[Ensemble]
    ) -> list[Option]:
        """Make an option of each of `taught`, which hold the student, and then of each of `ensembles`."""
        finalists = answers_of(pool, self.encoded.corpus)
        # The student may have answered fewer pairs, and losses compare only on the same ones.
        ensembles = [finalists.ensemble(list(each.weights)) for each in ensembles]
        singles = [each for each in ensembles if len(each.weights) == 1]
        stages = [*taught, *singles]
        # A cheap finalist stands in for a student that came out slower or worse.
        quick = set(quick_finalists(pool, self.encoded.corpus))
        fast = [*taught, *(each for each in singles if quick >= each.weights.keys())]
        student = self.best_within((1 + TIMING_NOISE) * STUDENT_LATENCY, pool, fast) if taught else None
        return [self._option(pool, each, stages, student) for each in (*taught, *ensembles)]

    def _option(
        self,
        pool: Sequence[Finalist],
        ensemble: Ensemble,
        stages: Sequence[Ensemble],
        student: Ensemble | None,
    ) -> Option:
        """Give an ensemble its threshold, its cascade and its figures.

        Any of `stages` may be the cascade's first stage. The `student` is kept if it saves work.
        """
        task = self.dataset.task
        finalists = answers_of(pool, self.encoded.corpus)
        shares = expit(ensemble.logits(finalists.logits))
        known = finalists.answered(ensemble.weights)
        common = finalists.common
        threshold = task.threshold(self.goals, finalists.targets[known], shares[known])
        fast = None
        if student and self._saves_work(pool, student, ensemble):
            fast = Estimate(members=_members(pool, student), intercept=student.intercept)
        manifest = replace(
            self._manifest(pool, ensemble),
            threshold=threshold,
            screen=self._screen(pool, finalists, ensemble, threshold, stages),
            student=fast,
            influence=fit_influence(self.encoded.corpus, shares),
            scarcity=self.dataset.scarcity,
        )
        names = {each.name for each in manifest.parts}
        return Option(
            ensemble=ensemble,
            manifest=manifest,
            places=[place for place in range(len(pool)) if member_name(place) in names],
            decisions=shares[known] >= threshold,
            targets=finalists.targets[known],
            shares=shares,
            quality={task.headline: task.quality(finalists.targets[common], shares[common], threshold)},
            latency=self.latency(pool, ensemble),
            has_student=any(pool[place].is_student for place in ensemble.weights),
        )

    def voter(self, pool: Sequence[Finalist], ensemble: Ensemble) -> Voter:
        """The ensemble, opened for scoring. Every text is new to its frozen encoder."""
        manifest = self._manifest(pool, ensemble)
        encoded = self.encoded
        feeder = encoded.forgetful_feeder() if manifest.reads_encoder else Feeder(encoded.featurizer)
        return Voter(manifest, feeder, open_scorers(self.folder, manifest, self.scorer))

    def latency(self, pool: Sequence[Finalist], ensemble: Ensemble) -> float:
        """The median seconds for one pair, which are measured once."""
        members = tuple(ensemble.weights)
        if members not in self._latencies:
            pairs = self.dataset.pairs.take(self.dataset.split.validation[:2000]).texts()
            # A bi-encoder remembers texts, so no first text is timed twice.
            timed = list(dict(pairs).items())
            answer = self.voter(pool, ensemble).predict_proba
            self._latencies[members] = median(answer_seconds(answer, timed, 1, TIMED_PAIRS, TIMING_SECONDS))
        return self._latencies[members]

    def best_within(self, limit: float, pool: Sequence[Finalist], ensembles: Sequence[Ensemble]) -> Ensemble:
        """The best ensemble that takes at most `limit` seconds for a pair, or else the fastest."""
        within = [each for each in ensembles if self.latency(pool, each) <= limit]
        if within:
            return min(within, key=lambda each: each.loss)
        return min(ensembles, key=lambda each: self.latency(pool, each))

    def _manifest(self, pool: Sequence[Finalist], ensemble: Ensemble) -> Manifest:
        """A manifest with just enough in it to give probabilities."""
        task = self.dataset.task.to_dict()
        return Manifest(
            members=_members(pool, ensemble), intercept=ensemble.intercept, threshold=0.5, task=task
        )

    def _costs(self, pool: Sequence[Finalist]) -> list[float]:
        """Each finalist's work for one pair."""
        # At prediction the work on single words is already done, so it adds no cost.
        data = replace(self.encoded.corpus.profile, dimensions=0)
        return [each.model.scoring_cost(data) for each in pool]

    def _saves_work(self, pool: Sequence[Finalist], student: Ensemble, ensemble: Ensemble) -> bool:
        """Whether the student is the faster one. Timings cannot say, since a busy moment reverses them."""
        # The frozen encoder is more work than any student, and no student reads it.
        if self.encoded.encoder and self._manifest(pool, ensemble).reads_encoder:
            return True
        costs = self._costs(pool)
        student_cost = sum(costs[place] for place in student.weights)
        return student_cost < sum(costs[place] for place in ensemble.weights)

    def _screen(
        self,
        pool: Sequence[Finalist],
        finalists: Finalists,
        ensemble: Ensemble,
        threshold: float,
        stages: Sequence[Ensemble],
    ) -> Screen | None:
        """The first stage of the ensemble's cascade, or None if it is to have none."""
        if self.dataset.task.retrieves:
            # Ranking needs the whole model's score for the unlikely pairs too.
            return None
        cascade = first_stage(finalists, ensemble, float(logit(threshold)), stages, self._costs(pool))
        if not cascade:
            return None
        return Screen(
            members=_members(pool, cascade.stage), intercept=cascade.stage.intercept, margin=cascade.margin
        )


def _members(pool: Sequence[Finalist], ensemble: Ensemble) -> list[Member]:
    return [
        pool[place].model.as_member(member_name(place), weight) for place, weight in ensemble.weights.items()
    ]
