"""Which columns hold links. Jira repeats a column's name, once for each link of the busiest ticket."""

import logging
import re

from anas.data.tables.cells import plain_name
from anas.data.tables.table import Table

log = logging.getLogger(__name__)

_LINK_NAME = re.compile(
    "(is)?dup(e|licate)?(of|ids?|ofids?)|duplicatedby|(inward|outward)issuelinkduplicates?"
)
_MIXED_NAME = re.compile("(fields)?issuelinks|relatedissues|relations")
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
    return _matching(table, _LINK_NAME)


def mixed_link_columns(table: Table) -> list[int]:
    """The columns in which Jira and Redmine list links of every type."""
    return _matching(table, _MIXED_NAME)


def announce(table: Table, positions: list[int]) -> None:
    names = dict.fromkeys(f'"{table.column_name(position)}"' for position in positions)
    log.info(f"{table.name}: links in {', '.join(names)}.")


def _matching(table: Table, pattern: re.Pattern[str]) -> list[int]:
    names = (plain_name(_REPEAT.sub("", name)) for name in table.header or ())
    return [position for position, name in enumerate(names) if pattern.fullmatch(name)]
