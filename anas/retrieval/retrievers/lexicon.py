"""How rare a collection's words are."""

from collections.abc import Callable, Collection, Iterable

from anas.retrieval.arrays import Scores
from anas.retrieval.retrievers.terms import stem

MOST_KEPT = 200_000


class Lexicon:
    """Keeps the rarities that it has looked up, since an index has them on disk. Threads may share it."""

    def __init__(self, look_up: Callable[[list[str]], Scores], highest: float) -> None:
        """`look_up` gives the rarities of terms, and `highest` is that of the collection's rarest."""
        self._look_up = look_up
        self._highest = highest
        self._known: dict[str, float] = {}

    def rarities(self, terms: Collection[str]) -> list[float]:
        if len(self._known) > MOST_KEPT:
            self._known = {}
        known = self._known
        if missing := [term for term in terms if term not in known]:
            known.update(zip(missing, self._look_up(missing).tolist(), strict=True))
        return [known[term] for term in terms]

    def relative_rarities(self, words: Iterable[str]) -> list[float]:
        """From near 0 for a word of every text to 1 for the rarest, and for one that no text has."""
        highest = self._highest
        return [each / highest if each < highest else 1.0 for each in self.rarities(list(map(stem, words)))]
