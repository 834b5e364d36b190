"""Which columns hold links. Jira repeats a column's name, once for each link of the busiest ticket."""

import re
from collections.abc import Sequence

from anas.data.tables.cells import plain_name
from anas.data.tables.table import Table
from anas.errors import AnasError

_LINK_NAME = re.compile(
    "(is)?dup(e|licate)?(of|ids?|ofids?)|duplicatedby|(inward|outward)issuelinkduplicates?"
)
_ID_NAME = re.compile(r".*(id|key|number)s?\d?|from|to|source|target|(issue|ticket|bug|dup|orig).*")
# pandas, and so every file that has passed through it, numbers the repeats of a name.
_REPEAT = re.compile(r"\.\d+$")


def columns_named(table: Table, spec: str) -> list[int]:
    """Every column that a name, a position from 1, or several joined by + stand for; perhaps none."""
    names = [(plain_name(name), plain_name(_REPEAT.sub("", name))) for name in table.header or ()]
    if plain_name(spec) and (found := [i for i, name in enumerate(names) if plain_name(spec) in name]):
        return found
    if "+" in spec:
        return [position for part in spec.split("+") for position in columns_named(table, part)]
    return list(table.find_columns(spec)) if spec.strip().isdecimal() else []


def evident_link_columns(table: Table) -> list[int]:
    """The columns whose names can only mean "the ids of this ticket's duplicates"."""
    names = (plain_name(_REPEAT.sub("", name)) for name in table.header or ())
    return [position for position, name in enumerate(names) if _LINK_NAME.fullmatch(name)]


def is_links_file_name(cell: str) -> bool:
    """Tells the header of a file of links from a first row such as BUG-1,BUG-2."""
    return bool(_ID_NAME.fullmatch(plain_name(cell[:200]))) and not re.search(r"\W\d", cell)


def links_file_columns(table: Table, id_name: str, specs: Sequence[str]) -> list[int]:
    """The columns of ids in a file of links, that of the ticket itself first."""
    if table.width < 2:
        raise AnasError(f"{table.name} needs two columns: a ticket's id, and the ids of its duplicates.")
    if table.width == 2:
        return [0, 1]
    named = [position for spec in specs for position in columns_named(table, spec)]
    own = [i for i, name in enumerate(table.header or ()) if plain_name(name) == plain_name(id_name)]
    if len(found := list(dict.fromkeys(own + (named or evident_link_columns(table))))) < 2:
        raise AnasError(
            f"{table.name} has more than two columns, and I can't tell which hold the linked ids. "
            f"Name both, as in --link from+to. {table.list_columns()}"
        )
    return found
