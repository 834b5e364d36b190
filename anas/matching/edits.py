"""Pairs with some of their words taken out, for asking a scorer what it would have said then."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anas.matching.candidates import Candidates, PositionPairs, Ranking
from anas.matching.collection import few_words
from anas.retrieval.arrays import Positions
from anas.retrieval.memory import Memory


class EditedText(NamedTuple):
    origin: int
    """The position of the text that it was made from."""
    cleaned: str
    cells: tuple[str, ...]
    has_vector: bool = True
    """It keeps the vector of its origin or has none, since encoding it would cost more than all else."""


class Edits:
    """Edited pairs. They keep their origins' rivals, and words keep their rarity in the collection."""

    def __init__(self, candidates: Candidates, pairs: Sequence[tuple[EditedText, EditedText]]) -> None:
        """Prepare the edited texts for comparing.

        Args:
            candidates: Those of the collection that the texts come from.
            pairs: Each is a pair of that collection after one edit.
        """
        edited = sorted({text for pair in pairs for text in pair})
        positions = {text: position for position, text in enumerate(edited)}
        origins = np.array([text.origin for text in edited])
        whole = candidates.texts
        folded = [whole.fold(text.cleaned) for text in edited]
        memos = [
            whole.memo(text.origin) if text.cleaned == whole.cleaned[text.origin] else {} for text in edited
        ]
        has_vector = np.array([text.has_vector for text in edited])
        texts = replace(
            whole,
            cleaned=[text.cleaned for text in edited],
            folded=folded,
            words=few_words(folded, memos, whole.words.lexicon),
            vectors=whole.vectors and whole.vectors.take(origins, has_vector),
            cells={name: [text.cells[place] for text in edited] for place, name in enumerate(whole.cells)},
            memo=memos.__getitem__,
        )
        own = PositionPairs(*np.array([[positions[text] for text in pair] for pair in pairs]).T)

        def inherited(rankings: tuple[Ranking, Ranking]) -> tuple[Ranking, Ranking]:
            return _Inherited(rankings[0], origins), _Inherited(rankings[1], origins)

        self.candidates = Candidates(
            texts,
            candidates.job,
            own,
            sides=own,
            across=inherited(candidates.across),
            within=inherited(candidates.within),
            memory=Memory(),
        )
        """The edited texts, and their pairs."""
        self.originals = PositionPairs(origins[own.left], origins[own.right])
        """For each of those, the pair of the collection that it was made from."""


class _Inherited(Ranking):
    def __init__(self, ranking: Ranking, origins: Positions) -> None:
        self._ranking = ranking
        self._origins = origins

    def rivals(self, texts: Positions, partners: Positions) -> NDArray[np.float32]:
        return self._ranking.rivals(self._origins[texts], self._origins[partners])
