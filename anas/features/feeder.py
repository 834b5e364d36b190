"""From pairs of texts to the inputs of a model's networks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .batches import Batch, make_batch, with_vectors
from .encoder import SentenceEncoder
from .featurizer import Featurizer
from .similarity import Meanings
from .texts import TokenizedTexts
from .tokens import Tokens
from .word_table import WordTable

Interpret = Callable[[Sequence[str], NDArray[np.integer]], Meanings]


@dataclass(frozen=True)
class Prepared:
    """Pairs in which each distinct text and word has been worked on once."""

    featurizer: Featurizer
    words: list[str]
    texts: TokenizedTexts
    pairs: NDArray[np.intp]

    @cached_property
    def _unranked_vectors(self) -> NDArray[np.float32]:
        unranked = np.flatnonzero(self.texts.ranks == 0).tolist()
        return self.featurizer.vectors_of([self.words[index] for index in unranked])

    def words_from(self, table: WordTable) -> NDArray[np.float32]:
        return table.lookup(self.texts.ranks, self._unranked_vectors)

    def for_onnx(self, table: Path) -> Batch:
        """All that the graph may take of the member whose .npy file is `table`."""
        batch = make_batch(self.texts, self.pairs, compared=True)
        return batch | {"words": self.words_from(WordTable.load(table))}

    def for_keras(self) -> Batch:
        batch = make_batch(self.texts, self.pairs, compared=True)
        return with_vectors(batch, self.featurizer.vectors_of(self.words), self.texts.ranks)


@dataclass(frozen=True)
class Feeder:
    featurizer: Featurizer
    interpret: Interpret | None = None
    """The sentence encoder, where the model has one."""

    @classmethod
    def load(cls, folder: Path) -> "Feeder":
        encoder = SentenceEncoder.load(folder)
        return cls(Featurizer.load(folder), encoder.interpret if encoder else None)

    def prepare(self, pairs: Sequence[Sequence[str]]) -> Prepared:
        numbers: dict[str, int] = {}
        rows = np.array([[numbers.setdefault(text, len(numbers)) for text in pair] for pair in pairs])
        tokens = Tokens.of(list(numbers), self.featurizer.max_tokens)
        texts = self.featurizer.describe(
            tokens, rows, self.interpret(list(numbers), rows) if self.interpret else None
        )
        return Prepared(self.featurizer, tokens.words, texts, rows)
