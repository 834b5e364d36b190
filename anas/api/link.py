"""Find each row's match in another table."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from anas.api.matching import open_pipeline
from anas.data.sources import locate_data
from anas.data.tables.output import Output
from anas.data.texts import read_texts
from anas.data.unpack import STANDARD_INPUT
from anas.errors import AnasError
from anas.labelling.corrections import from_labels
from anas.matching.inputs import Model
from anas.matching.tables.links import link_tables
from anas.matching.tables.records import table_of
from anas.options.declaring import takes
from anas.options.matching import LinkOptions
from anas.options.reading import FileOptions

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LinkArguments(LinkOptions):
    left: Any
    right: Any
    model: Model | None = field(default=None, kw_only=True)
    unmatched: bool = field(default=False, kw_only=True)


@takes(LinkArguments)
def link(given: LinkArguments) -> list[dict[str, Any]]:
    """Find each left row's match among the right ones.

    The keywords are the options of `anas link`. `labels` may be a DataFrame.

    Args:
        left: The rows to find a match for: a DataFrame or a list of texts.
        right: The rows among which to look.
        model: A model's folder, or what `anas.load` returns. Without it, the general matcher scores.
        unmatched: Whether to return the right rows that no left row links to, in place of the links.

    Returns:
        A dict for each row of the command's table.

    Example:
        >>> anas.link(["Kestrel Tyres Ltd"], ["Fennick Bakery", "Kestrel Tyres"])[0]["right_id"]
        1
    """
    options = replace(given, reasons=False) if given.unmatched else given
    left_reading, right_reading = options.text_readings(FileOptions())
    with open_pipeline(given.model, options, remember=False) as pipeline:
        left = table_of(given.left, left_reading)
        right = table_of(given.right, right_reading)
        knowledge = from_labels(options.labels, [left, right])
        links, rest = link_tables(left, right, pipeline, knowledge, options)
    return (rest if given.unmatched else links).records()


def link_files(
    left_file: str,
    right_file: str,
    file: FileOptions,
    model: Path | None,
    options: LinkOptions,
    *,
    output: Output,
    unmatched: Output | None,
) -> dict[str, Any]:
    """Link two files. Returns the counts, and what the scores mean.

    Args:
        output: Where to write each left row beside its match.
        unmatched: Where to write the right rows that no left row links to.
    """
    if left_file == right_file == STANDARD_INPUT:
        raise AnasError("Only one of --left and --right can be standard input.")
    with open_pipeline(model, options, remember=True) as pipeline:
        sources = [locate_data(left_file), locate_data(right_file)]
        output.check(*sources, options.labels)
        if unmatched:
            unmatched.check(*sources, options.labels, beside=output)
        left, right = map(read_texts, sources, options.text_readings(file))
        for table in (left, right):
            output.check_cells(table.names, table.cells)
            for line in table.unusable.describe():
                log.warning(f"{table.table.name}: no link for {line}.")
        if unmatched:
            unmatched.check_cells(right.names, right.cells)
        knowledge = from_labels(options.labels, [left, right])
        links, rest = link_tables(left, right, pipeline, knowledge, options)
    output.write(links.names, links.rows())
    if unmatched:
        unmatched.write(rest.names, rest.rows())
    return links.summary | rest.summary
