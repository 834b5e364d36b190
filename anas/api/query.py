"""Find the best matches in an index for one text, or for every row of a table."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from anas.collection.index import storage
from anas.collection.index.index import Index
from anas.data.sources import locate_data
from anas.data.tables.cells import NULL, Typed
from anas.data.tables.output import Output
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.errors import AnasError

log = logging.getLogger(__name__)

RESULT_NAMES = ["id", "rank", "match_id", "score", "match_text"]
MODEL_NAMES = ["similarity", "probability"]


class _Query(NamedTuple):
    id: str
    text: str
    exclude: str | None = None


def query_text(path: Path, text: str, top: int, output: Output) -> dict[str, int | str]:
    if not text.strip():
        raise AnasError("The text to look for is empty.")
    output.check(None)
    return _answer(Index(path), [_Query(NULL, text)], top, output)


def query_table(
    path: Path, data: str, options: TextOptions, top: int, output: Output
) -> dict[str, int | str]:
    index, source = Index(path), locate_data(data)
    output.check(source)
    found = read_texts(source, options)
    for line in found.unusable.describe():
        log.warning(f"{found.table.name}: no matches for {line}.")
    return _answer(index, _queries(found, _own_ids(found, index, path)), top, output)


def _queries(found: TextTable, own_ids: Sequence[str | None]) -> Iterator[_Query]:
    return (_Query(found.id_cell(row), text, own_ids[row]) for row, text in enumerate(found.texts) if text)


def _own_ids(found: TextTable, index: Index, path: Path) -> Sequence[str | None]:
    """What each row is called in the index, if it is there."""
    if found.id_column is not None:
        return found.ids
    # Another file has the same row numbers, so a number alone does not show that a row is indexed.
    numbered = [
        id if index.text_of(id) == text else None for id, text in zip(found.ids, found.texts, strict=True)
    ]
    contents = storage.read(path)
    ids = dict(zip(contents.texts, contents.ids, strict=True))
    was_added = len(found.texts) > 1 and all(text in ids for text in found.texts if text)
    if not was_added:
        return numbered
    log.info("Every text of the file is in the index, so each row's own copy there is no match.")
    return [id or ids.get(text) for id, text in zip(numbered, found.texts, strict=True)]


def _answer(index: Index, queries: Iterable[_Query], top: int, output: Output) -> dict[str, int | str]:
    """Write a row for each match. Returns the counts, and what the scores mean."""
    has_model = index.score_kind != "similarity"
    if not has_model:
        log.info("The index has no model, so scores are similarities of wording.")
    counts = {"queries": 0, "rows": 0, "unmatched": 0}

    def rows() -> Iterator[list[str]]:
        for id, text, exclude in queries:
            matches = index.query(text, top=top, exclude=exclude)
            counts["queries"] += 1
            counts["rows"] += len(matches)
            counts["unmatched"] += not matches
            for rank, match in enumerate(matches, 1):
                parts = [] if match.probability is None else [match.similarity, match.probability]
                yield [
                    id,
                    Typed(str(rank), rank),
                    match.id,
                    _cell(match.score),
                    match.text,
                    *map(_cell, parts),
                ]

    output.write(RESULT_NAMES + MODEL_NAMES * has_model, rows())
    if counts["unmatched"]:
        log.info(f"Texts that share no word with any other in the index: {counts['unmatched']:,}.")
    return {**counts, "score_kind": index.score_kind}


def _cell(share: float) -> Typed:
    return Typed(f"{share:.6f}", round(share, 6))
