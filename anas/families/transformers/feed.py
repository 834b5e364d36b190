"""The batches that a transformer trains and is scored on."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from anas.dataset.corpus import Corpus
from anas.families.transformers.design import Design
from anas.families.transformers.focus import Focus
from anas.features.batches import Batch
from anas.features.pieces import PieceReader, PieceRow, stacked
from anas.training.trainer import Logits, Rows

BATCHES_SORTED_AT_ONCE = 32
"""More would waste less on padding, but make each batch a less fair sample."""
SCORING_BATCH = 16
MOST_TEXTS_FOR_WORDS = 50_000


class PieceFeed:
    """Pairs are tokenized as they are drawn, since a short training sees few of them."""

    def __init__(
        self,
        corpus: Corpus,
        design: Design,
        random: np.random.Generator,
        *,
        focus: bool,
        own_words: NDArray[np.int64] | None = None,
    ) -> None:
        """`own_words` are those of a checkpoint that trains further. By default, the training text's."""
        self.corpus = corpus
        self._random = random
        self._reader = PieceReader(design.model.tokenizer, design.reading)
        self._table = design.model.table()
        self._word_vectors: dict[int, NDArray[np.float32]] = {}
        self._focus = Focus(corpus, wanted=focus)
        self._rows: dict[tuple[int, int], PieceRow] = {}
        if own_words is None:
            own_words = self._used_pieces() if design.words else np.zeros(0, np.int64)
        self.own_words = own_words
        """The ids whose vectors train."""
        self._slots = np.zeros(len(self._table), np.int32)
        self._slots[self.own_words] = 1 + np.arange(len(self.own_words))

    def batch_size(self, wanted: int) -> int:
        return wanted

    def epoch(self, most: int, batch_size: int) -> Iterator[Rows]:
        """Where pairs are skipped, others come up again in their place."""
        left = min(most, len(self.corpus.train))
        while True:
            drawn = self._random.permutation(self.corpus.train)
            for chunk in self._focus.chunks(drawn, batch_size * BATCHES_SORTED_AT_ONCE, self._random):
                self._rows.clear()
                chunk = chunk[:left]
                batches = self._by_length(chunk, batch_size)
                yield from (chunk[batches[index]] for index in self._random.permutation(len(batches)))
                left = left - len(chunk)
                if not left:
                    return

    def for_training(self, pairs: Rows) -> Batch:
        texts = np.array(pairs[:, :2])
        # A row has its texts in alphabetical order.
        swapped = [self.corpus.strings[left] > self.corpus.strings[right] for left, right in texts.tolist()]
        texts[swapped] = texts[swapped, ::-1]
        told = {"offsets": self._focus.offsets(pairs), "texts": texts, "groups": self._groups[texts]}
        return self.batch(pairs) | told

    def score(self, predict: Callable[[Batch], Logits], pairs: Rows) -> Logits:
        logits = np.empty(len(pairs), np.float32)
        for some in self._by_length(pairs, SCORING_BATCH):
            logits[some] = predict(self.batch(pairs[some]))
        return logits

    def batch(self, pairs: Rows) -> Batch:
        """The inputs of a `PairTransformer`."""
        batch = stacked(self._read(pairs))
        ids = batch["ids"]
        return batch | {"words": self._vectors_of(ids), "slots": self._slots[ids]}

    def _vectors_of(self, ids: NDArray[np.int32]) -> NDArray[np.float32]:
        pieces = ids.ravel().tolist()
        if new := list(set(pieces) - self._word_vectors.keys()):
            self._word_vectors.update(zip(new, self._table[new], strict=True))
        return np.array([self._word_vectors[piece] for piece in pieces]).reshape(*ids.shape, -1)

    def _read(self, pairs: Rows) -> list[PieceRow]:
        keys = [(left, right) for left, right in pairs[:, :2].tolist()]
        strings = self.corpus.strings
        new = [key for key in keys if key not in self._rows]
        rows = self._reader.pairs([(strings[left], strings[right]) for left, right in new])
        self._rows.update(zip(new, rows, strict=True))
        return [self._rows[key] for key in keys]

    def _by_length(self, pairs: Rows, size: int) -> list[NDArray[np.intp]]:
        order = np.argsort([len(row.ids) for row in self._read(pairs)], kind="stable")
        # All but one are full, since each new shape of batch costs time and memory.
        return np.split(order, range(size, len(pairs), size))

    def _used_pieces(self) -> NDArray[np.int64]:
        numbers = np.unique(self.corpus.train[:, :2])[:MOST_TEXTS_FOR_WORDS].tolist()
        texts = self._reader.texts(self.corpus.strings[number] for number in numbers)
        return np.array(sorted({piece for text in texts for piece in text.ids}), np.int64)

    @cached_property
    def _groups(self) -> NDArray[np.int32]:
        """For each text, a number that it shares with those that a chain of duplicates leads to."""
        train = self.corpus.train
        size = len(self.corpus.strings)
        left, right, _ = train[self.corpus.targets(train) > 0.5].T
        links = coo_array((np.ones(len(left)), (left, right)), shape=(size, size))
        return np.asarray(connected_components(links, directed=False)[1], np.int32)
