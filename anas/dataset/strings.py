"""Texts in memory-mapped files, so that no process holds a copy of its own."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

_BYTES_FILE = "string_bytes.npy"
_ENDS_FILE = "string_ends.npy"


class StoredStrings(Sequence[str]):
    """The texts that `save` has written to a folder. Each is decoded when it is asked for."""

    def __init__(self, folder: Path) -> None:
        self._bytes = np.asarray(np.load(folder / _BYTES_FILE, mmap_mode="r"))
        self._ends = np.asarray(np.load(folder / _ENDS_FILE, mmap_mode="r"))

    @staticmethod
    def save(strings: Sequence[str], folder: Path) -> None:
        encoded = [text.encode(errors="surrogatepass") for text in strings]
        np.save(folder / _BYTES_FILE, np.frombuffer(b"".join(encoded), np.uint8))
        np.save(folder / _ENDS_FILE, np.cumsum([len(each) for each in encoded], dtype=np.int64))

    def __getitem__(self, index: Any) -> Any:
        place = range(len(self))[index]
        start = self._ends[place - 1] if place else 0
        return self._bytes[start : self._ends[place]].tobytes().decode(errors="surrogatepass")

    def __len__(self) -> int:
        return len(self._ends)
