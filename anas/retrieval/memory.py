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
from anas.retrieval.encoders.base import Encoder
from anas.retrieval.progress import Spread
from anas.retrieval.retrievers.vectors import Codes
from anas.retrieval.vector_cache import cached_vectors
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
        """Texts that any command has encoded lately are not encoded again."""
        if self.folder is None:
            return encoder.encode(texts, spread)
        return self.once(f"vectors-{encoder.digest}", lambda: cached_vectors(encoder, texts, spread))

    def once(self, name: str, work: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """The array is mapped from its file where it has one, so that the system can page it out."""
        if (array := self.recall(name)) is not None:
            return array
        self.keep(name, array := work())
        return array if (mapped := self.recall(name)) is None else mapped
