"""What a found model is set beside: the three baselines and the paper's own network, on the same split."""

import logging
import math
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from anas.baselines.features import Features
from anas.baselines.learners import LEARNERS
from anas.data.pairs import Pairs
from anas.dataset.dataset import Dataset
from anas.dataset.encoding import PAPER_TOKENS
from anas.evaluation.answers import paired_test
from anas.evaluation.calibration import calibrate
from anas.evaluation.goals import Goals
from anas.families.networks.words import PAPER_EPOCHS, WordNetwork
from anas.features.featurizer import Featurizer
from anas.features.feeder import Feeder
from anas.model.manifest import Manifest
from anas.model.matcher import open_scorers
from anas.model.voting import Voter
from anas.runs.jobs import Budget, Reference, Result, Training
from anas.runs.trials import LEAST_STEPS
from anas.search.coordinator import collect_all
from anas.tools.clock import Stopwatch
from anas.tools.notices import reporting
from anas.tools.timing import latencies
from anas.workers import Workers

log = logging.getLogger(__name__)

SAMPLED_PAIRS_A_SECOND = 400
"""One slow core fits all three baselines on so many."""
SMALLEST_SAMPLE = 2000
LARGEST_SAMPLE = 50_000
"""Within a search."""
MOST_PAPER_PAIRS = 1_000_000

TIME_SHARE, LEAST_SECONDS, MOST_SECONDS = 0.08, 8, 90

Row = dict[str, Any]


def pairs_within(seconds: float) -> int | None:
    """The training sample that the baselines have time for. None stands for all pairs."""
    return int(max(SMALLEST_SAMPLE, SAMPLED_PAIRS_A_SECOND * seconds)) if math.isfinite(seconds) else None


def seconds_to_compare(limit: float) -> float:
    """What a search of so many seconds sets aside. A very short one compares with nothing."""
    return min(TIME_SHARE * limit, MOST_SECONDS) if TIME_SHARE * limit >= LEAST_SECONDS else 0


@dataclass(frozen=True)
class Comparison:
    dataset: Dataset
    featurizer: Featurizer
    goals: Goals
    answers: dict[str, Any] | None = None
    """The found model's, as its run keeps them."""

    def baselines(self, kind: str, cores: int, most_pairs: int | None = None) -> Iterator[Row]:
        """One row for each learner that can run here."""
        features, sample = Features(self.featurizer, kind), self.dataset.evaluator.training_sample(most_pairs)
        parts = self.dataset.evaluator.parts()
        parts["train"] = self.dataset.evaluator.training_sample(min(len(sample), len(parts["train"])))
        with reporting(f"Working out the features of {len(sample):,} pairs"):
            training = features.of(sample.texts())
            described = {name: features.of(part.texts()) for name, part in parts.items()}
        for number, (name, learn) in enumerate(LEARNERS.items(), 1):
            clock = Stopwatch()
            with reporting(f"Fitting baseline {number} of {len(LEARNERS)}, the {name}"):
                fitted = learn(training, np.asarray(sample.labels), self.dataset.settings.seed, cores)
            if fitted:
                yield {
                    "model": name,
                    "features": kind,
                    "training": f"{len(sample):,} pairs, {fitted.method}",
                    "fit_seconds": round(clock(), 1),
                    **self._figures(parts, {part: fitted.scores(rows) for part, rows in described.items()}),
                    "latency_ms": latencies(_chained(features.of, fitted.scores), parts["test"].texts()),
                }

    def within(self, seconds: float, workers: Workers, epochs: int) -> dict[str, Any]:
        """A worker trains the paper's network for so long, while this process fits the baselines.

        Returns what a summary says: the `baselines`, and the names of the rivals `without_time` to train.
        """
        pairs = min(MOST_PAPER_PAIRS, min(epochs, PAPER_EPOCHS) * len(self.dataset.split.train))
        budget = Budget(pairs=pairs, seconds=seconds if math.isfinite(seconds) else None)
        training = Training(candidate=WordNetwork().candidate, budget=budget, seed=self.dataset.settings.seed)
        workers.submit(0, Reference(training, PAPER_TOKENS))
        sample = min(LARGEST_SAMPLE, pairs_within(seconds) or LARGEST_SAMPLE)
        rows = list(self.baselines("engineered", cores=1, most_pairs=sample))
        [result] = collect_all(workers, 1)
        if result.error:
            log.warning(f"Leaving out the paper's network, which failed with {result.error}.")
            return {"baselines": rows}
        if result.pairs_seen < pairs and result.steps < LEAST_STEPS:
            return {"baselines": rows, "without_time": ["paper"]}
        return {"baselines": [*rows, self._paper_row(result)]}

    def _paper_row(self, result: Result) -> Row:
        member = WordNetwork().as_member("paper", weight=1.0)
        manifest, parts = (
            Manifest(members=[member], intercept=0.0, threshold=0.5),
            self.dataset.evaluator.parts(),
        )
        feeder = Feeder(replace(self.featurizer, max_tokens=min(PAPER_TOKENS, self.featurizer.max_tokens)))
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for suffix, content in result.files.items():
                Path(folder, f"{member.name}{suffix}").write_bytes(content)
            answer = Voter(manifest, feeder, open_scorers(Path(folder), manifest)).predict_proba
            scores = {name: logit(answer(p.texts())[:, 1].clip(1e-9, 1 - 1e-9)) for name, p in parts.items()}
            return {
                "model": "paper",
                "features": None,
                "training": self.dataset.evaluator.describe_training(result.pairs_seen),
                "fit_seconds": round(result.seconds, 1),
                **self._figures(parts, scores),
                "latency_ms": latencies(answer, parts["test"].texts()),
            }

    def _figures(self, parts: Mapping[str, Pairs], scores: Mapping[str, NDArray[Any]]) -> Row:
        """Calibrated and cut on the validation pairs, as a found model is."""
        labels = np.asarray(parts["validation"].labels)
        slope, intercept = calibrate(scores["validation"], labels)
        probabilities = {name: expit(slope * each + intercept) for name, each in scores.items()}
        threshold = self.goals.threshold(labels, probabilities["validation"])
        row = {"threshold": threshold, **self.dataset.evaluator.figures(parts, probabilities, threshold)}
        if self.answers and "right" in self.answers:  # A run of format 1 did not keep that.
            row["paired"] = paired_test(
                self.answers, (probabilities["test"] >= threshold) == parts["test"].labels
            )
        return row


def _chained(first: Callable[[Any], Any], second: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: second(first(value))
