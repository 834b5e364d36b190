"""The contract of an encoder of whole texts."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from anas.features.encoder import open_tokenizer
from anas.retrieval.progress import Spread, parts, slices
from anas.retrieval.retrievers.vectors import Codes, quantise

MOST_UNKNOWN = 0.25
"""To an encoder, all texts in a script that it lacks look the same."""
_WINDOW = re.compile(r".{1,4096}(?= |\Z)|.{1,4096}", re.DOTALL)
"""A tokenizer needs much memory, so it reads a long text in parts. A cut before a space changes no piece."""


class Encoder(ABC):
    """Folded texts to vectors. Threads may share one, and it pickles."""

    trust: ClassVar[float]
    """The share of a similarity that its vectors get in a collection of prose."""
    texts_at_once: ClassVar[int]
    dimensions: int
    digest: str
    """The same for encoders that give the same vectors."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def _codes(self, texts: Sequence[str]) -> Codes: ...

    def encode(self, texts: Sequence[str], spread: Spread = map) -> Codes:
        """Shape (texts, dimensions), with zeros for a text that it cannot read."""
        codes = np.zeros((len(texts), self.dimensions), np.int8)
        found = spread(self._codes, (texts[part] for part in slices(len(texts), self.texts_at_once)))
        for part in parts(len(texts), self.texts_at_once, "Encoding texts"):
            codes[part] = next(found)
        return codes


class PieceEncoder(Encoder):
    """One that starts from a text's word pieces."""

    def __init__(self, tokenizer_json: bytes) -> None:
        self._tokenizer = open_tokenizer(tokenizer_json, Path("the encoder"))
        self._unknown = {self._tokenizer.token_to_id(name) for name in ("[UNK]", "<unk>")} - {None}

    @abstractmethod
    def _vectors(self, texts: list[list[int]]) -> NDArray[np.float32]:
        """From each text's word pieces, of which it has at least one."""

    def _pieces(self, texts: Sequence[str]) -> list[list[int]]:
        windows = [_WINDOW.findall(text) or [""] for text in texts]
        openings = self._tokenizer.encode_batch_fast([each[0] for each in windows], add_special_tokens=False)
        rows = [each.ids for each in openings]
        for row, (_, *rest) in zip(rows, windows, strict=True):
            for window in rest:
                row.extend(self._tokenizer.encode(window, add_special_tokens=False).ids)
        return rows

    def _codes(self, texts: Sequence[str]) -> Codes:
        codes = np.zeros((len(texts), self.dimensions), np.int8)
        rows = self._pieces(texts)
        read = [
            n for n, row in enumerate(rows) if sum(map(row.count, self._unknown)) < MOST_UNKNOWN * len(row)
        ]
        if read:
            codes[read] = quantise(self._vectors([rows[number] for number in read]))
        return codes
