"""A saved collection of texts that tells which of them are most like a new one."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from anas.collection import storage
from anas.collection.scoring import probabilities
from anas.errors import AnasError
from anas.model.matcher import load

CANDIDATES = 30


@dataclass(frozen=True)
class Match:
    id: str
    text: str
    score: float
    """The model's probability of a duplicate; with no model, the similarity."""
    similarity: float
    """The cosine of the two texts' words, weighted by rarity, from 0 to 1."""


class Index:
    """An index folder, opened. It never changes, so threads may share it.

    >>> anas.Index("tickets.index").query("The login page is blank", top=3)
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._contents = contents = storage.read(Path(path))
        self._matcher = None if contents.model is None else load(Path(path, contents.model))
        self._positions = {id: position for position, id in enumerate(contents.ids)}

    def __len__(self) -> int:
        return len(self._positions)

    @property
    def score_kind(self) -> str:
        """What `Match.score` is: "probability" with a model, else "similarity"."""
        return "similarity" if self._matcher is None else "probability"

    def query(self, text: str, *, top: int = 5, exclude: str | None = None) -> list[Match]:
        """Up to `top` matches, best first. `exclude` is the id of the text itself, if it is indexed."""
        if top < 1:
            raise AnasError(f"top is how many matches to return, at least 1, got {top}.")
        contents = self._contents
        similarities = contents.postings.similarities(text)
        if exclude in self._positions:
            similarities[self._positions[exclude]] = 0
        rows = np.flatnonzero(similarities)
        rows = rows[np.argsort(-similarities[rows], kind="stable")[: max(top, CANDIDATES)]]
        scores = similarities[rows]
        if self._matcher is not None:
            scores = probabilities(self._matcher, [(text, contents.texts[row]) for row in rows])
        return [
            Match(contents.ids[row], contents.texts[row], float(score), float(similarities[row]))
            for row, score in zip(rows[:top], scores[:top], strict=True)
        ]
