"""Word vectors learned from the training text, for when there are no pretrained ones."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from anas.features.featurizer import hashed_vectors
from anas.features.tokens import PADDING

DIMENSIONS = 128
MOST_WORDS = 20_000
MOST_WORD_PAIRS = 50_000_000
LENGTH = 6.0
"""About that of a GloVe vector, so that the same learning rates suit both."""


def learn_vectors(words: list[str], texts: NDArray[np.int32]) -> tuple[dict[str, int], NDArray[np.float32]]:
    """Factorise the positive pointwise mutual information of words that share a text.

    `texts` holds positions in `words`, padded with 0. Returns the commonest words' rows, and the table.
    """
    if not texts.any():
        return {PADDING: 0}, np.full((1, DIMENSIONS), LENGTH / DIMENSIONS**0.5, np.float32)
    word_pairs = np.cumsum(np.count_nonzero(texts, axis=1) ** 2)
    texts = texts[: np.searchsorted(word_pairs, MOST_WORD_PAIRS) + 1]
    text, slot = np.nonzero(texts)
    occurs = sparse.csc_array((np.ones(len(text), np.float32), (text, texts[text, slot]))).sign()
    counts = occurs.sum(axis=0)
    common = np.argsort(-counts, kind="stable")[: min(MOST_WORDS, np.count_nonzero(counts))]

    together = (occurs[:, common].T @ occurs[:, common]).tocoo()
    totals = together.sum(axis=1)
    # The power keeps rare neighbours from dominating.
    context = totals**0.75 / (totals**0.75).sum()
    together.data = np.log(together.data / totals[together.row] / context[together.col]).clip(min=0)
    together.data[together.row == together.col] = 0
    together.eliminate_zeros()
    basis, weights, _ = randomized_svd(together.tocsr(), DIMENSIONS, n_iter=2, random_state=0)
    meaning = np.pad(normalize(basis * np.sqrt(weights)), [(0, 0), (0, DIMENSIONS - len(weights))])

    kept = [words[index] for index in common]
    # Names and numbers occur in the same company; their spelling keeps them apart.
    table = normalize(meaning + 0.5 * normalize(hashed_vectors(kept, DIMENSIONS)))
    return {word: row for row, word in enumerate(kept)}, (LENGTH * table).astype(np.float32)
