"""Word-vector files: GloVe, word2vec and fastText, read once and then mapped from a binary cache."""

from anas.data.vectors.store import Vectors, open_vectors

__all__ = ["Vectors", "open_vectors"]
