"""The order of a column's cells, by which `--keep` chooses a group's representative."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from anas.errors import AnasError
from anas.matching.records import is_placeholder

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def ranks_of(cells: Sequence[str], *, descending: bool) -> list[float]:
    """Cells as numbers, else as dates, else with T-9 before T-10. Those that give no value come last.

    Where most cells are numbers or dates, so does a stray one that is neither.
    """
    filled = {cell.strip() for cell in cells if not is_placeholder(cell.strip())}
    if not filled:
        raise AnasError("--keep: that column is empty.")
    readings = (_values(filled, read) for read in (_number, _date_reader(filled)))
    values = next((each for each in readings if len(each) > len(filled) / 2), None)
    ordered = (
        sorted(filled, key=_naturally) if values is None else sorted(sorted(values), key=values.__getitem__)
    )
    ranks = {cell: rank for rank, cell in enumerate(ordered[:: -1 if descending else 1])}
    return [ranks.get(cell.strip(), math.inf) for cell in cells]


def _values(cells: Iterable[str], read: Callable[[str], float]) -> dict[str, float]:
    values = {}
    for cell in cells:
        with suppress(ValueError, OverflowError):
            values[cell] = read(cell)
    return values


def _number(cell: str) -> float:
    """With or without commas between its thousands."""
    return float(cell.replace(",", "" if _THOUSANDS.fullmatch(cell) else "."))


def _date_reader(cells: Iterable[str]) -> Callable[[str], float]:
    """03/04/2031 is in March, unless the column shows that its days come first."""
    from dateutil.parser import parse

    openings = (re.match(r"(\d\d?)([./-])", cell) for cell in cells)
    days_first = any(found and (int(found[1]) > 12 or found[2] == ".") for found in openings)

    def read(cell: str) -> float:
        if len(re.findall(r"\d+", cell)) < 2:
            raise ValueError(cell)
        moment = parse(cell, dayfirst=days_first and not cell[:4].isdecimal(), default=datetime(2000, 1, 1))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    return read


def _naturally(cell: str) -> list[str]:
    parts = re.split(r"(\d+)", cell)
    return [part.zfill(40) if part.isdecimal() else part.casefold() for part in parts] + [cell]
