"""The training budgets that candidates climb, and each one's share of the time."""

import math
from dataclasses import dataclass

from anas.blueprint import Blueprint
from anas.jobs import Budget

FIRST_RUNG_PAIRS = 4096
LEAST_VALIDATION_PAIRS = 2048
GROWTH = 4
"""Each rung trains this many times longer than the one below, on this many times fewer candidates."""
MOST_RUNGS = 5

FIRST_SHARE, MIDDLE_SHARE, FINAL_SHARE = 0.25, 0.3, 0.45
LARGEST_FIRST_SHARE = 0.6


@dataclass(frozen=True)
class Ladder:
    budgets: tuple[Budget, ...]
    """The halving rungs, then the final training."""

    @classmethod
    def halving(cls, training_pairs: int, epochs: int) -> "Ladder":
        final = max(training_pairs * epochs, FIRST_RUNG_PAIRS)
        sizes = [FIRST_RUNG_PAIRS * GROWTH**rung for rung in range(MOST_RUNGS)]
        rungs = [
            Budget(
                pairs=pairs,
                batch_size=batch_for(pairs),
                validation_pairs=max(LEAST_VALIDATION_PAIRS, pairs // GROWTH),
                shared_encoder=pairs == FIRST_RUNG_PAIRS,
            )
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
        middle = self.final - 1
        shares = [FIRST_SHARE, *(MIDDLE_SHARE / middle for _ in range(middle)), FINAL_SHARE][
            -self.final - 1 :
        ]
        return shares[rung] / sum(shares[rung:])


def batch_for(pairs: float) -> int:
    """Batches and steps grow alike. One size for a whole rung, since more steps would win a short race."""
    return int(2 * math.sqrt(pairs))


def rough_seconds(blueprint: Blueprint, dimensions: int, pairs: int) -> float:
    """Training time on one recent core, from a count of the arithmetic. Good to a factor of two."""
    new_words_a_pair = min(20, 120 * blueprint.batch_size**-0.42)
    widths = [600, *[blueprint.units] * blueprint.blocks]
    weights = sum(width * blueprint.units for width in widths[:-1])
    operations = 4 * new_words_a_pair * dimensions * 300 + 6 * weights
    return float(pairs * operations / 45e9)
