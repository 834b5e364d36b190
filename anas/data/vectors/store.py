"""The binary cache of a vector file: its words as JSON, its numbers as raw float32."""

import hashlib
import json
import logging
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from anas.data.cache import cache_folder
from anas.data.unpack import unpacked
from anas.data.vectors.formats import FLOAT, read_blocks
from anas.errors import AnasError
from anas.tools.files import replacing, write_json

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
INDEX = "index.json"
TABLE = "table.f32"


@dataclass(frozen=True, eq=False)
class WordVectors:
    words: list[str]  # As written, in the file's order.
    table: NDArray[np.float32]  # (words, dimension), mapped into memory.

    def rows(self) -> dict[str, int]:
        """From each lower-cased word to its row: that of the lower-case spelling, else of the first."""
        rows: dict[str, int] = {}
        for row, word in enumerate(self.words):
            key = word.lower()
            earlier = rows.setdefault(key, row)
            if earlier != row and word == key != self.words[earlier]:
                rows[key] = row
        return rows


def open_vectors(path: str | Path) -> WordVectors:
    """Open a vector file, parsing it into the cache if this version of it is not there yet."""
    path = Path(path)
    if not path.is_file():
        raise AnasError(f"{path}: no such vector file.")
    home = cache_folder() / "vectors" / hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    status = path.stat()
    entry = home / f"{FORMAT_VERSION}-{status.st_size}-{status.st_mtime_ns}"
    vectors = _load(entry)
    if vectors is not None:
        return vectors
    home.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(home.with_suffix(".lock")):
        # Another process may have filled the entry while this one waited.
        vectors = _load(entry)
        if vectors is None:
            # Earlier versions of the file, and whatever a killed process left, go too.
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir(exist_ok=True)
            _parse(path, entry)
            vectors = _map(entry)
    return vectors


def _load(entry: Path) -> WordVectors | None:
    try:
        return _map(entry)
    except (OSError, ValueError):
        return None


def _map(entry: Path) -> WordVectors:
    index = json.loads((entry / INDEX).read_bytes())
    shape = (len(index["words"]), index["dimension"])
    return WordVectors(index["words"], np.memmap(entry / TABLE, FLOAT, mode="r", shape=shape))


def _parse(path: Path, entry: Path) -> None:
    log.info(f"Reading {path} into the cache; later runs open it at once.")
    words: list[str] = []
    # glove.6B.zip holds one file for each dimension.
    with unpacked(path, prefer="300d") as stream, replacing(entry) as scratch:
        scratch.mkdir()
        with (scratch / TABLE).open("wb") as table:
            for block_words, block in read_blocks(stream, str(path)):
                words += block_words
                table.write(block.tobytes())
        if not words:
            raise AnasError(f"{path} holds no word vectors.")
        write_json(scratch / INDEX, {"dimension": block.shape[1], "words": words})
