"""How alike texts are to what needs no labels, and how far a trained model may overrule that."""

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.features.batches import batch_with, group_by_length
from anas.features.overlap import RARE_WORDS_SHARED
from anas.features.texts import TokenizedTexts
from anas.model.manifest import SAYS

MOST_PAIRS = 2000
STANDARD_ERRORS = 2
"""The model was chosen on the same pairs, so a lead of one is likely luck."""


def untrained_shares(texts: TokenizedTexts, pairs: NDArray[np.integer]) -> dict[str, NDArray[np.float64]]:
    """From 0 to 1 for each pair: by its shared `words` and, if there is one, by the frozen `encoder`."""
    words = np.empty(len(pairs))
    for rows in group_by_length(texts.lengths[pairs], 256, 8192):
        overlap = batch_with(["overlap"], texts, pairs[rows])["overlap"]
        words[rows] = overlap[:, RARE_WORDS_SHARED].mean(axis=1)
    shares = {"words": words}
    if texts.sentence_vectors.shape[1]:
        shares["encoder"] = (1 + texts.sentence_vectors[pairs].prod(axis=1).sum(axis=1)) / 2
    return {name: each.clip(0, 1) for name, each in shares.items()}


def earned_say(corpus: Corpus, shares: NDArray[np.float64]) -> float:
    """The least say with which a model ranks held-out pairs about as well as with any.

    `shares` are its answers for the start of `corpus.judged`, with NaN where it has none.
    """
    rows = np.flatnonzero(np.isfinite(shares))[:MOST_PAIRS]
    pairs, targets = corpus.judged[rows], corpus.targets(corpus.judged[rows])
    untrained = untrained_shares(corpus.texts, pairs[:, :2])
    # As a collection's similarity: the squared cosine beside the words.
    similarity = untrained["words"]
    if "encoder" in untrained:
        similarity = (similarity + (2 * untrained["encoder"] - 1).clip(0) ** 2) / 2
    # The say is the share of the similarity that the model can take away.
    blends = {say: similarity * (1 - say * (1 - shares[rows])) for say in SAYS}
    scores = {say: corpus.task.validation(pairs[:, 0], targets, each)[0] or 0 for say, each in blends.items()}
    enough = max(scores.values()) - STANDARD_ERRORS * corpus.task.noise(targets)
    return min(say for say in SAYS if not scores[say] < enough)
