"""How `anas baselines` spends its --time."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from anas.baselines.learners import LEARNERS
from anas.dataset.dataset import Dataset
from anas.dataset.splits import Split

PAIRS_A_SECOND = 400
"""One slow core fits all three baselines on so many."""
USEFUL_CORES = 4
"""More gain little, since the features and the SVM use one."""
SMALLEST_SAMPLE = 2000
FEATURES_SHARE = 0.25
"""The most of the time that the features of the training pairs may take."""
FITTING_SHARE = 0.7
"""Of a learner's time. The rest is for scoring it."""


def pairs_within(seconds: float, cores: int = 1) -> int | None:
    """The training sample that the baselines have time for. None stands for all pairs."""
    if math.isinf(seconds):
        return None
    return int(max(SMALLEST_SAMPLE, PAIRS_A_SECOND * min(cores, USEFUL_CORES) * seconds))


@dataclass(frozen=True)
class TimeLimit:
    """The moment by which the baselines must be fitted and scored."""

    seconds: float = math.inf
    clock: Callable[[], float] = lambda: 0.0

    @property
    def left(self) -> float:
        return self.seconds - self.clock()

    def sample_size(self, cores: int, seconds_a_pair: float) -> int | None:
        """How many training pairs to take, given what the features of one have cost on this machine."""
        usual = pairs_within(self.left, cores)
        if usual is None:
            return None
        affordable = FEATURES_SHARE * self.left / max(seconds_a_pair, 1e-9)
        return int(max(SMALLEST_SAMPLE, min(usual, affordable)))

    def for_learner(self, name: str) -> float:
        """The seconds that it may fit for. What one leaves goes to those after it."""
        costs = [learner.cost for learner in LEARNERS.values()][list(LEARNERS).index(name) :]
        return FITTING_SHARE * self.left * costs[0] / sum(costs)


def for_vocabulary(dataset: Dataset, most_pairs: int | None) -> Dataset:
    """The part of the data that the words and their vectors are learned from."""
    train = dataset.split.train
    if most_pairs and most_pairs < len(train):
        train = np.random.default_rng(0).permutation(train)[:most_pairs]
    return replace(dataset, split=Split(train, dataset.split.validation[:1], dataset.split.test[:0]))
