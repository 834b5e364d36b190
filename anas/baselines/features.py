"""A pair as one row of numbers, for learners that read no text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from anas.dataset.encoding import PAPER_TOKENS
from anas.features.batches import group_by_length
from anas.features.featurizer import RANKED_WORDS, Featurizer
from anas.features.feeder import Feeder, Prepared
from anas.features.overlap import compare
from anas.features.similarity import unit
from anas.features.texts import TokenizedTexts

PAIRS_AT_ONCE = 16_384
TOPICS = 12

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class BaselineFeatures:
    featurizer: Featurizer
    kind: str
    """`paper` or `engineered`."""

    def of(self, pairs: list[tuple[str, str]]) -> Floats:
        describe = _token_ids if self.kind == "paper" else self._engineered
        chunks = (pairs[start : start + PAIRS_AT_ONCE] for start in range(0, len(pairs), PAIRS_AT_ONCE))
        return np.concatenate([describe(Feeder(self.featurizer).prepare(chunk)) for chunk in chunks])

    @cached_property
    def _topics(self) -> Floats:
        """The directions in which the vectors of the common words differ most."""
        vectors = unit(self.featurizer.vectors_of(self.featurizer.words[:5000]))
        return np.asarray(np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False).Vh[:TOPICS].T)

    def _engineered(self, prepared: Prepared) -> Floats:
        texts = prepared.texts
        words = unit(self.featurizer.vectors_of(prepared.words))
        batches = group_by_length(texts.lengths[prepared.pairs], 256, 8192)
        rows = [
            np.column_stack([compare(texts, pairs)["overlap"], *self._by_vectors(texts, words, pairs)])
            for pairs in (prepared.pairs[batch] for batch in batches)
        ]
        return np.concatenate(rows, dtype=np.float32)[np.concatenate(batches).argsort()]

    def _by_vectors(self, texts: TokenizedTexts, words: Floats, pairs: NDArray[np.intp]) -> list[Floats]:
        """The same for both orders of a pair."""
        ids = [texts.tokens(side) for side in pairs.T]
        vectors = [words[each] for each in ids]
        weights = [texts.rarity[each] * (each > 0) for each in ids]
        plain = [unit(each.sum(axis=1)) for each in vectors]
        weighted = [unit((w[:, None] ** 2 @ v)[:, 0]) for w, v in zip(weights, vectors, strict=True)]
        cosines = vectors[0] @ vectors[1].transpose(0, 2, 1)
        gaps = [weight * (1 - cosines.max(axis=2 - side)) for side, weight in enumerate(weights)]
        each_side = [
            np.column_stack([gap.sum(axis=1) / (weight.sum(axis=1) + 1e-6), gap.sum(axis=1), gap.max(axis=1)])
            for gap, weight in zip(gaps, weights, strict=True)
        ]
        left, right = (each @ self._topics for each in weighted)
        return [
            *((first * second).sum(axis=1) for first, second in (plain, weighted)),
            *np.sort(each_side, axis=0),
            left + right,
            np.abs(left - right),
        ]


def _token_ids(prepared: Prepared) -> Floats:
    """Both texts' words, numbered by frequency and padded, as the paper's baselines got them."""
    texts = prepared.texts
    ids = texts.ids[:, :PAPER_TOKENS]
    numbers = np.zeros((len(ids), PAPER_TOKENS), np.float32)
    numbers[:, : ids.shape[1]] = np.where(texts.ranks > 0, texts.ranks, RANKED_WORDS + 1)[ids] * (ids > 0)
    return numbers[prepared.pairs].reshape(len(prepared.pairs), -1)
