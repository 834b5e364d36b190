"""How a delimited file separates and quotes its fields."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile

from anas.data.tables.cells import is_ornament
from anas.data.tables.text import Text
from anas.errors import AnasError

# The rarer a character is in prose, the earlier it stands, which settles a draw.
DELIMITERS = ("\t", "\x1f", "\x01", " ||| ", "|", ";", ",")
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
SAMPLE_CHARACTERS = 100_000
BROKEN_ROW_COST = 5  # Against 1 for a quote in an odd place.

_ENCLOSED = re.compile(r'"([^"]|"")*+"|"([^"\\]|\\.)*+"')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True  # False where quotes are plain text.
    escape: str | None = None
    padded: bool = False  # A space follows each delimiter.

    def reader(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[list[str]]:
        if not self.quoted:
            return map(self.split, lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            escapechar=self.escape,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.delimiter + (" " if self.padded else ""))


def detect_dialect(text: Text, delimiter: str | None) -> Dialect:
    sample = _sample(text.lines())
    if delimiter is not None:
        delimiter = DELIMITER_NAMES.get(delimiter.lower(), delimiter)
    elif sample and (hint := _EXCEL_HINT.fullmatch(sample[0])):
        delimiter = hint[1]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _regularity(sample, candidate))
    if not delimiter or set(delimiter) & set('"\\\r\n'):
        raise AnasError("--delimiter takes the text between fields, such as ';' or tab.")
    if len(delimiter) > 1:
        return Dialect(delimiter, quoted=False)
    dialect = Dialect(delimiter, padded=_is_padded(sample, delimiter))
    # The first quote that opens a field may lie anywhere, and the lines from there on tell what it means.
    opening = delimiter + (" " if dialect.padded else "") + '"'
    quoting = _sample(dropwhile(lambda line: opening not in line and line[0] != '"', text.lines()))
    if not quoting:
        return dialect
    width = _usual_width(Counter(_widths(sample, dialect, strict=True)))
    candidates = [dialect, replace(dialect, quoted=False), replace(dialect, escape="\\")]
    return min(candidates, key=lambda candidate: _misfit(quoting, candidate, width))


def _sample(lines: Iterable[str]) -> list[str]:
    sample = []
    size = 0
    for line in lines:
        if not (line.isspace() or is_ornament(line)):
            # A huge line keeps both ends, and so the quotes that enclose its huge field.
            half = 5 * SAMPLE_CHARACTERS
            sample.append(line if len(line) <= 2 * half else line[:half] + line[-half:])
        size = size + len(line)
        if size > SAMPLE_CHARACTERS and len(sample) > 10:
            break
    return sample


def _widths(lines: list[str], dialect: Dialect, *, strict: bool = False) -> Iterator[int]:
    """The number of fields in each record, or 0 for a malformed one."""
    reader = dialect.reader(lines, strict=strict)
    while True:
        try:
            yield from map(len, reader)
            return
        except csv.Error:
            yield 0


def _usual_width(widths: Counter[int]) -> int:
    return max(widths, key=lambda width: (width > 1, widths[width], width), default=0)


def _regularity(sample: list[str], delimiter: str) -> float:
    """The share of rows that `delimiter` splits, plus the share that it splits alike."""
    if not any(delimiter in line for line in sample):
        return 0.0
    dialect = Dialect(delimiter, quoted=len(delimiter) == 1, padded=_is_padded(sample, delimiter))
    widths = Counter(_widths(sample, dialect))
    usual = _usual_width(widths)
    if usual < 2:
        return 0.0
    return (widths.total() - widths[0] - widths[1] + widths[usual]) / widths.total()


def _is_padded(sample: list[str], delimiter: str) -> bool:
    unquoted = re.sub(r'"[^"]*"', '""', "".join(sample[:50]))
    return delimiter + " " in unquoted and not re.search(re.escape(delimiter) + r'[^ "\r\n]', unquoted)


def _misfit(lines: list[str], dialect: Dialect, width: int) -> int:
    """How much in `lines` speaks against `dialect`."""
    broken = sum(found != width for found in _widths(lines, dialect, strict=True))
    rows = (cells for cells in map(dialect.split, lines) if len(cells) == width)
    enclosed = Counter(bool(_ENCLOSED.fullmatch(cell)) for cells in rows for cell in cells if '"' in cell)
    # A CSV writer encloses every field that holds a quote, and prose seldom encloses a whole field.
    return BROKEN_ROW_COST * broken + enclosed[not dialect.quoted]
