"""What a found model is set beside: the three baselines and the paper's own network, on the same split."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from anas.baselines.budget import TimeLimit, pairs_within
from anas.baselines.features import BaselineFeatures
from anas.baselines.learners import LEARNERS, Fitting
from anas.data.pairs import Pairs
from anas.dataset.dataset import Dataset
from anas.dataset.encoding import PAPER_TOKENS
from anas.evaluation.answers import paired_test
from anas.evaluation.calibration import calibrate
from anas.evaluation.goals import Goals
from anas.families.exported import open_export
from anas.families.networks.families import WordNetwork
from anas.families.networks.words import PAPER_EPOCHS
from anas.features.featurizer import Featurizer
from anas.runs.jobs import Budget, Reference, Result, Training
from anas.runs.trials import LEAST_STEPS
from anas.search.coordinator import collect_all
from anas.tools.clock import Stopwatch
from anas.tools.notices import reporting
from anas.tools.timing import latencies
from anas.workers import Workers

log = logging.getLogger(__name__)

LARGEST_SAMPLE = 50_000
"""Within a search."""
MOST_PAPER_PAIRS = 1_000_000

TIME_SHARE = 0.08
LEAST_SECONDS = 8
MOST_SECONDS = 90

Row = dict[str, Any]
NO_LIMIT = TimeLimit()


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

    def baselines(
        self,
        kind: str,
        cores: int,
        most_pairs: int | None = None,
        *,
        limit: TimeLimit = NO_LIMIT,
        telling: Callable[[str], AbstractContextManager[None]] = reporting,
    ) -> Iterator[Row]:
        """One row for each learner that can run here.

        Args:
            kind: Of the features.
            most_pairs: To train on. By default, as many as the limit allows.
            telling: Says what is going on during a step.
        """
        evaluator = self.dataset.evaluator
        features = BaselineFeatures(self.featurizer, kind)
        parts = evaluator.parts()
        held_out = len(parts["validation"]) + len(parts["test"])
        clock = Stopwatch()
        with telling(f"Working out the features of {held_out:,} held-out pairs"):
            described = {name: features.of(parts[name].texts()) for name in ("validation", "test")}
        sample = evaluator.training_sample(most_pairs or limit.sample_size(cores, clock() / held_out))
        with telling(f"Working out the features of {len(sample):,} pairs"):
            training = features.of(sample.texts())
        # The training figures are those of the sample's start.
        described["train"] = training[: len(parts["train"])]
        parts["train"] = sample.take(range(len(described["train"])))

        for number, (name, learner) in enumerate(LEARNERS.items(), 1):
            with telling(f"Fitting baseline {number} of {len(LEARNERS)}, the {name}"):
                clock = Stopwatch()
                fitting = Fitting(self.dataset.settings.seed, cores, limit.for_learner(name))
                fitted = learner.fit(training, np.asarray(sample.labels), fitting)
                if fitted is None:
                    continue
                row = {
                    "model": name,
                    "features": kind,
                    "training": f"{len(sample):,} pairs, {fitted.method}",
                    "fit_seconds": round(clock(), 1),
                    **self._figures(parts, {part: fitted.scores(rows) for part, rows in described.items()}),
                    "latency_ms": latencies(_chained(features.of, fitted.scores), parts["test"].texts()),
                }
            yield row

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
        parts = self.dataset.evaluator.parts()
        featurizer = replace(self.featurizer, max_tokens=min(PAPER_TOKENS, self.featurizer.max_tokens))
        answer = open_export(WordNetwork(), result.files, featurizer).predict_proba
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
