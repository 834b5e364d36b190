"""Put the texts of a table in an index, or take texts out."""

import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from pathlib import Path

from anas.api.knowledge import read_answers
from anas.api.own_rows import origins
from anas.data.rows import EXTRA_FIELDS
from anas.data.sources import locate_data
from anas.data.tables.cells import NULL, is_blank, plain_name
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.errors import AnasError
from anas.index import archive
from anas.index.entries import Entry
from anas.index.folder import IndexFolder
from anas.index.updating import Mirror, Request, update
from anas.retrieval.progress import Spread
from anas.tools.wording import counted

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class IndexOptions:
    encoder: str | None = None
    group: str | None = None
    store: Sequence[str] = ()
    remove: Sequence[str] = ()
    sync: bool = False
    force: bool = False
    upgrade: bool = False
    labels: str | None = None


def index_table(
    model: Path | None,
    data: str | None,
    reading: TextOptions,
    out: Path | None,
    options: IndexOptions,
    spread: Spread = map,
) -> dict[str, object]:
    """Make the index `out`, or change it. Returns where it is and what changed."""
    path = out or Path("runs", f"index-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
    archive.check_destination(path)
    settings = archive.Settings()
    if data is None or archive.is_index(path):
        with archive.reading(path) as (settings, _):
            pass
    answers = [] if options.labels is None else read_answers(options.labels)
    entries = []
    learned = {}
    mirror = None
    if data is not None:
        source = locate_data(data)
        not_text = [options.group or "", *options.store, *settings.other_columns]
        found = read_texts(source, replace(reading, not_text=not_text))
        group = _columns(found, [options.group] if options.group else [], [settings.group_column or ""])[:1]
        entries = _entries(found, source, group, _columns(found, options.store, settings.stored_columns))
        learned = {"group_column": found.names[group[0]]} if group else {}
        mirror = _mirror(found, entries) if options.sync else None
    request = Request(
        entries=entries,
        remove=options.remove,
        mirror=mirror,
        force=options.force,
        model=model,
        encoder=options.encoder or ("auto" if options.upgrade and settings.database is None else None),
        answers=answers,
        settings=learned,
        spread=spread,
        remember=True,
    )
    change = update(IndexFolder(path), request)
    if (absent := len(set(options.remove)) - change.removed) > 0:
        log.warning(f"The index does not hold {counted(absent, 'id')} of those to remove.")
    return {
        "index": str(path),
        "texts": change.size,
        "added": change.added,
        "replaced": change.replaced,
        "skipped": len(entries) - change.added - change.replaced,
        "removed": change.removed,
        "has_model": change.has_model,
    }


def _columns(found: TextTable, named: Sequence[str], earlier: Sequence[str]) -> list[int]:
    """Those that are named now, and those of earlier updates that the table has."""
    again = {plain_name(name) for name in earlier if name}
    positions = [position for name in named for position in found.table.find_columns(name)]
    return list(
        dict.fromkeys(positions + [n for n, name in enumerate(found.names) if plain_name(name) in again])
    )


def _entries(found: TextTable, source: object, group: list[int], stored: list[int]) -> list[Entry]:
    for line in found.unusable.describe():
        log.warning(f"{found.table.name}: skipped {line}.")
    rows = zip(found.ids, _identified(found), found.cells, origins(found, source), strict=True)
    return [
        Entry(
            id,
            text,
            cells[group[0]].strip() if group else None,
            {found.names[column]: cells[column].strip() for column in stored},
            found.id_column is None,
            origin,
            _breaks([cells[column].strip() for column in found.text_columns]),
        )
        for id, text, cells, origin in rows
    ]


def _breaks(cells: list[str]) -> list[int]:
    ends = accumulate(len(cell) + 1 for cell in cells if cell)
    return [end - 1 for end in ends][:-1]


def _mirror(found: TextTable, entries: Sequence[Entry]) -> Mirror:
    """What a sync must know of the rows that gave no entry."""
    unusable = [row for row, entry in enumerate(entries) if not entry.text and not is_blank(found.cells[row])]
    if found.id_column is None:
        damage = "some rows could not be read" if EXTRA_FIELDS in found.unusable.counts else None
        return Mirror(damage=damage or _short_last_row(found))
    # A stray delimiter may have moved the id to another cell.
    ids = {cell.strip() for row in unusable for cell in found.cells[row]}
    damage = None if all(found.ids[row] for row in unusable) else "some rows have no id"
    return Mirror(ids, damage or _short_last_row(found))


def _short_last_row(found: TextTable) -> str | None:
    table = found.table
    rows_are_full = all(len(cells) >= table.width for cells in table.sample[:-1])
    if table.grid.delimiter and rows_are_full and found.cells[-1][table.width - 1] is NULL:
        return "the file ends in the middle of a row"
    return None


def _identified(found: TextTable) -> list[str]:
    """The texts, emptied where a row has no id."""
    name = found.table.name
    ids = [id for id, text in zip(found.ids, found.texts, strict=True) if text]
    if not any(ids):
        raise AnasError(f"{name}: the id column is empty. Name another with --id COLUMN.")
    if missing := ids.count(""):
        log.warning(f"{name}: rows skipped for want of an id: {missing:,}.")
    if repeats := len(ids) - missing - len(set(ids) - {""}):
        log.warning(f"{name}: rows that repeat an id: {repeats:,}. The last text of each id is kept.")
    return [text if id else "" for id, text in zip(found.ids, found.texts, strict=True)]
