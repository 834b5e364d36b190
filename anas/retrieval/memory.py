"""Arrays that a later run on the same texts finds in the cache, and need not work out again."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

import anas
from anas.data.cache import cache_folder
from anas.errors import AnasError
from anas.retrieval.arrays import find
from anas.retrieval.encoders.base import Encoder
from anas.retrieval.progress import Spread
from anas.retrieval.retrievers.vectors import Codes
from anas.tools.files import replacing

COLLECTIONS_KEPT = 4


@dataclass(frozen=True)
class Memory:
    """With no folder, or one that cannot be written, nothing is remembered."""

    folder: Path | None = None

    @classmethod
    def of(cls, sources: Iterable[str]) -> Self:
        """`sources` are all that the arrays depend on."""
        digest = hashlib.sha256(anas.__version__.encode())
        for source in sources:
            digest.update(source.encode(errors="replace") + b"\xff")
        folder = cache_folder() / "collections" / digest.hexdigest()[:32]
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.utime(folder)
            for old in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-COLLECTIONS_KEPT]:
                shutil.rmtree(old)
        return cls(folder)

    def recall(self, name: str) -> NDArray[Any] | None:
        if self.folder:
            with suppress(OSError, ValueError, EOFError):
                return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))
        return None

    def keep(self, name: str, array: NDArray[Any]) -> None:
        if self.folder:
            with suppress(OSError, AnasError), replacing(self.folder / f"{name}.npy") as scratch:
                np.save(scratch, array)

    def vectors(self, encoder: Encoder, texts: Sequence[str], spread: Spread) -> Codes:
        """Texts that one of the remembered collections had are not encoded again."""
        if self.folder is None:
            return encoder.encode(texts, spread)
        name, others = f"vectors-{encoder.digest}", list(map(Memory, self.folder.parent.glob("*")))

        def encode() -> Codes:
            digests = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
            keys = np.frombuffer(b"".join(digests), np.int64)
            codes, missing = np.zeros((len(texts), encoder.dimensions), np.int8), np.arange(len(texts))
            for other in others:
                if (theirs := other.recall("keys")) is not None and (known := other.recall(name)) is not None:
                    order = np.argsort(theirs)
                    places, found = find(theirs[order], keys[missing])
                    codes[missing[found]], missing = known[order[places[found]]], missing[~found]
            codes[missing] = encoder.encode([texts[text] for text in missing.tolist()], spread)
            self.keep("keys", keys)
            return codes

        return self.once(name, encode)

    def once(self, name: str, work: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """The array is mapped from its file where it has one, so that the system can page it out."""
        if (array := self.recall(name)) is not None:
            return array
        self.keep(name, array := work())
        return array if (mapped := self.recall(name)) is None else mapped
