"""Records that are prepared for matching, and their retrievers."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from anas.matching.records import Records
from anas.model.matcher import Matcher
from anas.retrieval.arrays import Positions, Scores
from anas.retrieval.encoders.base import Encoder
from anas.retrieval.encoders.choice import EncoderName, choose_encoder
from anas.retrieval.memory import Memory
from anas.retrieval.progress import MapFunction
from anas.retrieval.retrievers.base import Retriever
from anas.retrieval.retrievers.few_words import FewWords, bag_of
from anas.retrieval.retrievers.fusion import Fusion, weight_of_meaning
from anas.retrieval.retrievers.lexicon import Lexicon
from anas.retrieval.retrievers.vectors import Vectors
from anas.retrieval.retrievers.words import WordRetriever, Words
from anas.text.folding import fold, without_numbers
from anas.text.preparation import Preparation
from anas.tools.notices import reporting

NO_TEXT = -1
CELL_CHARACTERS = 200
"""How much of a cell is compared with the same column of another row. The joined text counts in full."""
MEMOS_KEPT = 10_000

Derived = TypeVar("Derived")
Memo = dict[object, Any]
"""A cache of what has been derived from one text, keyed by the function that derived it."""


def _recent_memos() -> Callable[[int], Memo]:
    return lru_cache(MEMOS_KEPT)(lambda position: {})


@dataclass(frozen=True, eq=False)
class Texts:
    """Prepared texts, which are known by their positions. It is all that comparators and scorers read."""

    cleaned: Sequence[str]
    """The texts without markup and boilerplate, as an encoder or a trained model reads them."""
    folded: Sequence[str]
    """The cleaned texts, normalised to one spelling."""
    words: WordRetriever
    vectors: Vectors | None = None
    weight_of_meaning: float = 0
    is_static: bool = False
    """Whether the vectors are sums of word vectors."""
    cells: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each column, each text's folded cell. Plain texts have none."""
    column_weights: Sequence[float] = ()
    """For each column, how well it tells the collection's rows apart."""
    fold: Callable[[str], str] = fold
    """What turns a cleaned text into its folded one."""
    memo: Callable[[int], Memo] = field(default_factory=_recent_memos)
    """Gives the memo of the text at a position. An index keeps its texts' memos from query to query."""

    def __len__(self) -> int:
        return len(self.folded)

    def derived(self, work: Callable[["Texts", int], Derived], position: int) -> Derived:
        """Return `work(self, position)`, cached. It must depend only on that text and the words' rarities."""
        memo = self.memo(position)
        value: Derived | None = memo.get(work)
        if value is None:
            value = memo[work] = work(self, position)
        return value

    @cached_property
    def retriever(self) -> Retriever:
        if self.vectors is None:
            return self.words
        return Fusion(self.words, self.vectors, self.weight_of_meaning)


def few_words(folded: Sequence[str], memos: Sequence[Memo], lexicon: Lexicon) -> FewWords:
    """A retriever of a few texts, whose words are as rare as they are in a whole collection."""
    for text, memo in zip(folded, memos, strict=True):
        if bag_of not in memo:
            memo[bag_of] = bag_of(text, lexicon)
    return FewWords([memo[bag_of] for memo in memos], lexicon)


class Collection:
    """The distinct texts of some records, prepared for matching.

    Rows whose texts are the same once prepared are copies, and share one position.
    The positions follow the texts' alphabetical order, so nothing depends on the order of the rows.

    >>> collection = Collection(Records.of_texts(["Login fails", "Export is slow", "login fails"]), "none")
    >>> collection.positions
    array([1, 0, 1])
    """

    def __init__(
        self,
        records: Records,
        encoder: EncoderName = "auto",
        *,
        matcher: Matcher | None = None,
        ignore_numbers: bool = False,
        remember: bool = False,
        map_function: MapFunction = map,
    ) -> None:
        """Prepare the records.

        Args:
            encoder: What gives the texts their vectors, as `--encoder` names it.
            matcher: A trained model, which may hold the encoder.
            ignore_numbers: Whether texts that differ only in numbers are copies.
            remember: Whether to keep vectors and neighbours in the cache, for a later run on the same texts.
            map_function: Where the texts are encoded.
        """
        self.map_function = map_function
        self.filled_cells = records.filled_cells
        self._fold = _fold_without_numbers if ignore_numbers else fold
        with reporting("Preparing texts"):
            self.preparation, cleaned = Preparation.learn(records.texts())
            keys = list(map(self._fold, cleaned))
            blocks = _block_numbers(records)
            positions, spelling_rows = _number_in_order(keys, blocks, cleaned)
        self.positions: Positions = positions
        """For each row, the position of its text, or `NO_TEXT`."""
        rows = spelling_rows.tolist()
        self.folded = [keys[row] for row in rows]
        self.cleaned = [cleaned[row] for row in rows]
        self.blocks: Positions = blocks[rows]
        distinct, first_rows = np.unique(positions, return_index=True)
        self.first_rows: Positions = first_rows[distinct != NO_TEXT]
        """For each position, the first row that has its text."""
        columns = records.columns.items() if len(records.columns) > 1 else ()
        self._cells = {
            name: [self._fold(cells[row][:CELL_CHARACTERS]) for row in rows] for name, cells in columns
        }
        self.encoder = self._choose_encoder(encoder, matcher)
        settings = [self.encoder.digest if self.encoder else "", str(ignore_numbers)]
        self.memory = (
            Memory.of(chain(settings, self.cleaned, *self._cells.values())) if remember else Memory()
        )

    def __len__(self) -> int:
        return len(self.folded)

    @cached_property
    def texts(self) -> Texts:
        with reporting("Counting words"):
            words = Words(self.folded)
        weights = list(map(_entropy, self._cells.values()))
        texts = Texts(
            self.cleaned, self.folded, words, cells=self._cells, column_weights=weights, fold=self._fold
        )
        if self.encoder is None:
            return texts
        vectors = Vectors(self.memory.vectors(self.encoder, self.cleaned, self.map_function))
        weight = weight_of_meaning(self.encoder.trust, words.share_of_codes)
        return replace(texts, vectors=vectors, weight_of_meaning=weight, is_static=self.encoder.is_static)

    def similarities(self, rows: Positions, partners: Positions) -> Scores:
        """Each row's similarity with its partner. 0 where the partner is negative or either has no text."""
        left = self.positions[rows]
        right = self.positions[partners]
        compared = (partners >= 0) & (left != NO_TEXT) & (right != NO_TEXT)
        scores = np.zeros(len(partners))
        scores[compared] = self.texts.retriever.similarity(left[compared], right[compared])
        return np.where(compared & (left == right), 1, scores)

    def _choose_encoder(self, name: EncoderName, matcher: Matcher | None) -> Encoder | None:
        return choose_encoder(name, self.folded, matcher) if len(self) > 1 else None


def _fold_without_numbers(text: str) -> str:
    return without_numbers(fold(text))


def _entropy(cells: Sequence[str]) -> float:
    """A column's normalised entropy: from 0 if it has one value to 1 if no two are the same."""
    counts = np.array(list(Counter(filter(None, cells)).values()))
    if len(counts) < 2:
        return 0.0
    shares = counts / counts.sum()
    return float(-(shares * np.log(shares)).sum() / np.log(counts.sum()))


def _block_numbers(records: Records) -> Positions:
    if not records.blocks:
        return np.zeros(len(records), np.int64)
    values = list(map(fold, records.blocks))
    numbers = {value: number for number, value in enumerate(sorted(set(values)))}
    return np.array([numbers[value] for value in values], np.int64)


def _number_in_order(keys: list[str], blocks: Positions, cleaned: list[str]) -> tuple[Positions, Positions]:
    """Number the distinct texts. Returns each row's position, and the row that spells each position."""
    order = sorted((row for row, key in enumerate(keys) if key), key=cleaned.__getitem__, reverse=True)
    order.sort(key=keys.__getitem__)
    rows = np.array(order, np.int64)
    rows = rows[np.argsort(blocks[rows], kind="stable")]
    ordered = np.array(keys, object)[rows]
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]) | (np.diff(blocks[rows]) != 0)
    positions = np.full(len(keys), NO_TEXT)
    positions[rows] = np.cumsum(is_new) - 1
    return positions, rows[is_new]
