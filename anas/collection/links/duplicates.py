"""From links and group columns to groups of duplicate tickets."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from anas.collection.links.cells import ids_in, is_unset, plain_id
from anas.collection.links.columns import (
    columns_named,
    evident_link_columns,
    is_links_file_name,
    links_file_columns,
)
from anas.collection.links.tracker_export import TrackerExport
from anas.data.tables.table import Table, open_table
from anas.errors import AnasError

log = logging.getLogger(__name__)

Link = tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class LinkOptions:
    columns: Sequence[str] = ()  # Those that hold the ids of a ticket's duplicates.
    group: str | None = None  # A column whose value duplicates share.
    file: str | None = None  # A table of links.


@dataclass(frozen=True)
class Duplicates:
    groups: list[list[str]]  # Each has the plain ids of two or more tickets with a text.
    links: int  # Distinct ones, between two tickets of the export.
    outside_links: int


def find_duplicates(export: TrackerExport, options: LinkOptions) -> Duplicates:
    tickets = export.tickets
    links = sorted({(min(link), max(link)) for link in _read_links(export, options) if link[0] != link[1]})
    outside = [link for link in links if not all(id in tickets for id in link)]
    if links and len(outside) == len(links):
        stranger = next(id for id in outside[0] if id not in tickets)
        log.warning(
            f'No link joins two tickets of the export. Links name ids like "{stranger[:40]}", and tickets '
            f'have ids like "{next(iter(tickets))[:40]}". Is --id the right column?'
        )

    # Two duplicates of an absent ticket are duplicates of each other. Two that say "pending" are not.
    shapes = set(map(_shape, tickets))
    joins = [link for link in links if shapes.issuperset(map(_shape, link))] + list(
        _read_groups(export, options)
    )
    sets = DisjointSet([*tickets, *(id for link in joins for id in link)])
    for link in joins:
        sets.merge(*link)
    members = defaultdict(list)
    for id, ticket in tickets.items():
        if ticket.text:
            members[sets[id]].append(id)
    groups = [group for group in members.values() if len(group) > 1]
    return Duplicates(groups, len(links) - len(outside), len(outside))


def _read_links(export: TrackerExport, options: LinkOptions) -> Iterator[Link]:
    # Beside a file of links, a position counts that file's columns.
    specs = [spec for spec in options.columns if options.file is None or any(map(str.isalpha, spec))]

    def choose(table: Table) -> list[int]:
        if options == LinkOptions():
            return evident_link_columns(table)
        return [position for spec in specs for position in columns_named(table, spec)]

    tables = export.tables
    for table in tables:
        if positions := choose(table):
            export.require_ids()
            _announce(table, positions)
    for id, cell in export.cells(choose):
        yield from ((id, other) for other in ids_in(cell, export.tickets))
    if options.file is not None:
        with open_table(options.file, is_name=is_links_file_name) as table:
            tables.insert(0, table)
            yield from _read_links_file(table, export, options)
    for spec in specs:
        _require(spec, tables)


def _read_links_file(table: Table, export: TrackerExport, options: LinkOptions) -> Iterator[Link]:
    if not table.sample:
        return
    positions = links_file_columns(table, export.require_ids(), options.columns)
    _announce(table, positions)
    for _, cells in table.rows():
        # Cells past the second of two columns are the rest of a list whose commas were not quoted.
        chosen = cells if table.width == 2 else [cells[i] for i in positions if i < len(cells)]
        ids = [id for cell in chosen for id in ids_in(cell, export.tickets)]
        yield from ((ids[0], other) for other in ids[1:])


def _read_groups(export: TrackerExport, options: LinkOptions) -> Iterator[Link]:
    """Links from each ticket to the first of its group."""
    if (spec := options.group) is None:
        return
    _require(spec, export.tables)
    firsts: dict[str, str] = {}
    for id, cell in export.cells(lambda table: columns_named(table, spec)):
        if not is_unset(cell):
            yield id, firsts.setdefault(plain_id(cell), id)


def _require(spec: str, tables: list[Table]) -> None:
    if not any(columns_named(table, spec) for table in tables):
        raise AnasError(f'{tables[0].name} has no column "{spec}". {tables[0].list_columns()}')


def _announce(table: Table, positions: list[int]) -> None:
    names = dict.fromkeys(f'"{table.column_name(position)}"' for position in positions)
    log.info(f"{table.name}: links in {', '.join(names)}.")


def _shape(id: str) -> str:
    return re.sub(r"\d+", "0", id)
