"""Parquet files, a batch at a time."""

from collections.abc import Iterator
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

    def records() -> Iterator[tuple[int, Any]]:
        count = size = 0
        try:
            file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
            if file.metadata.num_rows * file.metadata.num_columns > limit:
                raise too_large(name, limit)
            for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
                if (size := size + batch.nbytes) > limit:
                    raise too_large(name, limit)
                yield from enumerate(batch.to_pylist(), count + 1)
                count += batch.num_rows
        except (pyarrow.ArrowException, OSError, OverflowError, ValueError) as error:
            raise AnasError(f"{name} is a Parquet file that is cut short or damaged ({error}).") from None

    return records_grid("Parquet", records, name)
