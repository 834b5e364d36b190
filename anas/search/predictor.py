"""A `PairwiseRanker` that follows a search, and picks the candidate that most deserves training."""

import heapq
from collections.abc import Sequence
from typing import TYPE_CHECKING

from anas.errors import AnasError
from anas.ranking import LEARNERS
from anas.search.axes import History, Params, Ranges
from anas.search.vectoriser import vectorise

if TYPE_CHECKING:
    from anas.ranking.ranker import PairwiseRanker

FEWEST_SCORES = 6
MAX_PAIRS = 400
RIVALS = 2


class Predictor:
    def __init__(self, learner: str, *, seed: int) -> None:
        if learner not in LEARNERS:
            raise AnasError(f"the predictor must be one of {', '.join(LEARNERS)}, but is {learner!r}.")
        self.learner = learner
        self.seed = seed
        self._last_fit: tuple[Ranges, History, PairwiseRanker] | None = None

    def order(self, ranges: Ranges, history: History, candidates: Sequence[Params]) -> Sequence[int]:
        """Their indices, by how they should fare against the leaders; unchanged if too little is known."""
        known = history[: _milestone(len(history))]
        if len(candidates) == 1 or not ranges or len({score for _, score in known}) < 2:
            return range(len(candidates))
        leaders = [params for params, _ in heapq.nlargest(RIVALS, known, key=lambda scored: scored[1])]
        ranker = self._ranker(ranges, known)
        return list(ranker.order(vectorise(ranges, candidates), rivals=vectorise(ranges, leaders)))

    def _ranker(self, ranges: Ranges, known: History) -> "PairwiseRanker":
        from anas.ranking.ranker import PairwiseRanker

        last = self._last_fit
        if last and last[:2] == (ranges, known):
            return last[2]
        params, scores = zip(*known, strict=True)
        ranker = PairwiseRanker(self.learner, max_pairs=MAX_PAIRS, random_state=self.seed % 2**32)
        self._last_fit = ranges, known, ranker.fit(vectorise(ranges, params), scores)
        return ranker


def _milestone(scores: int) -> int:
    """How many scores to learn from. Growing by a fifth keeps fits few, and the same after a resume."""
    reached = 0
    following = FEWEST_SCORES
    while following <= scores:
        reached = following
        following = following + following // 5
    return reached
