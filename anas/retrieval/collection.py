"""Texts that are prepared for matching, and their retriever."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from anas.model.matcher import Matcher
from anas.retrieval.arrays import Positions, Scores
from anas.retrieval.encoders.choice import EncoderName, choose_encoder
from anas.retrieval.memory import Memory
from anas.retrieval.progress import Spread
from anas.retrieval.retrievers.base import Retriever
from anas.retrieval.retrievers.fusion import Fusion, weight_of_meaning
from anas.retrieval.retrievers.vectors import Vectors
from anas.retrieval.retrievers.words import Words
from anas.text.differences import is_typo, without_numbers
from anas.text.folding import fold
from anas.text.preparation import Preparation

NO_TEXT = -1
TYPO_SIMILARITY = 0.95


class Collection:
    """Rows whose texts are the same once prepared are copies, and share one position.

    The positions follow the texts' alphabetical order, so nothing depends on the order of the rows.

    >>> collection = Collection(texts)
    >>> left, right, similarity = collection.retriever.nearest(6)
    >>> texts[collection.first_rows[left[0]]], texts[collection.first_rows[right[0]]]
    """

    def __init__(
        self,
        texts: Sequence[str],
        encoder: EncoderName = "auto",
        *,
        matcher: Matcher | None = None,
        ignore_numbers: bool = False,
        remember: bool = False,
        spread: Spread = map,
    ) -> None:
        """With `remember`, vectors and scores are kept in the cache for a later run on the same texts.

        `matcher` may hold the encoder.
        """
        self.spread = spread
        cleaned = Preparation.learn(texts)[1]
        keys = [without_numbers(fold(text)) if ignore_numbers else fold(text) for text in cleaned]
        spellings: dict[str, str] = {}
        for key, text in zip(keys, cleaned, strict=True):
            spellings[key] = min(text, spellings.get(key, text))
        self.folded = sorted(filter(None, spellings))
        """What retrievers read."""
        self.cleaned = [spellings[key] for key in self.folded]
        """What a trained model reads."""
        positions = dict(zip(self.folded, range(len(self.folded)), strict=True))
        self.positions: Positions = np.array([positions.get(key, NO_TEXT) for key in keys], np.int64)
        """For each row, the position of its text, or `NO_TEXT`."""
        self.first_rows: Positions = np.unique(self.positions, return_index=True)[1][int("" in spellings) :]
        """For each position, the first row that has its text."""
        self.encoder = choose_encoder(encoder, self.folded, matcher) if len(self.folded) > 1 else None
        sources = chain([self.encoder.digest if self.encoder else "", str(ignore_numbers)], self.cleaned)
        self.memory = Memory.of(sources) if remember else Memory()

    def __len__(self) -> int:
        return len(self.folded)

    @cached_property
    def words(self) -> Words:
        return Words(self.folded)

    @cached_property
    def retriever(self) -> Retriever:
        words = self.words
        if (encoder := self.encoder) is None:
            return words
        vectors = Vectors(self.memory.vectors(encoder, self.folded, self.spread))
        return Fusion(words, vectors, weight_of_meaning(encoder.trust, words.share_of_codes))

    def similarity(self, left: Positions, right: Positions) -> Scores:
        return forgive_typos(self.folded, left, right, self.retriever.similarity(left, right))


def forgive_typos(folded: Sequence[str], left: Positions, right: Positions, similarity: Scores) -> Scores:
    """A typo makes a rare word, which outweighs the rest of a short text and misleads an encoder.

    The result is rounded as it is printed, so that the same words reach a threshold of 1.
    """
    forgiven = similarity.round(6)
    for pair, (a, b) in enumerate(zip(left.tolist(), right.tolist(), strict=True)):
        if is_typo(folded[a], folded[b]):
            forgiven[pair] = max(forgiven[pair], TYPO_SIMILARITY)
    return forgiven
