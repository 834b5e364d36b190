"""The third step of a delivery: exported finalists become models, whose speed is measured."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from scipy.special import expit, logit

from anas.dataset.dataset import Dataset
from anas.dataset.encoding import Encoded
from anas.ensemble.cascade import first_stage
from anas.ensemble.frontier import Option
from anas.ensemble.pool import Finalist, PerformAll, answers_of, member_name
from anas.ensemble.selection import Ensemble, Finalists
from anas.ensemble.untrained import earned_say
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.features.feeder import Feeder
from anas.model.manifest import Manifest, Screen
from anas.model.matcher import OpenScorer, open_scorers
from anas.model.voting import Voter
from anas.runs.jobs import Export, Trained
from anas.tools.timing import answer_seconds

TIMED_PAIRS = 41
TIMING_SECONDS = 0.7


class ExportError(AnasError):
    def __init__(self, finalist: Finalist, cause: str) -> None:
        super().__init__(f"the export of a finalist failed: {cause}")
        self.finalist = finalist


def export(pool: Sequence[Finalist], places: Iterable[int], folder: Path, perform_all: PerformAll) -> None:
    """Write those finalists' files as members."""
    jobs = {place: Export(Trained(pool[place].model.candidate, pool[place].checkpoint)) for place in places}
    for place, result in zip(jobs, perform_all(list(jobs.values())), strict=True):
        if result.error:
            raise ExportError(pool[place], result.error)
        for suffix, content in result.files.items():
            (folder / f"{member_name(place)}{suffix}").write_bytes(content)


@dataclass(frozen=True)
class Assembler:
    """Makes an `Option` of an ensemble whose members are exported to `folder`."""

    folder: Path
    dataset: Dataset
    encoded: Encoded
    goals: Goals
    scorer: OpenScorer | None

    def option(self, pool: Sequence[Finalist], ensemble: Ensemble, exported: Sequence[int]) -> Option:
        """Any of the `exported` finalists may be the first stage of its cascade."""
        task = self.dataset.task
        finalists = answers_of(pool, self.encoded.corpus)
        shares = expit(ensemble.logits(finalists.logits))
        known = finalists.answered(ensemble.weights)
        common = finalists.common
        threshold = task.threshold(self.goals, finalists.targets[known], shares[known])
        manifest = Manifest(
            members=[
                pool[place].model.as_member(member_name(place), weight)
                for place, weight in ensemble.weights.items()
            ],
            intercept=ensemble.intercept,
            threshold=threshold,
            screen=self._screen(pool, finalists, ensemble, threshold, exported),
            task=task.to_dict(),
            say=earned_say(self.encoded.corpus, shares),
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
            latency=self._latency(manifest),
        )

    def voter(self, manifest: Manifest, feeder: Feeder) -> Voter:
        return Voter(manifest, feeder, open_scorers(self.folder, manifest, self.scorer))

    def _latency(self, manifest: Manifest) -> float:
        encoded = self.encoded
        feeder = encoded.forgetful_feeder() if manifest.reads_encoder else Feeder(encoded.featurizer)
        pairs = self.dataset.pairs.take(self.dataset.split.validation[:2000]).texts()
        # A bi-encoder remembers texts, so no first text is timed twice.
        timed = list(dict(pairs).items())
        answer = self.voter(manifest, feeder).predict_proba
        return median(answer_seconds(answer, timed, 1, TIMED_PAIRS, TIMING_SECONDS))

    def _screen(
        self,
        pool: Sequence[Finalist],
        finalists: Finalists,
        ensemble: Ensemble,
        threshold: float,
        exported: Sequence[int],
    ) -> Screen | None:
        if self.dataset.task.retrieves:
            # Its answers are for ranking, which needs the model's word on the unlikely pairs too.
            return None
        # Prediction finds the work on single words done.
        data = replace(self.encoded.corpus.profile, dimensions=0)
        costs = {place: pool[place].model.cost(data) for place in (*ensemble.weights, *exported)}
        found = first_stage(finalists, ensemble, float(logit(threshold)), costs)
        if not found:
            return None
        [(place, weight)] = found.alone.weights.items()
        name = member_name(place)
        own = None if place in ensemble.weights else pool[place].model.as_member(name, weight)
        return Screen(
            name=name, weight=weight, intercept=found.alone.intercept, margin=found.margin, member=own
        )
