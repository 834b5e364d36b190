"""Tables that are Python objects: data frames, arrays, and lists of rows or of records."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from anas.data.tables.cells import ABSENT, Grid, Row, check_limits, to_cells
from anas.errors import AnasError

# Under these keys, a list of two is a pair, as in the Hugging Face copies of the Quora set.
_PAIR_KEYS = {"pair", "questions", "sentences", "text", "texts"}

Records = Callable[[], Iterable[tuple[int, Any]]]


def memory_grid(source: Any, name: str) -> Grid:
    if hasattr(source, "itertuples"):
        rows = list(source.itertuples(index=False, name=None))
        grid = records_grid("DataFrame", lambda: enumerate(rows, 1), name)
        unnamed = list(source.columns) == list(range(source.shape[1]))
        return grid if unnamed else replace(grid, names=[str(column) for column in source.columns])
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise AnasError(f"Expected a path, a DataFrame, an array or a list, got {type(source).__name__}.")
    if isinstance(source, Mapping):
        records = columns_to_records(source, name)
    else:
        records = source.tolist() if hasattr(source, "tolist") else list(source)
    return records_grid(type(source).__name__, lambda: enumerate(records, 1), name)


def columns_to_records(columns: Mapping[Any, Any], name: str) -> list[dict[Any, Any]]:
    try:
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    except (TypeError, ValueError):
        raise AnasError(f"{name}: expected a list of records, or columns of one length.") from None


def records_grid(format: str, records: Records, name: str, unit: str = "row") -> Grid:
    """Records are mappings or sequences. Anything else becomes a row of one cell."""
    # A key may first appear in the very last record.
    keys: dict[str, Any] = {}
    for number, record in records():
        if isinstance(record, Mapping) and not (own := _flatten(record)).keys() <= keys.keys():
            keys |= dict.fromkeys(own)
            check_limits(list(keys), f"{name}, {unit} {number}")

    def rows() -> Iterator[Row]:
        for number, record in records():
            yield number, to_cells(_values(record, keys), f"{name}, {unit} {number}")

    return Grid(format, rows, to_cells(list(keys), name) or None, unit=unit)


def _values(record: Any, keys: Iterable[str]) -> Sequence[Any]:
    if isinstance(record, list | tuple):
        return record
    if isinstance(record, Mapping):
        flat = _flatten(record)
        return [flat.get(key, ABSENT) for key in keys]
    if isinstance(record, str | bytes) or not isinstance(record, Iterable):
        return [record]
    return list(record)


def _flatten(record: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flatten(value, f"{prefix}{key}.")
        elif key in _PAIR_KEYS and isinstance(value, list | tuple) and len(value) == 2:
            flat[f"{prefix}{key}.1"], flat[f"{prefix}{key}.2"] = value
        else:
            flat[f"{prefix}{key}"] = value
    return flat
