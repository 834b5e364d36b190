"""Find the best matches in an index for one text, or for every row of a table."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

from anas.data.sources import locate_data
from anas.data.tables.cells import NULL
from anas.data.tables.output import Output
from anas.data.texts import read_texts
from anas.errors import AnasError
from anas.index.folder import IndexFolder
from anas.index.match_table import write_matches
from anas.index.own_rows import own_ids
from anas.index.snapshot import Query
from anas.options.matching import QueryOptions

log = logging.getLogger(__name__)


def query_one(path: Path, text: str, options: QueryOptions, output: Output) -> dict[str, int | str]:
    if not text.strip():
        raise AnasError("The text to look for is empty.")
    output.check(None)
    return write_matches(IndexFolder(path), [(NULL, Query(text, where=options.filter()))], options, output)


def query_table(path: Path, data: str, options: QueryOptions, output: Output) -> dict[str, int | str]:
    folder = IndexFolder(path)
    source = locate_data(data)
    where = options.filter()
    other_columns = folder.read(lambda version: version.settings.other_columns)
    output.check(source)
    found = read_texts(source, replace(options.text_reading(options), not_text=other_columns))
    for line in found.unusable.describe():
        log.warning(f"{found.table.name}: no matches for {line}.")
    own = folder.read(partial(own_ids, found, source))
    queries = [(found.id_cell(row), Query(text, own[row], where)) for row, text in enumerate(found.texts)]
    return write_matches(folder, queries, options, output)
