"""From links and group columns to groups of duplicate tickets."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from scipy.cluster.hierarchy import DisjointSet

from anas.data.tables.table import Table, open_table
from anas.data.texts import PROJECT_NUMBER_NAMES
from anas.errors import AnasError
from anas.mining.trackers.cells import TicketReference, duplicates_in, is_unset, reference
from anas.mining.trackers.columns import announce, columns_named, evident_link_columns, mixed_link_columns
from anas.mining.trackers.links_file import is_links_file_name, linked_cells
from anas.mining.trackers.tickets import Ticket, Tickets
from anas.mining.trackers.tracker_export import TrackerExport
from anas.options.reading import TrackerOptions

log = logging.getLogger(__name__)

Mention = tuple[int | TicketReference, TicketReference]
"""A link as it is written: in a row of the export, or between two ids."""


@dataclass(frozen=True, kw_only=True)
class DuplicateLinks:
    columns: Sequence[str] = ()  # Those that hold the ids of a ticket's duplicates.
    group: str | None = None  # A column whose value duplicates share.
    file: str | None = None  # A table of links.
    type: str | None = None  # The type of link, in that table, that marks a duplicate.

    @classmethod
    def of(cls, options: TrackerOptions) -> Self:
        columns = (options.link,) if isinstance(options.link, str) else tuple(options.link or ())
        file = os.fspath(options.links) if options.links else None
        return cls(columns=columns, group=options.group, file=file, type=options.link_type)


@dataclass(frozen=True)
class Duplicates:
    tickets: list[Ticket]  # Those with a text.
    groups: list[list[int]]  # Each has the positions of two or more of them.
    links: int  # Distinct ones, between two tickets of the export.
    outside_links: int
    names: dict[int, str]  # The values of the group column, by the position of each group's first ticket.


def find_duplicates(export: TrackerExport, options: DuplicateLinks) -> Duplicates:
    mentions = list(_read_links(export, options))
    tickets = Tickets(export, _id_column_meant(export, mentions))
    keys = tickets.by_key
    links = set()
    for start, end in mentions:
        origin = tickets.keys[start] if isinstance(start, int) else tickets.resolve(start)
        target = tickets.resolve(end, origin)
        if origin != target:
            links.add((min(origin, target), max(origin, target)))
    outside = sorted(link for link in links if not all(key in keys for key in link))
    if links and len(outside) == len(links):
        unknown = next(key for key in outside[0] if key not in keys)
        log.warning(
            f'No link joins two tickets of the export. Links name ids like "{unknown!s:.60}", and tickets '
            f'have ids like "{tickets.keys[0]!s:.60}". Is --id the right column?'
        )

    # Two duplicates of an absent ticket are duplicates of each other. Two that say "pending" are not.
    shapes = set(map(_shape, keys))
    joins = [link for link in links if shapes.issuperset(map(_shape, link))]
    firsts: dict[TicketReference, TicketReference] = {}
    names: dict[TicketReference, str] = {}
    for row, cell in _group_cells(export, options):
        key = tickets.keys[row]
        joins.append((key, firsts.setdefault(reference(cell), key)))
        names.setdefault(firsts[reference(cell)], cell)
    sets = DisjointSet([*keys, *(key for link in joins for key in link)])
    for link in joins:
        sets.merge(*link)
    with_text = [key for key, ticket in keys.items() if ticket.text]
    members = defaultdict(list)
    for position, key in enumerate(with_text):
        members[sets[key]].append(position)
    groups = [group for group in members.values() if len(group) > 1]
    return Duplicates(
        tickets=[keys[key] for key in with_text],
        groups=groups,
        links=len(links) - len(outside),
        outside_links=len(outside),
        names={members[sets[key]][0]: name for key, name in names.items() if members[sets[key]]},
    )


def _id_column_meant(export: TrackerExport, mentions: list[Mention]) -> str | None:
    """Of several id columns, the one that holds most of the ids that the links name."""
    named = {end.id for mention in mentions for end in mention if isinstance(end, TicketReference)}
    hits = {name: len(ids & named) for name, ids in export.ids.items()}
    if len(hits) < 2 or not any(hits.values()):
        return None
    # On a draw, the number that people see and quote.
    best = max(hits, key=lambda name: (hits[name], name in PROJECT_NUMBER_NAMES))
    if list(hits.values()).count(hits[best]) > 1:
        log.warning(f'The links fit several id columns, and I took "{best}". Name another with --id.')
    elif best != next(iter(hits)):
        log.info(f'The links refer to the ids in "{best}".')
    return best


def _read_links(export: TrackerExport, options: DuplicateLinks) -> Iterator[Mention]:
    if options.type is not None and options.file is None:
        raise AnasError("--link-type chooses among the rows of a file of links, and needs --links.")
    # Beside a file of links, a position counts that file's columns.
    specs = [spec for spec in options.columns if options.file is None or any(map(str.isalpha, spec))]
    known = set().union(*export.ids.values())
    guessing = options == DuplicateLinks()

    def choose(table: Table) -> list[int]:
        if guessing:
            return evident_link_columns(table)
        return [position for spec in specs for position in columns_named(table, spec)]

    tables = export.tables
    for table in tables:
        if positions := choose(table):
            export.require_ids()
            announce(table, positions)
        if guessing and known and (positions := mixed_link_columns(table)):
            announce(table, positions)
    for row, cell in export.cells(choose):
        yield from ((row, other) for other in duplicates_in(cell, known))
    for row, cell in export.cells(mixed_link_columns) if guessing and known else ():
        yield from ((row, other) for other in duplicates_in(cell, known, untyped=False))
    if options.file is not None:
        export.require_ids()
        with open_table(options.file, is_name=is_links_file_name) as table:
            tables.insert(0, table)
            for cells in linked_cells(table, export.ids, options.columns, options.type):
                ids = [id for cell in cells for id in duplicates_in(cell, known)]
                yield from ((ids[0], other) for other in ids[1:])
    for spec in specs:
        _require(spec, tables)


def _group_cells(export: TrackerExport, options: DuplicateLinks) -> Iterator[tuple[int, str]]:
    """The rows that have a group, each with its value."""
    spec = options.group
    if spec is None:
        return
    _require(spec, export.tables)
    for row, cell in export.cells(lambda table: columns_named(table, spec)):
        if not is_unset(cell):
            yield row, cell


def _require(spec: str, tables: list[Table]) -> None:
    if not any(columns_named(table, spec) for table in tables):
        raise AnasError(f'{tables[0].name} has no column "{spec}". {tables[0].list_columns()}')


def _shape(key: TicketReference) -> str:
    return re.sub(r"\d+", "0", key.id)
