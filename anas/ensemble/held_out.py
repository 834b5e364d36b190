"""The pairs that a run's model may have learned, and what it said of them before. No text is kept."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from anas.data.pairs import Pairs
from anas.dataset.encoding import Encoded
from anas.errors import AnasError
from anas.tools.files import replacing

HELD_OUT_FILE = "held-out.npy"
_ROW = np.dtype([("pair", np.uint64), ("probability", np.float32)])


class LearnedPairs:
    """A run's record of the pairs that its model may have learned, by their digests."""

    def __init__(self, run: Path) -> None:
        path = run / HELD_OUT_FILE
        try:
            self.table = np.load(path)
        except (ValueError, EOFError):
            raise AnasError(f"{path} is damaged. Remove it, or name the model folder instead.") from None

    def find(self, pairs: Sequence[Sequence[str]]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Each pair's held-out probability or NaN, and whether the model may have learned the pair."""
        keys = _digests(pairs)
        rows = self.table[np.minimum(np.searchsorted(self.table["pair"], keys), len(self.table) - 1)]
        known = rows["pair"] == keys
        return np.where(known, rows["probability"], np.nan).astype(np.float64), known


def save_held_out(
    run: Path, encoded: Encoded, probabilities: NDArray[Any], earlier: LearnedPairs | None = None
) -> None:
    """Record the run's pairs with their held-out probabilities.

    `probabilities` are for the first pairs of `corpus.judged`, with NaN where there is none.
    """
    corpus = encoded.corpus
    digests = _digests(encoded.written.texts())
    first_judged = len(corpus.train) + len(corpus.validation) - len(corpus.judged)
    judged = digests[first_judged:][: len(probabilities)]
    others = np.concatenate([digests, earlier.table["pair"]]) if earlier else digests
    keys, firsts = np.unique(np.concatenate([judged, others]), return_index=True)
    table = np.zeros(len(keys), _ROW)
    table["pair"] = keys
    table["probability"] = np.append(probabilities, np.full(len(others), np.nan))[firsts]
    with replacing(run / HELD_OUT_FILE) as scratch:
        np.save(scratch, table)


def read_held_out(run: Path, pairs: Pairs) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Look pairs up as `LearnedPairs.find` does. A folder without the record may have learned any pair."""
    if not (run / HELD_OUT_FILE).exists():
        return np.full(len(pairs), np.nan), np.ones(len(pairs), bool)
    return LearnedPairs(run).find(pairs.texts())


def _digests(pairs: Sequence[Sequence[str]]) -> NDArray[np.uint64]:
    """One digest for each pair: the sum of its texts' digests, which is the same in both orders."""
    texts = [xxh3_64_intdigest(text.encode(errors="replace")) for pair in pairs for text in pair]
    return np.asarray(np.array(texts, np.uint64).reshape(-1, 2).sum(axis=1))
