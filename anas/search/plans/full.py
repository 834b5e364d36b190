"""The paper's protocol: no shortcut, and one winner."""

from collections.abc import Sequence

from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget
from anas.search.plans.base import Plan, Situation, Step, timed
from anas.tools.clock import format_duration


class FullTraining(Plan):
    """Every candidate trains for all epochs, exactly as its settings say."""

    members = range(1, 2)

    def next_step(self, situation: Situation) -> Step | None:
        if situation.left <= 0 and situation.standings.leaders():
            return None
        candidate = situation.propose(0, True, 0.0)
        budget = Budget(pairs=self.data.pairs * self.epochs)
        return Step(0, candidate, timed(budget, situation.left)) if candidate else None

    def stage(self, rung: int) -> str:
        return "training each in full"

    def announcement(self, pool: Sequence[Candidate], workers: int) -> str:
        seconds = sum(map(self.cost, pool)) * self.data.pairs * self.epochs / max(1, workers)
        spelled = f"{seconds / 86400:.0f} days" if seconds > 172_800 else format_duration(seconds)
        return (
            f"The published protocol trains {len(pool):,} candidates for {self.epochs} epochs each. "
            f"Its estimated duration on CPUs is about {spelled}.\n"
            "The quick alternative: anas search --space paper --strategy grid-random --time 20m"
        )
