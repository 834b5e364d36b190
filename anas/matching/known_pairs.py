"""Files that name pairs of a collection's rows by their ids."""

import logging
import re
from collections.abc import Container
from typing import NamedTuple

from anas.data.tables.cells import plain_name
from anas.data.tables.table import Table, open_table
from anas.errors import AnasError
from anas.mining.trackers.cells import duplicates_in, reference

log = logging.getLogger(__name__)

_LABEL = re.compile("label|isduplicate|ismatch|same")
_NO = ("0", "0.0", "false", "no", "n")
_YES = ("1", "1.0", "true", "yes", "y")


class KnownPairs(NamedTuple):
    """Of plain ids."""

    duplicates: list[tuple[str, str]]
    others: list[tuple[str, str]]
    """Those that a label column says are none."""


def plain_id(cell: str) -> str:
    return reference(cell).id


def _ids_in(cell: str, ids: Container[str]) -> list[str]:
    return [each.id for each in duplicates_in(cell, ids)]


def read_known_pairs(source: str, ids: Container[str]) -> KnownPairs:
    """From the two columns that hold the most of `ids`, which are plain. A cell may hold several."""
    with open_table(source, is_name=lambda cell: plain_name(cell).endswith("id")) as table:
        rows = [cells + [""] * (table.width - len(cells)) for _, cells in table.rows()]
    names = list(map(plain_name, table.header or ()))
    label = next((place for place, name in enumerate(names) if _LABEL.fullmatch(name)), None)
    first, second = _id_columns(table, rows, ids, label)
    found, strangers = KnownPairs([], []), 0
    for row in rows:
        verdict = "1" if label is None else row[label].strip().lower()
        if verdict and verdict not in _NO + _YES:
            raise AnasError(f'{table.name}: a label must be 1 or 0, but one is "{verdict:.40}".')
        named = [
            (a, b) for a in _ids_in(row[first], ids) for b in _ids_in(row[second], ids) if a != b and verdict
        ]
        inside = [(min(pair), max(pair)) for pair in named if pair[0] in ids and pair[1] in ids]
        strangers += len(named) - len(inside)
        (found.others if verdict in _NO else found.duplicates).extend(inside)
    if strangers:
        log.warning(f"{table.name}: pairs left out, since an id is not among the texts: {strangers:,}.")
    return KnownPairs(*(sorted(set(pairs)) for pairs in found))


def _id_columns(table: Table, rows: list[list[str]], ids: Container[str], label: int | None) -> list[int]:
    places = [place for place in range(table.width) if place != label]
    hits = {p: sum(any(id in ids for id in _ids_in(row[p][:1000], ids)) for row in rows) for p in places}
    # A file's own running number, or a constant, can look like ids too.
    is_count = {
        p: [plain_id(row[p]) for row in rows] == [str(n + 1) for n in range(len(rows))] for p in places
    }
    is_fixed = {p: len({row[p] for row in rows}) == 1 for p in places}
    best = sorted((p for p in places if hits[p]), key=lambda p: (is_count[p] or is_fixed[p], -hits[p]))[:2]
    if len(best) < 2:
        raise AnasError(f"{table.name} needs two columns with ids of the texts. Is --id the right column?")
    return best
