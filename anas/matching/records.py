"""The rows that are matched: a text for each, and the columns that it was joined from."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Self

import regex

_PLACEHOLDER = re.compile(
    r"n[./]?a\.?|#n/a|nan|nil|null|none|\\n|tb[acd]|x{3,}|unknown|undefined|unspecified|untitled|missing"
    r"|empty|blank|no (data|name|title|subject|description|value)|not (available|applicable|known|set)"
    r"|not (given|provided|specified)|unbekannt|k\.a\.|inconnue?|desconocid[oa]|desconhecid[oa]|onbekend"
    r"|неизвестно|未知|不明|なし|없음"
)
_CONTENT = regex.compile(r"[\p{L}\p{N}\p{So}]")
LONGEST_PLACEHOLDER = 20
NAMING_VARIETY = 0.8
"""A column of short values names its rows if they are nearly as varied as any other column's."""
SAMPLED_CELLS = 300


def is_placeholder(cell: str) -> bool:
    """Whether a cell is empty, or only says that its value is missing."""
    if len(cell) <= LONGEST_PLACEHOLDER and _PLACEHOLDER.fullmatch(cell.casefold().strip("()[]<>-_ ")):
        return True
    return not _CONTENT.search(cell)


@dataclass(frozen=True)
class Records:
    """Rows with named columns. Plain texts are one column. A placeholder has become an empty cell.

    >>> Records.of({"name": ["Kestrel Tyres", "n/a"], "city": ["Leeds", "York"]}).columns["name"]
    ['Kestrel Tyres', '']
    """

    columns: Mapping[str, Sequence[str]]
    blocks: Sequence[str] = field(default=())
    """Only rows of one block can match. With none, any two can."""
    filled_cells: Callable[[int], int] | None = None
    """How many values a row has in all columns of its table. The most complete row represents its group."""

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[str]], blocks: Sequence[Sequence[str]] = ()) -> Self:
        """From cells as they were read. `blocks` has each row's cells that a match must share."""
        filled = {name: list(map(_value, cells)) for name, cells in columns.items()}
        return cls(filled, [" | ".join(map(_value, cells)) for cells in blocks])

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> Self:
        return cls.of({"text": texts})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def texts(self) -> Sequence[str]:
        """Each row's cells as one text. A row that has only such a thing as its city has no text."""
        columns = list(self.columns.values())
        if len(columns) == 1:
            return columns[0]
        variety = [_variety(cells) for cells in columns]
        least = NAMING_VARIETY * max(variety)
        naming = [
            cells
            for cells, own in zip(columns, variety, strict=True)
            if own >= least or cells is columns[0] or _is_wordy(cells)
        ]
        return [
            " ".join(filter(None, cells)) if any(names) else ""
            for cells, names in zip(zip(*columns, strict=True), zip(*naming, strict=True), strict=True)
        ]

    def followed_by(self, other: "Records") -> "Records":
        """The rows of both. Columns are paired by name, and the rest by order if both have as many."""
        theirs = {name.casefold(): cells for name, cells in other.columns.items()}
        partners = {name: theirs.pop(name.casefold()) for name in self.columns if name.casefold() in theirs}
        unpaired = [name for name in self.columns if name not in partners]
        if len(unpaired) == len(theirs):
            partners |= dict(zip(unpaired, theirs.values(), strict=True))
            theirs = {}
        elif not partners and unpaired:
            # A table's first column is most often its name.
            partners[unpaired[0]] = theirs.pop(next(iter(theirs)))
        no_cells = [""] * len(other)
        columns = {name: [*cells, *partners.get(name, no_cells)] for name, cells in self.columns.items()}
        columns |= {name: [*[""] * len(self), *cells] for name, cells in theirs.items()}
        return Records(columns, [*self.blocks, *other.blocks])


def _value(cell: str) -> str:
    stripped = cell.strip()
    return "" if is_placeholder(stripped) else stripped


def _variety(cells: Sequence[str]) -> float:
    """The share of a column's values that are distinct."""
    values = list(filter(None, cells))
    return len(set(values)) / max(1, len(values))


def _is_wordy(cells: Sequence[str]) -> bool:
    sample = list(islice(filter(None, cells), SAMPLED_CELLS))
    return sum(len(cell.split(maxsplit=2)) > 2 for cell in sample) > len(sample) / 2
