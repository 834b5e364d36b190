"""Find each row's match in another table."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from anas.api.cells import score_cell
from anas.data.sources import locate_data
from anas.data.tables.cells import NULL
from anas.data.tables.output import Output
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.data.unpack import STANDARD_INPUT
from anas.errors import AnasError
from anas.matching.inputs import as_matcher, check_threshold
from anas.matching.linking import Link, LinkOptions, link_texts

log = logging.getLogger(__name__)


class Side(NamedTuple):
    data: str
    reading: TextOptions


def link_tables(
    model: Path | None, sides: tuple[Side, Side], output: Output, options: LinkOptions
) -> dict[str, int | str]:
    """Write a row for each left row. Returns the counts, and what the scores mean."""
    check_threshold(options.threshold)
    if all(side.data == STANDARD_INPUT for side in sides):
        raise AnasError("Only one of --left and --right can be standard input.")
    matcher, sources = as_matcher(model), [locate_data(side.data) for side in sides]
    output.check(*sources)
    left, right = (read_texts(source, side.reading) for source, side in zip(sources, sides, strict=True))
    for found in (left, right):
        output.check_cells(found.names, found.cells)
        for line in found.unusable.describe():
            log.warning(f"{found.table.name}: no link for {line}.")
    links = link_texts(left.texts, right.texts, matcher, options)
    details = ["differs_in"] if matcher is None else ["similarity", "probability"]
    names = ["left_id", "right_id", "score", *details, *_names(left, "left"), *_names(right, "right")]
    output.write(names, _rows(left, right, links, len(details)))
    return {
        "rows": len(links),
        "linked": len(links) - links.count(None),
        "unmatched": links.count(None),
        "score_kind": "similarity" if matcher is None else "blend",
    }


def _names(found: TextTable, side: str) -> list[str]:
    """The id column is there already. Another that is called id must not take its name."""
    return [f"{side}_{'input_id' if name == 'id' else name}" for name in _others(found, found.names)]


def _others(found: TextTable, cells: list[str]) -> list[str]:
    return [cell for column, cell in enumerate(cells) if column != found.id_column]


def _rows(left: TextTable, right: TextTable, links: list[Link | None], details: int) -> Iterator[list[str]]:
    for row, link in enumerate(links):
        result: list[str] = [NULL] * (2 + details)
        theirs: list[str] = [NULL] * len(right.names)
        if link:
            shares = () if link.probability is None else (link.similarity, link.probability)
            more = list(map(score_cell, shares)) or [link.difference or NULL]
            result, theirs = (
                [right.id_cell(link.right), score_cell(link.score), *more],
                right.cells[link.right],
            )
        yield [left.id_cell(row), *result, *_others(left, left.cells[row]), *_others(right, theirs)]
