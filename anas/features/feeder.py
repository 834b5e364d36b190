"""From pairs of texts to the inputs of a model's networks."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .batches import SIDES, Batch, make_batch
from .encoder import SentenceEncoder
from .featurizer import Featurizer
from .pieces import InputFormat, PieceReader
from .similarity import Meanings
from .texts import TokenizedTexts
from .word_table import WordTable

Interpret = Callable[[Sequence[str], NDArray[np.integer]], Meanings]


@dataclass(frozen=True)
class Prepared:
    """Pairs in which each distinct text and word has been worked on once."""

    featurizer: Featurizer
    strings: list[str]
    words: list[str]
    texts: TokenizedTexts
    pairs: NDArray[np.intp]
    """Positions in `strings`, and in `texts`."""
    cut: NDArray[np.bool_]
    """Which texts have more tokens than the limit."""

    @cached_property
    def _unranked_vectors(self) -> NDArray[np.float32]:
        unranked = np.flatnonzero(self.texts.ranks == 0).tolist()
        return self.featurizer.vectors_of([self.words[index] for index in unranked])

    def words_from(self, table: WordTable) -> NDArray[np.float32]:
        return table.lookup(self.texts.ranks, self._unranked_vectors)

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        """(words, dimensions)"""
        return self.featurizer.vectors_of(self.words)

    def for_keras(self) -> Batch:
        """All that a member's Keras model may take."""
        batch = make_batch(self.texts, self.pairs, compared=True, ordered=True)
        for side in SIDES:
            batch |= {f"{side}_vectors": self.vectors, f"{side}_ranks": self.texts.ranks}
        return batch

    def for_onnx(self, table: Path) -> Batch:
        """All that a member's graph may take. `table` is its .npy file, which only a network has."""
        tokenizer = table.with_suffix(".tokenizer.json")
        if tokenizer.exists():
            reading = InputFormat(**json.loads(table.with_suffix(".json").read_bytes())["reading"])
            reader = PieceReader(tokenizer.read_bytes(), reading)
            return reader.inputs(reader.rows([[self.strings[text] for text in pair] for pair in self.pairs]))
        batch = self.for_keras()
        if table.exists():
            batch["words"] = self.words_from(WordTable.load(table, mapped=True))
        return batch

    def for_fit(self) -> Batch:
        """Like `for_keras`, but with a vector for each token: `Model.fit` needs a row for each pair."""
        batch = self.for_keras()
        for side, name in product(SIDES, ("vectors", "ranks")):
            batch[f"{side}_{name}"] = batch[f"{side}_{name}"][batch[f"{side}_tokens"]]
        return batch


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
        reader = self.featurizer.reader
        rows = np.array(
            [[numbers.setdefault(text, len(numbers)) for text in pair] for pair in reader.pairs(pairs)]
        )
        tokens = reader.tokens(list(numbers))
        texts = self.featurizer.describe(
            tokens, rows, self.interpret(list(numbers), rows) if self.interpret else None
        )
        return Prepared(self.featurizer, list(numbers), tokens.words, texts, rows, tokens.cut)
