"""Word-vector files: GloVe, word2vec and fastText, read once and then mapped from a binary cache."""

from anas.data.vectors.store import WordVectors, open_vectors

__all__ = ["WordVectors", "open_vectors"]
