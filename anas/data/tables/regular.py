"""Whole columns of a flawless delimited file, from Arrow's parser: several times faster than row by row."""

import codecs
import re

from anas.data.tables.cells import MAX_FIELD_CHARACTERS
from anas.data.tables.dialect import Dialect
from anas.data.tables.text import Text


def read_regular(text: Text, dialect: Dialect, width: int, positions: list[int]) -> list[list[str]] | None:
    """The columns at `positions`, or None unless the text is UTF-8 and every row has `width` sound fields."""
    try:
        import pyarrow
        import pyarrow.csv
    except ModuleNotFoundError:  # The light install lacks it.
        return None

    delimiter = dialect.delimiter
    if text.encoding != "utf-8" or dialect.escape or dialect.padded or len(delimiter.encode()) > 1:
        return None
    data = text.read_bytes().removeprefix(codecs.BOM_UTF8)
    if dialect.quoted and not _quotes_pair_up(data, delimiter):
        return None
    names = [str(position) for position in range(width)]
    wanted = {names[position]: pyarrow.string() for position in positions}
    try:
        table = pyarrow.csv.read_csv(
            pyarrow.BufferReader(data),
            # Arrow refuses a row that spans more than two blocks, which keeps fields within the limit.
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=MAX_FIELD_CHARACTERS // 2, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, quote_char=dialect.quoted and '"', newlines_in_values=True
            ),
            pyarrow.csv.ConvertOptions(column_types=wanted, include_columns=list(wanted)),
        )
    except (pyarrow.ArrowException, ValueError):
        return None
    del data
    return [table[names[position]].to_pylist() for position in positions]


def _quotes_pair_up(data: bytes, delimiter: str) -> bool:
    """Arrow would pass over a quote that opens a field and does not close it, and lose text silently."""
    inside = rf"[^{re.escape(delimiter)}\r\n]"
    # Each match is a quote within a field, a whole quoted field, or, as the group, a quote left open.
    quotes = rf'"(?:(?<={inside}")|(?:[^"]++|"")*+"(?!{inside})|())'
    return not any(match.lastindex for match in re.finditer(quotes.encode(), data))
