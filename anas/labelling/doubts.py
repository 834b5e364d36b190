"""What a cheap model makes of each labelled pair when it has not seen that label."""

import numpy as np
from scipy.special import expit

from anas.data.pairs import Pairs
from anas.labelling.candidates import Candidates
from anas.labelling.learner import Pool
from anas.retrieval.arrays import Scores
from anas.retrieval.collection import NO_TEXT, Collection


def left_out_probabilities(pairs: Pairs, targets: Scores, encoder: str) -> Scores:
    """Each from the page's regression, fitted to all the other pairs. It is 0.5 where a text is empty."""
    collection = Collection(pairs.left + pairs.right, encoder, remember=True)
    left, right = np.split(collection.positions, 2)
    usable, texts = (left != NO_TEXT) & (right != NO_TEXT), np.arange(len(collection))
    left, right, labels = left[usable], right[usable], targets[usable]
    pool = Pool(left, right, Candidates(collection, texts, texts).features(left, right))
    logits = np.zeros(len(pairs))
    logits[usable] = pool.prior.fit(pool.inputs, labels).held_out_logits(pool.inputs, labels)
    return np.asarray(expit(logits))
