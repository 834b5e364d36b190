"""The training budgets that candidates climb, and each one's share of the time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median

from anas.runs.blueprint import Blueprint
from anas.runs.jobs import Budget

FIRST_RUNG_PAIRS = 4096
LEAST_VALIDATION_PAIRS = 2048
GROWTH = 4
"""Each rung trains this many times longer than the one below, on this many times fewer candidates."""
MOST_RUNGS = 5

WIDE_RUNG_PAIRS = (32_768, 131_072, 524_288)
WIDE_RUNG_BATCH = 256
WIDE_FINAL_SHARE = 0.85
"""The most that finalists get. Their number and their unlikeness gain more than further candidates do."""
MOST_FINALISTS = 8
COSTLIEST = 2.0
"""In cross-validation, no candidate gets more than so many times the work of the dearest starter."""

Cost = Callable[[Blueprint], float]
"""Rough seconds for one training pair."""


@dataclass(frozen=True)
class Ladder:
    """The same budget for all candidates on a rung."""

    budgets: tuple[Budget, ...]
    """The halving rungs, then the final training."""
    shares: tuple[float, float, float] = (0.25, 0.3, 0.45)
    """Of the time: for the first rung, for the middle ones together, and for the final training."""
    largest_first_share: float = 0.6

    @classmethod
    def halving(cls, training_pairs: int, epochs: int, *, caches: bool = True) -> "Ladder":
        final = max(training_pairs * epochs, FIRST_RUNG_PAIRS)
        sizes = [FIRST_RUNG_PAIRS * GROWTH**rung for rung in range(MOST_RUNGS)]
        rungs = [
            replace(_rung(pairs, batch_for(pairs)), cached_sentences=caches and pairs == FIRST_RUNG_PAIRS)
            for pairs in sizes
            if pairs == FIRST_RUNG_PAIRS or pairs * GROWTH <= final
        ]
        return cls((*rungs, Budget(pairs=final)))

    @classmethod
    def full_training(cls, training_pairs: int, epochs: int) -> "Ladder":
        """No shortcut: every candidate gets the final training, exactly as its blueprint says."""
        return cls((Budget(pairs=training_pairs * epochs),))

    @property
    def final(self) -> int:
        return len(self.budgets) - 1

    def share(self, rung: int) -> float:
        """The part of the time that is left which goes to `rung`."""
        first, between, last = self.shares
        middle = self.final - 1
        shares = [first, *(between / middle for _ in range(middle)), last][-self.final - 1 :]
        return shares[rung] / sum(shares[rung:])

    def budget(self, rung: int, blueprint: Blueprint) -> Budget:
        return self.budgets[rung]

    def has_settled(self, scores: Sequence[float]) -> bool:
        """Whether a ladder of one rung has tried enough, going by its scores in order of arrival."""
        return False


@dataclass(frozen=True, kw_only=True)
class WideLadder(Ladder):
    """For candidates whose costs differ widely: on a rung, a dearer one sees fewer pairs."""

    training_pairs: int
    cost: Cost
    usual_cost: float

    @classmethod
    def of(
        cls, training_pairs: int, epochs: int, cost: Cost, starters: Sequence[Blueprint], core_seconds: float
    ) -> "WideLadder":
        sizes = [pairs for pairs in WIDE_RUNG_PAIRS if pairs <= training_pairs] or [training_pairs]
        rungs = [_rung(pairs, WIDE_RUNG_BATCH) for pairs in sizes]
        needed = (
            MOST_FINALISTS * training_pairs * median(cost(each) * (each.epochs or 1) for each in starters)
        )
        # Without a time limit, shares decide nothing.
        final = min(max(needed / core_seconds, 0.3), WIDE_FINAL_SHARE)
        return cls(
            budgets=(*rungs, Budget(pairs=training_pairs * epochs)),
            shares=(0.6 * (1 - final), 0.4 * (1 - final), final),
            largest_first_share=1 - final,
            training_pairs=training_pairs,
            cost=cost,
            usual_cost=cost(starters[0]),
        )

    def budget(self, rung: int, blueprint: Blueprint) -> Budget:
        budget = self.budgets[rung]
        if rung == self.final:
            return replace(
                budget, pairs=min(budget.pairs, self.training_pairs * blueprint.epochs or budget.pairs)
            )
        # Equal work would favour tiny networks, which stop gaining early; equal pairs would ignore the cost.
        factor = math.sqrt(self.usual_cost / self.cost(replace(blueprint, batch_size=WIDE_RUNG_BATCH)))
        return replace(budget, pairs=round(budget.pairs * min(factor, 2)))


@dataclass(frozen=True, kw_only=True)
class CrossValidation(Ladder):
    """One rung for little data, on which candidates train in full until more would find only noise."""

    training_pairs: int
    cost: Cost
    most_work: float
    patience: int
    noise: float
    """The standard error of a score."""

    @classmethod
    def of(
        cls, training_pairs: int, epochs: int, cost: Cost, starters: Sequence[Blueprint], noise: float
    ) -> "CrossValidation":
        return cls(
            budgets=(Budget(pairs=training_pairs * epochs),),
            training_pairs=training_pairs,
            cost=cost,
            most_work=COSTLIEST * training_pairs * max(cost(each) * (each.epochs or 1) for each in starters),
            patience=2 * len(starters) + 4,
            noise=noise,
        )

    def budget(self, rung: int, blueprint: Blueprint) -> Budget:
        most = self.budgets[0].pairs
        pairs = min(
            most, self.training_pairs * blueprint.epochs or most, self.most_work / self.cost(blueprint)
        )
        return Budget(pairs=math.ceil(pairs), batch_size=min(blueprint.batch_size, max(2, batch_for(pairs))))

    def has_settled(self, scores: Sequence[float]) -> bool:
        earlier = scores[: -self.patience]
        return 2 * len(earlier) >= self.patience and max(scores) < max(earlier) + self.noise


def batch_for(pairs: float) -> int:
    """Batches and steps grow alike. One size for a whole rung, since more steps would win a short race."""
    return int(2 * math.sqrt(pairs))


def _rung(pairs: int, batch_size: int) -> Budget:
    validation_pairs = max(LEAST_VALIDATION_PAIRS, pairs // GROWTH)
    return Budget(pairs=pairs, batch_size=batch_size, validation_pairs=validation_pairs)
