"""What the delivered model said of pairs before it had learned them. A run keeps this, without the texts."""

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


def save_held_out(run: Path, encoded: Encoded, probabilities: NDArray[Any]) -> None:
    """`probabilities` are for the start of `corpus.judged`, with NaN where there is none."""
    corpus, digests = encoded.corpus, _digests(encoded.written.left) + _digests(encoded.written.right)
    judged = digests[-len(corpus.judged) :][: len(probabilities)]
    keys, firsts = np.unique(np.concatenate([judged, digests[: len(corpus.train)]]), return_index=True)
    table = np.zeros(len(keys), _ROW)
    table["pair"] = keys
    table["probability"] = np.append(probabilities, np.full(len(corpus.train), np.nan))[firsts]
    with replacing(run / HELD_OUT_FILE) as scratch:
        np.save(scratch, table)


def read_held_out(run: Path, pairs: Pairs) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each pair's held-out probability or NaN, and whether the model may have learned the pair."""
    if not (path := run / HELD_OUT_FILE).exists():
        return np.full(len(pairs), np.nan), np.ones(len(pairs), bool)
    try:
        table = np.load(path)
    except (ValueError, EOFError):
        raise AnasError(f"{path} is damaged. Remove it, or name the model folder instead.") from None
    keys = _digests(pairs.left) + _digests(pairs.right)
    rows = table[np.minimum(np.searchsorted(table["pair"], keys), len(table) - 1)]
    return np.where(known := rows["pair"] == keys, rows["probability"], np.nan).astype(np.float64), known


def _digests(texts: Sequence[str]) -> NDArray[np.uint64]:
    """A pair is known by the sum of its two, which is the same in both orders."""
    return np.array([xxh3_64_intdigest(text.encode(errors="replace")) for text in texts], np.uint64)
