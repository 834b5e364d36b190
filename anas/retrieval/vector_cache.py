"""The vectors of recently encoded texts, in the user's cache, so that no command encodes a text again.

It holds digests and vectors, and no text. Whatever is missing or damaged in it is encoded anew.
"""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

import numpy as np

from anas.data.cache import cache_folder
from anas.retrieval.encoders.base import Encoder
from anas.retrieval.progress import MapFunction, slices
from anas.retrieval.retrievers.vectors import Codes

MOST_BYTES = 250_000_000
BYTES_BESIDE_A_VECTOR = 80
KEYS_AT_ONCE = 500
WAIT_SECONDS = 2


def cached_vectors(encoder: Encoder, texts: Sequence[str], map_function: MapFunction = map) -> Codes:
    """Give what `encoder.encode` gives, and encode only the texts that the cache lacks."""
    # Static vectors are summed about as fast as they would be read.
    if encoder.is_static:
        return encoder.encode(texts, map_function)
    keys = [_key(encoder, text) for text in texts]
    codes = np.zeros((len(texts), encoder.dimensions), np.int8)
    is_missing = np.ones(len(texts), bool)
    for place, vector in _read(keys):
        codes[place] = np.frombuffer(vector, np.int8)
        is_missing[place] = False
    missing = np.flatnonzero(is_missing)
    # Each part is kept as it is done, so an interrupted command loses little.
    for part, found in encoder.encode_in_parts([texts[place] for place in missing.tolist()], map_function):
        codes[missing[part]] = found
        _write([keys[place] for place in missing[part].tolist()], found)
    return codes


def _key(encoder: Encoder, text: str) -> bytes:
    content = f"{encoder.digest}\0{text}".encode(errors="surrogatepass")
    return hashlib.blake2b(content, digest_size=16).digest()


def _read(keys: list[bytes]) -> list[tuple[int, bytes]]:
    """The place in `keys` of each vector that is there and whole, and that vector."""
    stored: dict[bytes, bytes] = {}
    with suppress(OSError, sqlite3.Error), _transaction() as database:
        for part in slices(len(keys), KEYS_AT_ONCE):
            marks = ",".join("?" * len(keys[part]))
            rows = database.execute(f"SELECT * FROM vectors WHERE key IN ({marks})", keys[part])
            stored |= {key: vector for key, vector, checksum in rows if _is_whole(key, vector, checksum)}
    return [(place, stored[key]) for place, key in enumerate(keys) if key in stored]


def _is_whole(key: object, vector: object, checksum: object) -> bool:
    return isinstance(key, bytes) and isinstance(vector, bytes) and zlib.crc32(key + vector) == checksum


def _write(keys: list[bytes], codes: Codes) -> None:
    """The oldest vectors make room."""
    vectors = [code.tobytes() for code in codes]
    rows = [(key, vector, zlib.crc32(key + vector)) for key, vector in zip(keys, vectors, strict=True)]
    most = MOST_BYTES // (codes.shape[1] + BYTES_BESIDE_A_VECTOR)
    with suppress(OSError, sqlite3.Error), _transaction() as database:
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        database.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [most])


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    """A damaged file is removed, so that the next transaction starts a new one."""
    path = cache_folder() / "text-vectors" / "vectors-1.sqlite"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, WAIT_SECONDS)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector, checksum)")
            yield database
    except sqlite3.DatabaseError as error:
        if "locked" not in str(error):
            path.unlink(missing_ok=True)
        raise
