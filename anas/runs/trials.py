"""One training of one candidate, and what all of them say about each candidate."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from anas.runs.blueprint import Blueprint
from anas.runs.jobs import Result, Training

LEAST_STEPS, LEAST_PAIRS = 30, 4000
"""A candidate counts as trained after so much, or all pairs that there are, and then a score."""


@dataclass(eq=False, kw_only=True)
class Trial:
    number: int
    rung: int
    job: Training
    started: float
    """On the run's clock."""
    result: Result | None = None
    """Without its checkpoint and logits, which the run folder keeps."""

    @property
    def blueprint(self) -> Blueprint:
        return self.job.blueprint

    @property
    def score(self) -> float:
        """Minus infinity until it has one, so that a failure never ranks."""
        return -float("inf") if self.result is None or self.result.score is None else self.result.score


def candidate_rows(trials: Iterable[Trial], training_pairs: int) -> list[dict[str, Any]]:
    """A row for each candidate that was started, with its longest training."""
    latest: dict[Blueprint, Trial] = {}
    for trial in trials:
        if trial.result or trial.blueprint not in latest:
            latest[trial.blueprint] = trial
    rows = []
    for number, trial in enumerate(latest.values(), 1):
        result = trial.result or Result()
        if trial.result is None:
            status = "stopped"
        elif result.error:
            status = "failed"
        else:
            enough = result.steps >= LEAST_STEPS and result.pairs_seen >= min(LEAST_PAIRS, training_pairs)
            status = "trained" if enough else "brief"
        rows.append(
            {
                "candidate": number,
                **trial.blueprint.to_dict(),
                "status": status,
                "rung": trial.rung,
                "steps": result.steps,
                "pairs_seen": result.pairs_seen,
                "seconds": round(result.seconds, 2),
                "score": result.score,
                "error": result.error,
            }
        )
    return rows
