"""A table with one link a row, or with a ticket and its duplicates."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from anas.data.tables.cells import plain_name
from anas.data.tables.table import Table
from anas.errors import AnasError
from anas.mining.trackers.cells import TYPE_NAME, means_duplicate
from anas.mining.trackers.columns import announce, columns_named, evident_link_columns

log = logging.getLogger(__name__)

_ID_NAME = re.compile(r".*(id|key|number)s?\d?|from|to|source|target|(issue|ticket|bug|dup|orig).*")
_END_NAME = re.compile(
    r"(related|linked|other)?(post|question|issue|ticket|bug)?(from|to|source|target|destination)?"
    r"(post|question|issue|ticket|bug)?(id|key|number)?[12]?"
)
_STACK_EXCHANGE_DUPLICATE = "3"


def is_links_file_name(cell: str) -> bool:
    """Tells the header of a file of links from a first row such as BUG-1,BUG-2."""
    return bool(_ID_NAME.fullmatch(plain_name(cell[:200]))) and not re.search(r"\W\d", cell)


def linked_cells(
    table: Table, id_names: Collection[str], specs: Sequence[str], link_type: str | None
) -> Iterator[list[str]]:
    """For each row that marks duplicates, its cells of ids."""
    if not table.sample:
        return
    positions = _id_columns(table, id_names, specs)
    announce(table, positions)
    counts = _type_filter(table, positions, link_type)
    for _, cells in table.rows():
        if counts(cells):
            # Cells past the second of two columns are the rest of a list whose commas were not quoted.
            yield cells if table.width == 2 else [cells[i] for i in positions if i < len(cells)]


def _id_columns(table: Table, id_names: Collection[str], specs: Sequence[str]) -> list[int]:
    if table.width < 2:
        raise AnasError(f"{table.name} needs two columns: a ticket's id, and the ids of its duplicates.")
    if table.width == 2:
        return [0, 1]
    names = list(map(plain_name, table.header or ()))
    named = [i for spec in specs for i in columns_named(table, spec)] or evident_link_columns(table)
    # A column named just "id" may number the links themselves, so any other pair of ends comes first.
    ends = [i for i, name in enumerate(names) if _END_NAME.fullmatch(name) and name not in ("", "id")]
    own = [i for i, name in enumerate(names) if name in map(plain_name, id_names)][:1]
    if len(set(named)) == 2 and any("+" in spec for spec in specs):
        return named
    both = list(dict.fromkeys(ends + named))
    if len(both) == 2 and ends:
        return both
    found = list(dict.fromkeys(own + named))
    if len(found) < 2:
        raise AnasError(
            f"{table.name} has more than two columns, and I can't tell which hold the linked ids. "
            f"Name both, as in --link from+to. {table.list_columns()}"
        )
    return found


def _type_filter(table: Table, positions: list[int], wanted: str | None) -> Callable[[list[str]], bool]:
    names = list(map(plain_name, table.header or ()))
    typed = [i for i, name in enumerate(names) if TYPE_NAME.fullmatch(name) and i not in positions]
    if not typed:
        if wanted is not None:
            raise AnasError(f"--link-type: {table.name} has no column of types. {table.list_columns()}")
        return lambda cells: True

    def type_of(cells: list[str]) -> str:
        return "".join(cells[typed[0] : typed[0] + 1]).strip().casefold().removesuffix(".0")

    types = Counter(type_of(cells) for _, cells in table.rows())
    listed = ", ".join(f'"{name[:40]}"' for name, _ in types.most_common(10))
    if wanted is not None:
        kept = {wanted.strip().casefold()}
        if kept.isdisjoint(types):
            raise AnasError(f'--link-type: {table.name} has no type "{wanted}". Its types are {listed}.')
    elif {"linktypeid", "relatedpostid"} <= set(names):
        kept = {_STACK_EXCHANGE_DUPLICATE}
    elif not (kept := set(filter(means_duplicate, types))):
        kept = {name for name in types if means_duplicate(name) is None}
        if len(kept) > 1:
            log.warning(
                f"{table.name}: I can't tell which of the types {listed} marks a duplicate, so all count. "
                "Choose one with --link-type."
            )
    if others := sum(count for name, count in types.items() if name not in kept):
        log.info(f"{table.name}: links of other types than duplicate, which are left out: {others:,}.")
    return lambda cells: type_of(cells) in kept
