"""What decides whether two texts are duplicates: a trained model, or else their similarity."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import starmap

import numpy as np

from anas.model.matcher import Matcher
from anas.retrieval.arrays import Positions, Scores, distinct, find, pair_keys
from anas.retrieval.collection import Collection
from anas.retrieval.progress import parts, slices
from anas.tasks import Task
from anas.tasks.binary import Binary
from anas.text.differences import Difference, difference

SIMILARITY_THRESHOLD = 0.8
"""The default threshold with no model."""
SCREEN_FROM_TEXTS = 10_000
"""From this size on, one member of an ensemble settles the clear pairs."""
PAIRS_AT_ONCE = 32_768
_SCORED = np.dtype([("pair", np.int64), ("score", np.float64)])


class Judge(ABC):
    """It scores no pair twice, and through the collection's memory not even in another run."""

    score_kind: str
    task: Task = Binary()
    """Scores and thresholds run from 0 to 1 here. It puts them on the scale that the user knows."""
    threshold: float
    """The default."""
    neighbours: int
    """How many of each text's nearest it is asked about."""
    least_similarity: float
    """A neighbour under this is not worth scoring."""

    def __init__(self, collection: Collection, name: str) -> None:
        self.collection, self._name = collection, name
        known = collection.memory.recall(name)
        known = np.zeros(0, _SCORED) if known is None else known
        self.pairs: Positions = known["pair"].copy()
        """All that have been scored, in the form of `pair_keys` and in order."""
        self.pair_scores: Scores = known["score"].copy()
        self._kept = len(known)

    @abstractmethod
    def _score(self, batches: Iterable[tuple[Positions, Positions]]) -> Iterator[Scores]: ...

    def objection(self, left: int, right: int) -> Difference | None:
        """Why two texts are no duplicates whatever their score."""
        return None

    def scores(self, left: Positions, right: Positions) -> Scores:
        """Copies have a score of 1."""
        keys = pair_keys(left, right, size := len(self.collection))
        missing = distinct(keys[(left != right) & ~find(self.pairs, keys)[1]])
        if len(missing):
            new, places = np.zeros(len(missing)), np.searchsorted(self.pairs, missing)
            found = self._score(np.divmod(missing[part], size) for part in slices(len(new), PAIRS_AT_ONCE))
            for part in parts(len(new), PAIRS_AT_ONCE, "Scoring pairs"):
                new[part] = next(found)
            self.pairs = np.insert(self.pairs, places, missing)
            self.pair_scores = np.insert(self.pair_scores, places, new)
        return self.scores_so_far(left, right)

    def scores_so_far(self, left: Positions, right: Positions) -> Scores:
        """With 0 for a pair that has not been scored."""
        places, known = find(self.pairs, pair_keys(left, right, len(self.collection)))
        scores = np.where(left == right, 1.0, 0.0)
        scores[known] = self.pair_scores[places[known]]
        return scores

    def remember(self) -> None:
        if len(self.pairs) > self._kept:
            self.collection.memory.keep(
                self._name, np.rec.fromarrays([self.pairs, self.pair_scores], _SCORED)
            )


class SimilarityJudge(Judge):
    score_kind, threshold, least_similarity = "similarity", SIMILARITY_THRESHOLD, 0.0
    neighbours = 6

    def __init__(self, collection: Collection) -> None:
        super().__init__(collection, "similarities")
        self._difference = cache(
            lambda left, right: difference(collection.folded[left], collection.folded[right])
        )

    def _score(self, batches: Iterable[tuple[Positions, Positions]]) -> Iterator[Scores]:
        return starmap(self.collection.similarity, batches)

    def objection(self, left: int, right: int) -> Difference | None:
        return self._difference(min(left, right), max(left, right))


class ModelJudge(Judge):
    # With more, a model's mistakes on distant texts draw members away from their groups.
    neighbours, least_similarity = 3, 0.2

    def __init__(self, collection: Collection, matcher: Matcher, digest: str) -> None:
        super().__init__(collection, f"probabilities-{digest}")
        self.threshold, self.task = matcher.collection_threshold, matcher.task
        self.score_kind = "graded" if matcher.scale else "probability"
        screen_at = self.threshold if len(collection) >= SCREEN_FROM_TEXTS else None
        self._ask = partial(matcher.predict_proba, screen_at=screen_at)

    def _score(self, batches: Iterable[tuple[Positions, Positions]]) -> Iterator[Scores]:
        texts = self.collection.cleaned
        pairs = ([(texts[a], texts[b]) for a, b in np.transpose(batch).tolist()] for batch in batches)
        return (probabilities[:, 1] for probabilities in self.collection.spread(self._ask, pairs))


def choose_judge(collection: Collection, matcher: Matcher | None, digest: str = "") -> Judge:
    """`digest` tells one model's scores from another's in the collection's memory."""
    return SimilarityJudge(collection) if matcher is None else ModelJudge(collection, matcher, digest)
