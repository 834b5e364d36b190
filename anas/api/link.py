"""Find each row's match in another table."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from anas.api.cells import score_cell
from anas.api.knowledge import from_labels
from anas.api.matching import (
    MatchOptions,
    Result,
    expectations,
    on_scale,
    reason_cells,
    records_of,
    table_of,
    task_of,
)
from anas.data.sources import locate_data
from anas.data.tables.cells import NULL, Typed
from anas.data.tables.output import Output, append_names
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.data.unpack import STANDARD_INPUT
from anas.errors import AnasError
from anas.matching.alignment import reading_at
from anas.matching.candidates import Pairs
from anas.matching.differences import difference
from anas.matching.grouping import Edges
from anas.matching.inputs import Model
from anas.matching.linking import NO_LINK
from anas.matching.pipeline import Pipeline, Study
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
    top: int | None = None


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
    top: int | None = None,
    unmatched: bool = False,
    reasons: bool | None = None,
    cluster: str | None = None,
) -> list[dict[str, Any]]:
    """Find each left row's match among the right ones. Each side is a DataFrame or a list of texts.

    The options are those of `anas link`. `labels` is a file or a DataFrame.

    Args:
        top: List so many of each left row's best candidates, whatever their scores.
        unmatched: Whether to return the right rows that no left row links to, in place of the links.
        reasons: True to give every pair a reason, and False for none. By default, up to 10,000 get one.

    Returns:
        A dict for each row of the command's table.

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
        top=top,
        reasons=False if unmatched else reasons,
    )
    with options.pipeline() as pipeline:
        ours = table_of(left, TextOptions(left_text or text, left_id or id, same=same))
        theirs = table_of(right, TextOptions(right_text or text, right_id or id, same=same))
        result, rest = _link(ours, theirs, pipeline, options)
    return (rest if unmatched else result).records()


def link_tables(
    sides: tuple[Side, Side], output: Output, options: LinkOptions, unmatched: Output | None = None
) -> dict[str, Any]:
    """Link two files. Returns the counts, and what the scores mean.

    Args:
        output: Where to write each left row beside its match.
        unmatched: Where to write the right rows that no left row links to.
    """
    if all(side.data == STANDARD_INPUT for side in sides):
        raise AnasError("Only one of --left and --right can be standard input.")
    with options.pipeline() as pipeline:
        sources = [locate_data(side.data) for side in sides]
        output.check(*sources, options.labels)
        if unmatched:
            unmatched.check(*sources, options.labels, beside=output)
        left, right = (read_texts(source, side.reading) for source, side in zip(sources, sides, strict=True))
        for found in (left, right):
            output.check_cells(found.names, found.cells)
            for line in found.unusable.describe():
                log.warning(f"{found.table.name}: no link for {line}.")
        if unmatched:
            unmatched.check_cells(right.names, right.cells)
        result, rest = _link(left, right, pipeline, options)
    output.write(result.names, result.rows())
    if unmatched:
        unmatched.write(rest.names, rest.rows())
    return result.summary | rest.summary


def _link(
    left: TextTable, right: TextTable, pipeline: Pipeline, options: LinkOptions
) -> tuple[Result, Result]:
    """The table of the left rows, and that of the right rows which are no row's link."""
    top = options.top
    if top is not None and (not isinstance(top, Integral) or top < 1):
        raise AnasError(f"top is the number of matches, a whole number from 1, got {top!r:.80}.")
    knowledge = from_labels(options.labels, [left, right])
    count = len(left.ids)
    study = Study(pipeline, records_of(left).followed_by(records_of(right)), count)
    decision = study.decide(knowledge)
    outcome = decision.links(count, one_to_one=options.one_to_one)
    if top:
        pairs = decision.best_few(outcome, top)
    else:
        pairs = Edges(np.arange(count), outcome.partners, outcome.probabilities)
        pairs = pairs.take(outcome.partners != NO_LINK)

    task = task_of(pipeline)
    scores = task.to_scale(pairs.probability)
    alike = decision.collection.similarities(pairs.left, pairs.right)
    details = _details(study, pairs)
    reasons = reason_cells(decision, pairs, options.reasons)
    starts = np.searchsorted(pairs.left, np.arange(count + 1)).tolist()
    names = ["right_id", "score", "similarity", "probability" if pipeline.matcher else "differs_in", "reason"]
    names += ["rank", "linked"] * bool(top)

    def table() -> Iterator[list[str]]:
        for row, (start, stop) in enumerate(pairwise(starts)):
            ours = _others(left, left.cells[row])
            if start == stop:
                yield [
                    left.id_cell(row),
                    *[NULL] * len(names),
                    *ours,
                    *_others(right, [NULL] * len(right.names)),
                ]
            for rank, pair in enumerate(range(start, stop), 1):
                partner = int(pairs.right[pair]) - count
                figures = map(score_cell, (scores[pair], alike[pair]))
                result = [right.id_cell(partner), *figures, details[pair], reasons[pair]]
                if top:
                    is_link = int(pairs.right[pair] == outcome.partners[row])
                    result += [Typed(str(rank), rank), Typed(str(is_link), is_link)]
                yield [left.id_cell(row), *result, *ours, *_others(right, right.cells[partner])]

    figures = expectations(pipeline, outcome)
    counts = {"rows": count, "linked": figures["joined"], "unmatched": count - figures["joined"]}
    summary = counts | figures | {"threshold": on_scale(task, decision.threshold)}
    result = Result(["left_id", *names, *_names(left, "left"), *_names(right, "right")], table, summary)
    return result, _unmatched(right, outcome.partners - count)


def _unmatched(right: TextTable, linked: Positions) -> Result:
    """The rows as they were read. Without an id column, `right_id` tells which they are."""
    rows = np.setdiff1d(np.arange(len(right.ids)), linked).tolist()
    lacks_ids = right.id_column is None

    def table() -> Iterator[list[str]]:
        for row in rows:
            yield [*right.cells[row], *[right.id_cell(row)] * lacks_ids]

    return Result(append_names(right.names, ["right_id"] * lacks_ids), table, {"right_unmatched": len(rows)})


def _details(study: Study, links: Edges) -> list[str]:
    """For each pair of rows, the model's own probability, or with no model the difference to check."""
    collection = study.collection
    pairs = Pairs(collection.positions[links.left], collection.positions[links.right])
    if (answers := study.model_answers(pairs)) is not None:
        return list(map(score_cell, answers))
    ours, theirs = (map(partial(reading_at, collection.texts), side.tolist()) for side in pairs)
    return [found or NULL for found in map(difference, ours, theirs)]


def _names(found: TextTable, side: str) -> list[str]:
    """The id column is there already. Another that is called id must not take its name."""
    return [f"{side}_{'input_id' if name == 'id' else name}" for name in _others(found, found.names)]


def _others(found: TextTable, cells: list[str]) -> list[str]:
    return [cell for column, cell in enumerate(cells) if column != found.id_column]
