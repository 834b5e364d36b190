"""Files that name pairs of a collection's rows by their ids."""

import logging
import re
from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from anas.data.labels import is_missing, known_label
from anas.data.tables.cells import plain_name
from anas.data.tables.table import Table, open_table
from anas.errors import AnasError
from anas.mining.trackers.cells import duplicates_in, reference
from anas.text.identity import is_same_collection, same_texts

log = logging.getLogger(__name__)

_LABEL = re.compile("label|(is|are)?(duplicates?|dupe?|match|same)|verdict|answer|decision")
_TEXT = re.compile("(text|question|sentence)[12]")


class KnownPairs(NamedTuple):
    """Of plain ids."""

    duplicates: list[tuple[str, str]]
    others: list[tuple[str, str]]
    """Those that a label column says are none."""


def plain_id(cell: str) -> str:
    return reference(cell).id


def _ids_in(cell: str, ids: Container[str]) -> list[str]:
    return [each.id for each in duplicates_in(cell, ids)]


def read_known_pairs(source: Any, texts: Mapping[str, str]) -> KnownPairs:
    """From the two columns that hold the most of the plain ids of `texts`. A cell may hold several."""
    with open_table(source, is_name=lambda cell: plain_name(cell).endswith("id")) as table:
        rows = [cells + [""] * (table.width - len(cells)) for _, cells in table.rows()]
    label = _label_column(table, rows)
    first, second = _id_columns(table, rows, texts, label)
    _check_texts(table, rows, sorted((first, second)), texts)
    found = KnownPairs([], [])
    outside = 0
    for row in rows:
        if label is not None and is_missing(row[label]):
            continue
        verdict = 1 if label is None else known_label(row[label])
        if label is not None and verdict is None:
            raise AnasError(f'{table.name}: a label must be 1 or 0, but one is "{row[label].strip():.40}".')
        named = [(a, b) for a in _ids_in(row[first], texts) for b in _ids_in(row[second], texts) if a != b]
        inside = [(min(pair), max(pair)) for pair in named if pair[0] in texts and pair[1] in texts]
        outside += len(named) - len(inside)
        (found.duplicates if verdict else found.others).extend(inside)
    if outside:
        log.warning(f"{table.name}: pairs left out, since an id is not among the texts: {outside:,}.")
    return KnownPairs(*(sorted(set(pairs)) for pairs in found))


def _label_column(table: Table, rows: list[list[str]]) -> int | None:
    """Beside two columns of ids: one that is named as a label is, or else one that holds only labels."""
    if table.width < 3:
        return None

    def share_of_labels(place: int) -> float:
        labels = [known_label(row[place]) for row in rows if not is_missing(row[place])]
        return 1 - labels.count(None) / len(labels) if labels else 0

    names = [plain_name(table.column_name(place)) for place in range(table.width)]
    # A column that is called duplicate may hold the other id.
    named = [
        p
        for p, name in enumerate(names)
        if name == "label" or (_LABEL.fullmatch(name) and share_of_labels(p) > 0.5)
    ]
    unnamed = [p for p in range(2, table.width) if share_of_labels(p) == 1 and "id" not in names[p]]
    return next(iter(named + unnamed), None)


def _check_texts(table: Table, rows: list[list[str]], id_places: list[int], texts: Mapping[str, str]) -> None:
    """A file that gives its pairs' texts too shows whether its ids are those of this collection."""
    text_places = [
        place for place in range(table.width) if _TEXT.fullmatch(plain_name(table.column_name(place)))
    ]
    versions = {
        (row[text_place], texts[plain_id(row[id_place])]): None
        for id_place, text_place in zip(id_places, text_places, strict=False)
        for row in rows
        if plain_id(row[id_place]) in texts
    }
    if not is_same_collection(same_texts(list(versions), texts.values())):
        raise AnasError(f"{table.name} is about another collection: its ids stand for unrelated texts here.")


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
