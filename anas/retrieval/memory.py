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

from anas.data.cache import cache_folder
from anas.errors import AnasError
from anas.retrieval.encoders.base import Encoder
from anas.retrieval.progress import MapFunction
from anas.retrieval.retrievers.vectors import Codes
from anas.retrieval.vector_cache import cached_vectors
from anas.tools.files import replacing
from anas.version import __version__

COLLECTIONS_KEPT = 4


@dataclass(frozen=True)
class Memory:
    """With no folder, or one that cannot be written, nothing is remembered."""

    folder: Path | None = None

    @classmethod
    def of(cls, sources: Iterable[str]) -> Self:
        """`sources` are all that the arrays depend on."""
        digest = hashlib.sha256(__version__.encode())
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

    def vectors(self, encoder: Encoder, texts: Sequence[str], map_function: MapFunction) -> Codes:
        """Texts that any command has encoded lately are not encoded again."""
        if self.folder is None:
            return encoder.encode(texts, map_function)
        return self.once(f"vectors-{encoder.digest}", lambda: cached_vectors(encoder, texts, map_function))

    def once(self, name: str, work: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """The array is mapped from its file where it has one, so that the system can page it out."""
        array = self.recall(name)
        if array is not None:
            return array
        array = work()
        self.keep(name, array)
        mapped = self.recall(name)
        return array if mapped is None else mapped
