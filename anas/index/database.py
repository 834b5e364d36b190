"""The SQLite file with an index's entries and its lookup tables. A transaction is an update's one step.

Only `entries` holds text. Its rows are appended, and overwritten with zeros where they stand, so SQLite
never moves one and leaves no copy. The rollback journal, which has the old bytes, ends with the commit.
"""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from anas.errors import AnasError
from anas.index.archive import damaged
from anas.index.entries import Entry, key, term_keys
from anas.retrieval.arrays import Positions
from anas.retrieval.retrievers.sparse import SparseRows
from anas.retrieval.retrievers.terms import terms
from anas.retrieval.retrievers.vectors import Codes

WAIT_SECONDS = 600
WEIGHT_LEVELS = 256
"""A posting is `row * WEIGHT_LEVELS + weight`."""
ROWS_AT_ONCE = 65_536
SCHEMA = """
    PRAGMA page_size = 8192;
    CREATE TABLE state (size, fitted, changes, highest);
    INSERT INTO state VALUES (0, 0, 0, '0');
    CREATE TABLE entries (row INTEGER PRIMARY KEY, content BLOB);
    CREATE TABLE keys (key, row, PRIMARY KEY (key, row)) WITHOUT ROWID;
    CREATE TABLE terms (term INTEGER PRIMARY KEY, texts);
    CREATE TABLE postings (term, posting, PRIMARY KEY (term, posting)) WITHOUT ROWID;
    CREATE TABLE vectors (cell, row, content BLOB, PRIMARY KEY (cell, row)) WITHOUT ROWID;
"""
_EACH = "IN (SELECT value FROM json_each(?))"


class State(NamedTuple):
    size: int
    fitted: int
    """The size when the database was made."""
    changes: int
    """Rows written or removed since."""
    highest: str
    """Of the ids that are numbers, removed ones included. It may have more digits than SQLite's integers."""


class Stored(NamedTuple):
    row: int
    entry: Entry
    folded: str
    cell: int


@dataclass(frozen=True)
class Database:
    connection: sqlite3.Connection

    def state(self) -> State:
        return State(*self.connection.execute("SELECT * FROM state").fetchone())

    def rows(self, keys: Iterable[int], most: int = -1) -> Positions:
        return self._numbers(
            f"SELECT row AS n FROM keys WHERE key {_EACH} LIMIT ?", json.dumps(list(keys)), most
        )

    def find(self, kind: str, name: str) -> Stored | None:
        return next(iter(self.stored(self.rows([key(kind, name)], 1).tolist())), None)

    def stored(self, rows: Sequence[int] | None = None) -> list[Stored]:
        """In the order in which they were added. None stands for all."""
        asked = ("", []) if rows is None else (f"WHERE row {_EACH}", [json.dumps(rows)])
        found = []
        for row, content in self.connection.execute(f"SELECT * FROM entries {asked[0]}", asked[1]):
            if content.strip(b"\0"):
                *entry, folded, cell = json.loads(_unsealed(content).decode(errors="surrogatepass"))
                found.append(Stored(row, Entry(*entry), folded, cell))
        if len(found) != (self.state().size if rows is None else len(set(rows))):
            raise sqlite3.DatabaseError("texts are missing")
        return found

    def texts_with(self, vocabulary: Sequence[str]) -> Positions:
        holders = self.holders(vocabulary)
        return np.array([holders.get(term, 0) for term in vocabulary], np.int64)

    def holders(self, vocabulary: Sequence[str]) -> dict[str, int]:
        """For those of the terms that any text has, how many do."""
        keys = term_keys(vocabulary).tolist()
        counts = dict(self.connection.execute(f"SELECT * FROM terms WHERE term {_EACH}", [json.dumps(keys)]))
        return {term: counts[key] for term, key in zip(vocabulary, keys, strict=True) if key in counts}

    def postings(self, term: str, most: int) -> Positions:
        """The newest first."""
        select = "SELECT posting AS n FROM postings WHERE term = ? ORDER BY posting DESC LIMIT ?"
        return self._numbers(select, key("term", term), most)

    def cell(self, cell: int) -> tuple[Positions, Codes]:
        """The rows and their vectors. Those of an empty cell have no width."""
        found = self.connection.execute("SELECT row, content FROM vectors WHERE cell = ?", [cell]).fetchall()
        return np.array([row for row, _ in found], np.int64), _codes([content for _, content in found])

    def vectors(self, stored: Iterable[Stored]) -> Codes:
        select = "SELECT content FROM vectors WHERE cell = ? AND row = ?"
        found = [self.connection.execute(select, (each.cell, each.row)).fetchone() for each in stored]
        return _codes([content[0] if content else b"" for content in found])

    def next_row(self) -> int:
        return int(self.connection.execute("SELECT coalesce(max(row) + 1, 0) FROM entries").fetchone()[0])

    def add(
        self, stored: Sequence[Stored], vocabulary: Sequence[str], weights: SparseRows, codes: Codes | None
    ) -> None:
        """`weights` has a unit row for each, with a column for each term of `vocabulary`."""
        run = self.connection.executemany
        rows = np.array([each.row for each in stored], np.int64)
        run("INSERT INTO entries VALUES (?, ?)", ((each.row, _content(each)) for each in stored))
        keys = np.fromiter(((k, each.row) for each in stored for k in each.entry.keys()), (np.int64, 2))  # noqa: SIM118
        run("INSERT INTO keys VALUES (?, ?)", _in_order(keys[:, 0], keys[:, 1]))
        of_terms = term_keys(vocabulary)
        counts = _in_order(of_terms, np.bincount(weights.columns, minlength=len(vocabulary)))
        # Before 3.35, SQLite needs to be told the column of the conflict.
        add_up = "ON CONFLICT (term) DO UPDATE SET texts = texts + excluded.texts"
        run(f"INSERT INTO terms VALUES (?, ?) {add_up}", counts)
        levels = np.ceil(np.minimum(weights.values, 1) * (WEIGHT_LEVELS - 1)).astype(np.int64)
        postings = rows[weights.rows()] * WEIGHT_LEVELS + levels
        run("INSERT INTO postings VALUES (?, ?)", _in_order(of_terms[weights.columns], postings))
        if codes is not None:
            order = np.argsort([each.cell for each in stored], kind="stable").tolist()
            vectors = ((stored[n].cell, stored[n].row, _sealed(codes[n].tobytes())) for n in order)
            run("INSERT INTO vectors VALUES (?, ?, ?)", vectors)

    def remove(self, stored: Stored) -> None:
        run = self.connection.execute
        run_many = self.connection.executemany
        row = stored.row
        run("UPDATE entries SET content = zeroblob(length(content)) WHERE row = ?", [row])
        run(f"DELETE FROM keys WHERE key {_EACH} AND row = ?", (json.dumps(list(stored.entry.keys())), row))
        run("DELETE FROM vectors WHERE cell = ? AND row = ?", (stored.cell, row))
        own = [(term,) for term in term_keys(set(terms(stored.folded))).tolist()]
        spans = ((term, row * WEIGHT_LEVELS, (row + 1) * WEIGHT_LEVELS - 1) for (term,) in own)
        run_many("DELETE FROM postings WHERE term = ? AND posting BETWEEN ? AND ?", spans)
        run_many("UPDATE terms SET texts = texts - 1 WHERE term = ?", own)
        run_many("DELETE FROM terms WHERE term = ? AND texts = 0", own)

    def set_state(self, state: State) -> None:
        self.connection.execute("UPDATE state SET size = ?, fitted = ?, changes = ?, highest = ?", state)

    def _numbers(self, select: str, *values: object) -> Positions:
        """As one text, which is many times faster than a Python tuple for each."""
        (joined,) = self.connection.execute(f"SELECT group_concat(n) FROM ({select})", values).fetchone()
        return np.fromstring(joined or "", np.int64, sep=",")


@contextmanager
def transaction(path: Path, *, write: bool = False, create: bool = False) -> Iterator[Database]:
    """Each has a connection of its own, which suits threads, forks and a folder that was replaced."""
    # SQLite refuses a host in an address, and takes a Windows share as file:////server/share.
    address = re.sub("^file://(?!/)", "file:////", f"{path.absolute().as_uri()}?mode=rw")
    try:
        with closing(sqlite3.connect(address, WAIT_SECONDS, uri=True, isolation_level=None)) as connection:
            if write:
                # EXTRA also syncs the journal's removal, which is the commit.
                connection.executescript(
                    "PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA; PRAGMA cache_spill = OFF"
                )
            if create:
                connection.executescript(SCHEMA)
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield Database(connection)
            connection.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        if not path.exists():
            raise damaged(path.parent, f"{path.name} is missing") from None
        if _is_damage(error):
            raise damaged(path.parent, error) from None
        raise AnasError(f"Cannot use {path} with SQLite {sqlite3.sqlite_version}: {error}.") from None


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    """A lock, a full disk or an SQLite that lacks a feature says nothing against the file."""
    if not isinstance(error, sqlite3.OperationalError):
        return True
    return re.match(r"no such (column|table: (?!json_each))|unsupported file format", str(error)) is not None


def _content(stored: Stored) -> bytes:
    entry = stored.entry
    values = [
        entry.id,
        entry.text,
        entry.group,
        entry.fields,
        entry.numbered,
        entry.origin,
        entry.breaks,
        stored.folded,
        stored.cell,
    ]
    return _sealed(json.dumps(values, ensure_ascii=False).encode(errors="surrogatepass"))


def _sealed(content: bytes) -> bytes:
    return content + zlib.crc32(content, 1).to_bytes(4)


def _unsealed(content: bytes) -> bytes:
    if _sealed(content[:-4]) != content:
        raise sqlite3.DatabaseError("a record does not have its checksum")
    return content[:-4]


def _codes(contents: list[bytes]) -> Codes:
    return np.frombuffer(b"".join(map(_unsealed, contents)), np.int8).reshape(
        len(contents), -1 if contents else 0
    )


def _in_order(first: Positions, second: Positions) -> Iterator[Any]:
    """A B-tree fills fastest in the order of its keys."""
    order = np.argsort(first, kind="stable")
    for start in range(0, len(order), ROWS_AT_ONCE):
        part = order[start : start + ROWS_AT_ONCE]
        yield from zip(first[part].tolist(), second[part].tolist(), strict=True)
