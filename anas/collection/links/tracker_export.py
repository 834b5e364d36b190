"""The pages of a tracker's export, as one set of tickets."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from anas.collection.links.cells import plain_id
from anas.data.tables.table import Table
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.errors import AnasError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ticket:
    id: str  # As the export spells it.
    text: str  # May be empty.


class TrackerExport:
    """Each page has columns of its own: Jira leaves out a link column that a page does not fill."""

    def __init__(self, sources: Sequence[Any], options: TextOptions) -> None:
        self._pages = [_read_page(source, options) for source in sources]
        self.tickets: dict[str, Ticket] = {}  # By plain id.
        self._keys: list[list[str]] = []
        numbers = count(1)
        for page in self._pages:
            self._keys.append(keys := [])
            for id, text, number in zip(page.ids, page.texts, numbers, strict=False):
                id = id if page.id_column is not None and id else f"row {number}"
                keys.append(key := plain_id(id))
                if text or key not in self.tickets:
                    self.tickets[key] = Ticket(id, text)
        if repeats := sum(map(len, self._keys)) - len(self.tickets):
            log.info(f"Rows that repeat an id: {repeats:,}. A ticket has its last text and all of its links.")

    @property
    def tables(self) -> list[Table]:
        return [page.table for page in self._pages]

    def require_ids(self) -> str:
        """Links mean nothing without an id column. Returns its name."""
        for page in self._pages:
            if page.id_column is None:
                raise AnasError(
                    f"{page.table.name} has no id column that I can find, and links need one. "
                    f"Name it with --id. {page.table.list_columns()}"
                )
            name = page.names[page.id_column]
        return name

    def cells(self, choose: Callable[[Table], list[int]]) -> Iterator[tuple[str, str]]:
        """The filled cells in the columns chosen from each page, each after the plain id of its ticket."""
        for page, keys in zip(self._pages, self._keys, strict=True):
            for position in choose(page.table):
                for key, row in zip(keys, page.cells, strict=True):
                    if row[position].strip():
                        yield key, row[position]


def _read_page(source: Any, options: TextOptions) -> TextTable:
    page = read_texts(source, options)
    # An exact repeat of the header is already gone. Another header means that the columns have moved.
    names = set(page.table.header or ()) - {""}
    if len(names) > 1 and any(len(names.intersection(row)) > max(1, len(names) / 2) for row in page.cells):
        raise AnasError(
            f"{page.table.name} joins pages whose columns differ. "
            "Give each page as a file of its own: --data page1.csv page2.csv"
        )
    for line in page.unusable.describe():
        log.warning(f"{page.table.name}: left out {line}.")
    return page
