"""The pages of a tracker's export, as one run of rows."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from anas.data.options import TextOptions
from anas.data.tables.cells import plain_name
from anas.data.tables.table import Table
from anas.data.texts import TextTable, id_columns, read_texts
from anas.errors import AnasError
from anas.mining.trackers.cells import reference

log = logging.getLogger(__name__)


class TrackerExport:
    """Each page has columns of its own: Jira leaves out a link column that a page does not fill."""

    def __init__(self, sources: Sequence[Any], options: TextOptions) -> None:
        self.pages = [_read_page(source, options) for source in sources]
        self.ids: dict[str, set[str]] = {}
        """The ids in each column that links may refer to, by its plain name, the likeliest first."""
        for page in self.pages:
            found = id_columns(page.table) if options.id is None else [page.id_column]
            for column in (column for column in found if column is not None):
                ids = self.ids.setdefault(plain_name(page.names[column]), set())
                ids.update(reference(row[column]).id for row in page.cells if row[column].strip())

    @property
    def tables(self) -> list[Table]:
        return [page.table for page in self.pages]

    def require_ids(self) -> None:
        for page in self.pages:
            if page.id_column is None:
                raise AnasError(
                    f"{page.table.name} has no id column that I can find, and links need one. "
                    f"Name it with --id. {page.table.list_columns()}"
                )

    def cells(self, choose: Callable[[Table], list[int]]) -> Iterator[tuple[int, str]]:
        """The filled cells in the columns chosen from each page, each after the position of its row."""
        start = 0
        for page in self.pages:
            for position in choose(page.table):
                for number, row in enumerate(page.cells, start):
                    if row[position].strip():
                        yield number, row[position]
            start += len(page.cells)


def _read_page(source: Any, options: TextOptions) -> TextTable:
    # Other columns may name the very links that are to be learned.
    page = read_texts(source, replace(options, prose_only=True))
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
