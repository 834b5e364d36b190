"""The cosine of all-MiniLM-L6-v2 in ONNX Runtime."""

from anas.data.sources import locate_encoder
from anas.features.encoder import SentenceEncoder


def fit(train, validation, deadline, folder):
    encoder = SentenceEncoder.open(locate_encoder("all-MiniLM-L6-v2", wanted=True))

    def score(pairs):
        encoder.forget()
        vectors = encoder.encode([text for pair in pairs for text in pair])
        return (vectors[::2] * vectors[1::2]).sum(axis=1)

    return score, 1
