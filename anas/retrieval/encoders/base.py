"""The contract of an encoder of whole texts."""

import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from anas.features.encoder import open_tokenizer
from anas.retrieval.progress import MapFunction, parts, slices
from anas.retrieval.retrievers.vectors import Codes, quantise

MOST_UNKNOWN = 0.25
"""To an encoder, all texts in a script that it lacks look the same."""
FEWEST_PIECES = 600
FEWEST_PIECES_SHARE = 0.05
LETTERS_SAMPLED = 500
CHARACTERS_BESIDE_A_TEXT = 8
"""The markers around a text cost as much as these would."""
_WINDOW = re.compile(r".{1,4096}(?= |\Z)|.{1,4096}", re.DOTALL)
"""A tokenizer needs much memory, so it reads a long text in parts. A cut before a space changes no piece."""


class Encoder(ABC):
    """Prepared texts to vectors. Threads may share one, and it pickles."""

    trust: ClassVar[float]
    """The share of a similarity that its vectors get in a collection of prose."""
    is_static: ClassVar[bool] = False
    texts_at_once: ClassVar[int]
    most_characters: ClassVar[float] = math.inf
    """About how much of one text it reads."""
    dimensions: int
    digest: str
    """The same for encoders that give the same vectors."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def _codes(self, texts: Sequence[str]) -> Codes: ...

    def encode(self, texts: Sequence[str], map_function: MapFunction = map) -> Codes:
        """Shape (texts, dimensions), with zeros for a text that it cannot read."""
        codes = np.zeros((len(texts), self.dimensions), np.int8)
        for part, found in self.encode_in_parts(texts, map_function):
            codes[part] = found
        return codes

    def encode_in_parts(
        self, texts: Sequence[str], map_function: MapFunction = map
    ) -> Iterator[tuple[slice, Codes]]:
        """Yield each part of the texts with its vectors, as soon as it has them."""
        found = map_function(self._codes, (texts[part] for part in slices(len(texts), self.texts_at_once)))
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        costs = np.minimum(lengths + CHARACTERS_BESIDE_A_TEXT, self.most_characters)
        for part in parts(len(texts), self.texts_at_once, "Encoding texts", costs):
            yield part, next(found)


Encode = Callable[[Encoder, Sequence[str]], Codes]
"""A way to get an encoder's vectors: here, on a cluster, or from the cache."""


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
        read = [number for number, row in enumerate(rows) if self._can_read(texts[number], row)]
        if read:
            codes[read] = quantise(self._vectors([rows[number] for number in read]))
        return codes

    def _can_read(self, text: str, pieces: list[int]) -> bool:
        if sum(map(pieces.count, self._unknown)) >= MOST_UNKNOWN * len(pieces):
            return False
        if text.isascii():
            return any(map(str.isalnum, text))
        scripts = [_script(letter) for letter in text[:LETTERS_SAMPLED] if letter.isalpha()]
        return sum(script in self._scripts for script in scripts) > len(scripts) / 2

    @cached_property
    def _scripts(self) -> set[str]:
        """Those of which it has words. An English model has Arabic letters, and no Arabic."""
        pieces = self._tokenizer.get_vocab()
        counts = Counter(_script(next(filter(str.isalpha, piece), " ")) for piece in pieces)
        enough = min(FEWEST_PIECES, FEWEST_PIECES_SHARE * len(pieces))
        return {script for script, count in counts.items() if count >= enough}


@cache
def _script(letter: str) -> str:
    """The first word of its name, such as LATIN or ARABIC, in its usual width."""
    return unicodedata.name(unicodedata.normalize("NFKD", letter)[0], "").partition(" ")[0]
