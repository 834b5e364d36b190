"""Cells, rows, and the limits on both."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from anas.errors import AnasError

MAX_FIELD_CHARACTERS = 1_000_000
MAX_ROW_CHARACTERS = 10_000_000
MAX_COLUMNS = 16_384

Row = tuple[int, list[str]]  # Where it starts in the file, counted from 1, and its cells.

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_FENCE = r"(?:```+|~~~+)[\w+-]*"
_RULE = r"(?:[-=_*~─━═][\s+|:,;]*+){3,}+"
_ORNAMENT = re.compile(rf"[\s+|:,;]*+(?:{_RULE}|{_FENCE}[\s,;]*+)")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Scripts without spaces count about two characters to a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_]\S*")


@dataclass(frozen=True)
class Grid:
    """What a format's reader gives: every row, title rows and all."""

    format: str
    rows: Callable[[], Iterator[Row]]  # Starts from the top at each call.
    names: list[str] | None = None  # Given by formats that keep column names apart from the rows.
    hand_made: bool = False  # May hold titles, blank rows and a header row.
    unit: str = "row"  # What a row's number counts.
    encoding: str | None = None
    delimiter: str | None = None
    # A short cut from (width, positions) to those whole columns; it gives None for an irregular file.
    columns: Callable[[int, list[int]], list[list[str]] | None] = lambda width, positions: None


class Typed(str):
    """A cell that its format stores as something other than text. Output can then keep the value."""

    value: object

    def __new__(cls, text: str, value: object) -> Self:
        cell = super().__new__(cls, text)
        cell.value = value
        return cell

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.value)


NULL = Typed("", None)
ABSENT = Typed("", None)  # A key that a record lacks, which is not the same as an empty text.


def to_cells(values: Sequence[Any], place: str) -> list[str]:
    cells = [value if type(value) is str and value.isascii() else _to_cell(value) for value in values]
    check_limits(cells, place)
    return cells


def _to_cell(value: Any) -> str:
    if isinstance(value, Typed):
        return value
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, str):
        # JSON can spell half of a character, which no file could be written with.
        return _SURROGATE.sub("\ufffd", str(value))
    if isinstance(value, list | dict):
        return Typed(_to_cell(json.dumps(value, ensure_ascii=False, default=str)), value)
    text = str(value)
    return NULL if text in ("None", "nan", "NaT", "<NA>") else Typed(text, value)


def check_limits(cells: Sequence[str], place: str) -> None:
    if len(cells) > MAX_COLUMNS:
        raise AnasError(f"{place}: {len(cells):,} columns are past the limit of {MAX_COLUMNS:,}.")
    if cells and max(map(len, cells)) > MAX_FIELD_CHARACTERS:
        raise AnasError(f"{place}: a field is longer than the limit of {MAX_FIELD_CHARACTERS:,} characters.")


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def is_ornament(line: str) -> bool:
    """Whether it is a line of dashes or the like, or the fence of a Markdown code block."""
    return bool(_ORNAMENT.fullmatch(line))


def plain_name(name: str) -> str:
    """The same for "Is Duplicate?", "is_duplicate" and "isDuplicate"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def as_number(cell: str) -> float | None:
    cell = unicodedata.normalize("NFKC", cell).strip().replace("\N{MINUS SIGN}", "-")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def count_words(cell: str) -> int:
    return len(_WORD.findall(cell))


def filled_width(cells: Sequence[str], least: int) -> int:
    """Without the blank cells at the row's end."""
    while len(cells) > least and not is_blank(cells[least:]):
        least += 1
    return least


def score_cell(score: float) -> str:
    """A score as the cell of an output table."""
    return Typed(f"{score:.6f}", round(float(score), 6))
