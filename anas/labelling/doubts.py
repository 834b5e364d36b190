"""What the general matcher makes of each labelled pair, once all the other labels have taught it."""

import numpy as np

from anas.data.pairs import Pairs
from anas.matching.candidates import PositionPairs
from anas.matching.collection import NO_TEXT
from anas.matching.pipeline import Pipeline
from anas.matching.records import Records
from anas.matching.scorers.base import sigmoid
from anas.matching.scorers.taught import Teacher, features
from anas.retrieval.arrays import Scores
from anas.retrieval.encoders.choice import EncoderName


def left_out_probabilities(labelled: Pairs, targets: Scores, encoder: EncoderName) -> Scores:
    """They are 0.5 where a text is empty."""
    records = Records.of_texts(labelled.left + labelled.right)
    collection, scorer = Pipeline(encoder=encoder, remember=True).score(records)
    pairs = PositionPairs(*np.split(collection.positions, 2))
    have_texts = (pairs.left != NO_TEXT) & (pairs.right != NO_TEXT)
    found = features(scorer, pairs.take(have_texts))
    logits = np.zeros(len(labelled))
    logits[have_texts] = Teacher(found).held_out_logits(found, targets[have_texts])
    return sigmoid(logits)
