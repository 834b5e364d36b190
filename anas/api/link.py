"""Find each row's match in another table."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from anas.api.cells import score_cell
from anas.api.knowledge import from_labels
from anas.api.matching import MatchOptions, Result, expectations, on_scale, records_of, table_of, task_of
from anas.data.sources import locate_data
from anas.data.tables.cells import NULL
from anas.data.tables.output import Output
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.data.unpack import STANDARD_INPUT
from anas.errors import AnasError
from anas.matching.collection import Collection
from anas.matching.explaining import difference, similarities
from anas.matching.inputs import Model
from anas.matching.linking import NO_LINK
from anas.matching.pipeline import Pipeline
from anas.model.matcher import Matcher
from anas.retrieval.arrays import Positions
from anas.retrieval.encoders.choice import EncoderName

log = logging.getLogger(__name__)

Columns = str | Sequence[str]


class Side(NamedTuple):
    data: str
    reading: TextOptions


@dataclass(frozen=True, kw_only=True)
class LinkOptions(MatchOptions):
    one_to_one: bool = False


def link(
    left: Any,
    right: Any,
    *,
    model: Model | None = None,
    threshold: float | None = None,
    one_to_one: bool = False,
    encoder: EncoderName = "auto",
    ignore_numbers: bool = False,
    text: Columns | None = None,
    id: str | None = None,
    left_text: Columns | None = None,
    left_id: str | None = None,
    right_text: Columns | None = None,
    right_id: str | None = None,
    same: Columns = (),
    labels: Any = None,
    cluster: str | None = None,
) -> list[dict[str, Any]]:
    """Find each left row's match among the right ones. Each side is a DataFrame or a list of texts.

    The options are those of `anas link`. `labels` is a file or a DataFrame.

    Returns:
        A dict for each left row, as in the command's table.

    >>> anas.link(["Kestrel Tyres Ltd"], ["Fennick Bakery", "Kestrel Tyres"])[0]["right_id"]
    1
    """
    options = LinkOptions(
        model=model,
        threshold=threshold,
        encoder=encoder,
        ignore_numbers=ignore_numbers,
        labels=labels,
        cluster=cluster,
        one_to_one=one_to_one,
    )
    with options.pipeline() as pipeline:
        ours = table_of(left, TextOptions(left_text or text, left_id or id, same=same))
        theirs = table_of(right, TextOptions(right_text or text, right_id or id, same=same))
        return _link(ours, theirs, pipeline, options).records()


def link_tables(sides: tuple[Side, Side], output: Output, options: LinkOptions) -> dict[str, Any]:
    """Write a row for each left row. Returns the counts, and what the scores mean."""
    if all(side.data == STANDARD_INPUT for side in sides):
        raise AnasError("Only one of --left and --right can be standard input.")
    with options.pipeline() as pipeline:
        sources = [locate_data(side.data) for side in sides]
        output.check(*sources, options.labels)
        left, right = (read_texts(source, side.reading) for source, side in zip(sources, sides, strict=True))
        for found in (left, right):
            output.check_cells(found.names, found.cells)
            for line in found.unusable.describe():
                log.warning(f"{found.table.name}: no link for {line}.")
        result = _link(left, right, pipeline, options)
    output.write(result.names, result.rows())
    return result.summary


def _link(left: TextTable, right: TextTable, pipeline: Pipeline, options: LinkOptions) -> Result:
    knowledge = from_labels(options.labels, [left, right])
    count = len(left.ids)
    decision = pipeline.decide(records_of(left).followed_by(records_of(right)), count, knowledge)
    outcome = decision.links(count, one_to_one=options.one_to_one)

    task = task_of(pipeline)
    scores = task.to_scale(outcome.probabilities)
    alike = similarities(decision.collection, outcome.partners)
    details = _details(decision.collection, outcome.partners, pipeline.matcher)

    def table() -> Iterator[list[str]]:
        for row, partner in enumerate(outcome.partners.tolist()):
            result: list[str] = [NULL] * 4
            theirs: list[str] = [NULL] * len(right.names)
            if partner != NO_LINK:
                result = [
                    right.id_cell(partner - count),
                    *map(score_cell, (scores[row], alike[row])),
                    details[row],
                ]
                theirs = right.cells[partner - count]
            yield [left.id_cell(row), *result, *_others(left, left.cells[row]), *_others(right, theirs)]

    names = [
        "left_id",
        "right_id",
        "score",
        "similarity",
        "probability" if pipeline.matcher else "differs_in",
    ]
    figures = expectations(pipeline, outcome)
    counts = {"rows": count, "linked": figures["joined"], "unmatched": count - figures["joined"]}
    summary = counts | figures | {"threshold": on_scale(task, decision.threshold)}
    return Result([*names, *_names(left, "left"), *_names(right, "right")], table, summary)


def _details(collection: Collection, partners: Positions, matcher: Matcher | None) -> dict[int, str]:
    """For each linked row, the model's own probability, or with no model the difference to check."""
    rows = np.flatnonzero(partners != NO_LINK)
    texts = collection.cleaned if matcher else collection.folded
    ends = collection.positions[np.column_stack([rows, partners[rows]])].tolist()
    pairs = [(texts[one], texts[other]) for one, other in ends]
    if matcher:
        cells = list(map(score_cell, matcher.predict_proba(pairs)[:, 1]))
    else:
        cells = [difference(*pair) or NULL for pair in pairs]
    return dict(zip(rows.tolist(), cells, strict=True))


def _names(found: TextTable, side: str) -> list[str]:
    """The id column is there already. Another that is called id must not take its name."""
    return [f"{side}_{'input_id' if name == 'id' else name}" for name in _others(found, found.names)]


def _others(found: TextTable, cells: list[str]) -> list[str]:
    return [cell for column, cell in enumerate(cells) if column != found.id_column]
