"""One training of one candidate, and what all of them say about each candidate."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from anas.runs.candidate import Candidate
from anas.runs.jobs import Result, Training

LEAST_STEPS = 30
LEAST_PAIRS = 4000
"""A candidate counts as trained after so many steps and pairs, or all pairs that there are."""
FIRST_STEPS = -1
"""The rung of the short trial among starting models. It lies below every whole training."""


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
    def candidate(self) -> Candidate:
        return self.job.candidate

    @property
    def score(self) -> float:
        """Minus infinity until it has one, so that a failure never ranks."""
        return -float("inf") if self.result is None or self.result.score is None else self.result.score

    def is_brief(self, training_pairs: int) -> bool:
        """Whether it trained too little for its score to say much."""
        result = self.result or Result()
        # What is too costly for folds starts pretrained, and learns from far fewer pairs.
        least = 0 if self.job.budget.held_out else min(LEAST_PAIRS, training_pairs)
        return self.rung == FIRST_STEPS or result.steps < LEAST_STEPS or result.pairs_seen < least


def candidate_rows(
    trials: Iterable[Trial], training_pairs: int, settings: Iterable[str] = ()
) -> list[dict[str, Any]]:
    """A row for each candidate that was started, with its longest training. All have the same columns."""
    latest: dict[Candidate, Trial] = {}
    for trial in trials:
        if trial.result or trial.candidate not in latest:
            latest[trial.candidate] = trial
    rows = []
    columns = dict.fromkeys([*settings, *(name for each in latest for name in each.settings)])
    for number, trial in enumerate(latest.values(), 1):
        result = trial.result or Result()
        if trial.result is None:
            status = "stopped"
        elif result.error:
            status = "failed"
        else:
            status = "brief" if trial.is_brief(training_pairs) else "trained"
        rows.append(
            {
                "candidate": number,
                **columns,
                **trial.candidate.settings,
                "status": status,
                "rung": trial.rung,
                "steps": result.steps,
                "pairs_seen": result.pairs_seen,
                "seconds": round(result.seconds, 2),
                "score": result.score,
                "error": result.error,
                "family": trial.candidate.family,
                "trained_batch_size": result.batch_size,
            }
        )
    return rows


def trial_row(trial: Trial, training_pairs: int) -> dict[str, Any]:
    """Like a candidate's row, but numbered as in the journal."""
    [row] = candidate_rows([trial], training_pairs)
    del row["candidate"]
    return {"trial": trial.number, **row}
