"""The cosine of all-MiniLM-L6-v2 in ONNX Runtime, with the most accurate cut on validation pairs."""

import numpy as np

from anas.data.sources import locate_encoder
from anas.features.encoder import SentenceEncoder

TUNING_PAIRS = 4000


def fit(train, validation, deadline, folder):
    encoder = SentenceEncoder.open(locate_encoder("all-MiniLM-L6-v2", wanted=True))

    def score(pairs):
        encoder.forget()
        vectors = encoder.encode([text for pair in pairs for text in pair])
        return (vectors[::2] * vectors[1::2]).sum(axis=1)

    cosines, labels = score(validation.texts()[:TUNING_PAIRS]), validation.labels[:TUNING_PAIRS]
    return score, float(max(cosines, key=lambda cut: np.mean((cosines >= cut) == labels))), 1
