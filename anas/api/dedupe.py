"""Give every row of a table its group of duplicates."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from anas.api.matching import open_pipeline
from anas.data.options import TextOptions
from anas.data.sources import locate_data
from anas.data.tables.output import Output
from anas.data.texts import TextTable, read_texts
from anas.labelling.corrections import from_labels, with_corrections
from anas.matching.inputs import Model
from anas.matching.pipeline import Pipeline
from anas.matching.tables.groups import group_tables
from anas.matching.tables.records import is_frame, table_of
from anas.matching.tables.results import ResultTable
from anas.options.declaring import takes
from anas.options.matching import DedupeOptions
from anas.options.reading import FileOptions

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DedupeArguments(DedupeOptions):
    """The arguments of `anas.dedupe`: the command's options, and those that only Python can give."""

    texts: Any
    model: Model | None = field(default=None, kw_only=True)
    merged: bool = field(default=False, kw_only=True)


class Membership(NamedTuple):
    """A text's place among the groups of `anas.dedupe`.

    Attributes:
        group: Counted from 1, in order of first appearance.
        duplicate_of: The representative's position, or its label in a Series. None for the representative.
        score: The probability that it is the representative's duplicate, or a graded model's score.
    """

    group: int
    duplicate_of: Any
    score: float | None


@takes(DedupeArguments)
def dedupe(given: DedupeArguments) -> list[Any]:
    """Find the duplicates among texts, or among the rows of a DataFrame.

    The keywords are the options of `anas dedupe`. Where it takes a file, a DataFrame will do too.

    Args:
        texts: A list, an iterator, a pandas Series or a DataFrame.
        model: A model's folder, or what `anas.load` returns. Without it, the general matcher scores.
        merged: Whether to return the clean table, with one row for each group.

    Returns:
        For texts, a `Membership` for each. For a DataFrame, or with `review`, `merged` or `reasons`, a dict
        for each row of the command's table.

    Example:
        >>> anas.dedupe(["Login fails", "Export is slow", "login fails"])[2]
        Membership(group=1, duplicate_of=0, score=1.0)
    """
    wants_table = is_frame(given.texts) or given.review or given.order or given.merged or given.reasons
    options = given if wants_table else replace(given, reasons=False)
    with open_pipeline(given.model, options, remember=False) as pipeline:
        table = table_of(given.texts, options.text_reading(FileOptions()))
        all_rows, merge = _deduplicate(table, pipeline, options)
    records = (merge() if given.merged else all_rows).records()
    if wants_table:
        return records
    return [Membership(record["group"], record["duplicate_of"], record["score"]) for record in records]


def dedupe_file(
    data: str,
    reading: TextOptions,
    model: Path | None,
    options: DedupeOptions,
    *,
    output: Output | None,
    merged: Output | None,
) -> dict[str, Any]:
    """Deduplicate a file. Returns the counts, and what other thresholds would do.

    Args:
        output: Where to write each row with its result.
        merged: Where to write one row for each group.
    """
    with open_pipeline(model, options, remember=True) as pipeline:
        source = locate_data(data)
        inputs = source, options.known, options.rejected, options.labels
        if output:
            output.check(*inputs)
        if merged:
            merged.check(*inputs, options.previous, beside=output)
        table = read_texts(source, reading)
        for destination in filter(None, (output, merged)):
            destination.check_cells(table.names, table.cells)
        for line in table.unusable.describe():
            log.warning(f"{table.table.name}: a group of its own and no score for {line}.")
        all_rows, merge = _deduplicate(table, pipeline, options)
    if output:
        output.write(all_rows.names, all_rows.rows())
    if not merged:
        return all_rows.summary
    clean = merge()
    merged.write(clean.names, clean.rows())
    return all_rows.summary | clean.summary


def _deduplicate(
    table: TextTable, pipeline: Pipeline, options: DedupeOptions
) -> tuple[ResultTable, Callable[[], ResultTable]]:
    knowledge = from_labels(options.labels, [table])
    knowledge = with_corrections(knowledge, table, options.known, options.rejected, options.previous)
    return group_tables(table, pipeline, knowledge, options)
