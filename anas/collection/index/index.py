"""A saved collection of texts that tells which of them are most like a new one."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from anas.collection.index import storage
from anas.collection.index.building import add_texts
from anas.collection.inputs import as_ids, as_texts
from anas.errors import AnasError
from anas.model.matcher import load

CANDIDATES = 30
MODEL_SAY = 0.3
"""The share of a similarity that the model can take away. One trained on few pairs must not overrule it."""


@dataclass(frozen=True)
class Match:
    id: str
    text: str
    score: float
    """What matches are ranked by, from 0 to 1: the similarity, lowered where the model has doubts."""
    similarity: float
    """The cosine of the two texts' words, weighted by rarity."""
    probability: float | None
    """The model's probability of a duplicate; None with no model."""


class Index:
    """An index folder, opened. The object never changes, so threads may share it.

    >>> anas.Index.build("tickets.index", ["Blank page at login", "Export is slow"], ids=[7, 8])
    >>> anas.Index("tickets.index").query("The login page is blank", top=3)
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._contents = contents = storage.read(Path(path))
        self._matcher = None if contents.model is None else load(Path(path, contents.model))
        self._rows = {id: row for row, id in enumerate(contents.ids)}

    @classmethod
    def build(
        cls,
        path: str | os.PathLike[str],
        texts: Iterable[str | None],
        *,
        ids: Iterable[str | int] | None = None,
        model: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Make an index at `path` or add to the one there, and open the result. A known id is replaced.

        Without `ids`, texts are numbered from 1, or on from the highest id. `model` is a model folder or
        a run folder, of which the index keeps a copy.
        """
        checked = as_texts(texts)
        add_texts(Path(path), checked, None if ids is None else as_ids(ids, len(checked)), model)
        return cls(path)

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def score_kind(self) -> str:
        """What `Match.score` is: "similarity" with no model, else "blend"."""
        return "similarity" if self._matcher is None else "blend"

    def text_of(self, id: str | int) -> str | None:
        """The text that is indexed under `id`, if any is."""
        row = self._rows.get(str(id))
        return None if row is None else self._contents.texts[row]

    def query(self, text: str, *, top: int = 5, exclude: str | int | None = None) -> list[Match]:
        """Up to `top` texts that share a word with `text`, best first. `exclude` is its own id."""
        if not isinstance(text, str):
            raise AnasError(f"expected one text to look for, got {text!r:.80}.")
        if not isinstance(top, int | np.integer) or top < 1:
            raise AnasError(f"top is the number of matches, a whole number from 1, got {top!r}.")
        ids, texts = self._contents.ids, self._contents.texts
        similarities = self._contents.postings.similarities(text)
        if exclude is not None and str(exclude) in self._rows:
            similarities[self._rows[str(exclude)]] = 0
        rows = _highest(similarities, max(top, CANDIDATES)).tolist()
        chances: list[float | None] = [None] * len(rows)
        if self._matcher is not None and rows:
            chances = self._matcher.predict_proba([(texts[row], text) for row in rows])[:, 1].tolist()
        matches = [
            Match(ids[row], texts[row], _blend(similarity, chance), similarity, chance)
            for row, similarity, chance in zip(rows, similarities[rows].tolist(), chances, strict=True)
        ]
        return sorted(matches, key=lambda match: -match.score)[:top]


def _blend(similarity: float, probability: float | None) -> float:
    return similarity if probability is None else similarity * (1 - MODEL_SAY * (1 - probability))


def _highest(values: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    """The positions of the highest values above zero; of equal ones, the first."""
    rows = np.flatnonzero(values)
    if len(rows) > count:
        rows = np.flatnonzero(values >= np.partition(values[rows], -count)[-count])
    return rows[np.argsort(-values[rows], kind="stable")[:count]]
