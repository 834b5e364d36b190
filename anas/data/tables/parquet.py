"""Parquet files, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any

import pyarrow
import pyarrow.parquet

from anas.data.tables.cells import Grid
from anas.data.tables.records import records_grid
from anas.data.unpack import too_large, unpacked_limit
from anas.errors import AnasError

BATCH_ROWS = 1024


def parquet_grid(stream: IO[bytes], name: str) -> Grid:
    limit = unpacked_limit(stream)
    with _reporting_damage(name):
        file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
        schema = file.schema_arrow
        names = file.schema_arrow.names
    if file.metadata.num_rows * file.metadata.num_columns > limit:
        raise too_large(name, limit)
    # Only nested columns need the slower form of records, which are flattened.
    nested = any(pyarrow.types.is_nested(kind) for kind in schema.types)

    def records() -> Iterator[Any]:
        size = 0
        with _reporting_damage(name):
            for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
                size = size + batch.nbytes
                if size > limit:
                    raise too_large(name, limit)
                yield from batch.to_pylist() if nested else zip(*batch.to_pydict().values(), strict=True)

    grid = records_grid("Parquet", lambda: enumerate(records(), 1), name)
    return grid if nested else replace(grid, names=list(dict.fromkeys(names)))


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (pyarrow.ArrowException, OSError, OverflowError, ValueError) as error:
        raise AnasError(f"{name} is a Parquet file that is cut short or damaged ({error}).") from None
