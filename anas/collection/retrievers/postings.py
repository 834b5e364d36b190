"""Texts as unit vectors of terms weighted by rarity, stored term by term. It needs NumPy alone.

Saved indexes depend on these rules: changing them needs a new index format.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from anas.features.tokens import tokenize

LEAD_WORDS = 20
"""A ticket opens with its title, so this many words count twice."""
_ENDING = re.compile(r"(?<=[a-z]{3})(ing|ed|ies|es|e|(?<!s)s|ly|y)$")


def _stem(word: str) -> str:
    return _ENDING.sub("", word)


def _terms(text: str, stem: Callable[[str], str] = _stem) -> list[str]:
    tokens = tokenize(text)
    # Punctuation and symbols count only in a text that has nothing else.
    stems = [stem(token) for token in tokens if token[0].isalnum()] or tokens
    return stems + stems[:LEAD_WORDS]


@dataclass(frozen=True, eq=False)
class Postings:
    """An inverted index: term `t` is in the texts `rows[starts[t] : starts[t + 1]]`, with those `weights`."""

    size: int
    terms: dict[str, int]
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Postings":
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        found, lengths, stem = array("q"), [], cache(_stem)
        for text in texts:
            found.extend(map(numbers.__getitem__, words := _terms(text, stem)))
            lengths.append(len(words))
        size = len(texts)
        cells = np.asarray(found) * size + np.repeat(np.arange(size), lengths)
        cells, repeats = np.unique(cells, return_counts=True)
        terms, rows = np.divmod(cells, size)
        starts = np.searchsorted(terms, np.arange(len(numbers) + 1))
        weights = _weigh(repeats, np.diff(starts)[terms], size)
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        return cls(size, dict(numbers), starts, rows.astype(np.int32), weights.astype(np.float32))

    def similarities(self, text: str) -> NDArray[np.float32]:
        """Shape (size,): the exact cosine of `text` and each stored text."""
        repeats = Counter(_terms(text))
        numbers = np.array([self.terms.get(term, -1) for term in repeats], np.intp)
        starts = self.starts[numbers]
        # An unknown term has an empty list, and still lengthens the vector.
        stops = np.where(numbers < 0, starts, self.starts[numbers + 1])
        weights = _weigh(np.array(list(repeats.values())), stops - starts, self.size)
        total = np.zeros(self.size, np.float32)
        for start, stop, weight in zip(
            starts, stops, (weights / np.linalg.norm(weights)).tolist(), strict=True
        ):
            np.add.at(total, self.rows[start:stop], weight * self.weights[start:stop])
        return np.minimum(total, 1, out=total)


def _weigh(repeats: NDArray[np.int64], texts_with_term: NDArray[np.int64], size: int) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = (1 + np.log(repeats)) * (1 + np.log((1 + size) / (1 + texts_with_term)))
    return weights
