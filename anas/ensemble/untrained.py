"""The similarities that need no labels, and how far a trained model may overrule them."""

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.features.batches import batch_with, group_by_length
from anas.features.overlap import RARE_WORDS_SHARED
from anas.features.texts import TokenizedTexts
from anas.model.manifest import INFLUENCES

MOST_PAIRS = 2000
STANDARD_ERRORS = 2
"""The standard errors of a real lead. The model was chosen on the same pairs, so one is likely luck."""


def untrained_shares(texts: TokenizedTexts, pairs: NDArray[np.integer]) -> dict[str, NDArray[np.float64]]:
    """Each pair's similarity from 0 to 1: by shared `words` and, if there is one, by the frozen `encoder`."""
    words = np.empty(len(pairs))
    for rows in group_by_length(texts.lengths[pairs], 256, 8192):
        overlap = batch_with(["overlap"], texts, pairs[rows])["overlap"]
        words[rows] = overlap[:, RARE_WORDS_SHARED].mean(axis=1)
    shares = {"words": words}
    if texts.sentence_vectors.shape[1]:
        shares["encoder"] = (1 + texts.sentence_vectors[pairs].prod(axis=1).sum(axis=1)) / 2
    return {name: each.clip(0, 1) for name, each in shares.items()}


def fit_influence(corpus: Corpus, shares: NDArray[np.float64]) -> float:
    """Choose how much a model counts beside the similarity, by how well each blend ranks held-out pairs.

    Of the blends that are within noise of the best, the one with the least influence wins.

    `shares` are its answers for the start of `corpus.judged`, with NaN where it has none.
    """
    rows = np.flatnonzero(np.isfinite(shares))[:MOST_PAIRS]
    pairs = corpus.judged[rows]
    targets = corpus.targets(corpus.judged[rows])
    untrained = untrained_shares(corpus.texts, pairs[:, :2])
    # The same similarity as in a collection: the mean of the shared words and the squared cosine.
    similarity = untrained["words"]
    if "encoder" in untrained:
        similarity = (similarity + (2 * untrained["encoder"] - 1).clip(0) ** 2) / 2
    # The influence is the share of the similarity that the model can take away.
    blends = {influence: similarity * (1 - influence * (1 - shares[rows])) for influence in INFLUENCES}
    scores = {
        influence: corpus.task.validation(pairs[:, 0], targets, each)[0] or 0
        for influence, each in blends.items()
    }
    enough = max(scores.values()) - STANDARD_ERRORS * corpus.task.noise(targets)
    return min(influence for influence in INFLUENCES if not scores[influence] < enough)
