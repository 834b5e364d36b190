"""The tables of `link`: each left row beside its match, and the right rows that have none."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from anas.data.tables.cells import NULL, Typed, score_cell
from anas.data.tables.output import append_names
from anas.data.texts import TextTable
from anas.matching.alignment import reading_at
from anas.matching.candidates import PositionPairs
from anas.matching.differences import difference
from anas.matching.grouping import Edges
from anas.matching.linking import NO_LINK
from anas.matching.pipeline import Knowledge, Pipeline, ScoredCollection
from anas.matching.tables.records import records_of
from anas.matching.tables.results import ResultTable, expectations, on_scale, reason_cells, task_of
from anas.options.matching import LinkOptions
from anas.retrieval.arrays import Positions


def link_tables(
    left: TextTable, right: TextTable, pipeline: Pipeline, knowledge: Knowledge, options: LinkOptions
) -> tuple[ResultTable, ResultTable]:
    """Link two tables. Returns the table of the left rows, and that of the unmatched right rows."""
    count = len(left.ids)
    scored = ScoredCollection(pipeline, records_of(left).followed_by(records_of(right)), count)
    decision = scored.decide(knowledge)
    outcome = decision.links(count, one_to_one=options.one_to_one)
    if options.top:
        pairs = decision.best_few(outcome, options.top)
    else:
        pairs = Edges(np.arange(count), outcome.partners, outcome.probabilities)
        pairs = pairs.take(outcome.partners != NO_LINK)

    task = task_of(pipeline)
    scores = task.to_scale(pairs.probability)
    similarities = decision.collection.similarities(pairs.left, pairs.right)
    details = _details(scored, pairs)
    reasons = reason_cells(decision, pairs, options.reasons)
    starts = np.searchsorted(pairs.left, np.arange(count + 1)).tolist()
    names = ["right_id", "score", "similarity", "probability" if pipeline.matcher else "differs_in", "reason"]
    if options.top:
        names += ["rank", "linked"]

    def output_rows() -> Iterator[list[str]]:
        for row, (start, stop) in enumerate(pairwise(starts)):
            left_cells = _without_id(left, left.cells[row])
            if start == stop:
                yield [
                    left.id_cell(row),
                    *[NULL] * len(names),
                    *left_cells,
                    *_without_id(right, [NULL] * len(right.names)),
                ]
            for rank, pair in enumerate(range(start, stop), 1):
                partner = int(pairs.right[pair]) - count
                figures = map(score_cell, (scores[pair], similarities[pair]))
                result = [right.id_cell(partner), *figures, details[pair], reasons[pair]]
                if options.top:
                    is_link = int(pairs.right[pair] == outcome.partners[row])
                    result += [Typed(str(rank), rank), Typed(str(is_link), is_link)]
                yield [left.id_cell(row), *result, *left_cells, *_without_id(right, right.cells[partner])]

    figures = expectations(pipeline, outcome)
    counts = {"rows": count, "linked": figures["joined"], "unmatched": count - figures["joined"]}
    summary = counts | figures | {"threshold": on_scale(task, decision.threshold)}
    result = ResultTable(
        ["left_id", *names, *_names(left, "left"), *_names(right, "right")], output_rows, summary
    )
    return result, _unmatched(right, outcome.partners - count)


def _unmatched(right: TextTable, linked: Positions) -> ResultTable:
    """The table of unmatched right rows, as they were read. Without an id column, `right_id` is added."""
    rows = np.setdiff1d(np.arange(len(right.ids)), linked).tolist()
    lacks_ids = right.id_column is None

    def output_rows() -> Iterator[list[str]]:
        for row in rows:
            yield [*right.cells[row], *([right.id_cell(row)] if lacks_ids else [])]

    return ResultTable(
        append_names(right.names, ["right_id"] if lacks_ids else []),
        output_rows,
        {"right_unmatched": len(rows)},
    )


def _details(scored: ScoredCollection, links: Edges) -> list[str]:
    """For each pair of rows, the model's own probability, or with no model the difference to check."""
    collection = scored.collection
    pairs = PositionPairs(collection.positions[links.left], collection.positions[links.right])
    answers = scored.model_answers(pairs)
    if answers is not None:
        return list(map(score_cell, answers))
    ours, theirs = (map(partial(reading_at, collection.texts), side.tolist()) for side in pairs)
    return [kind or NULL for kind in map(difference, ours, theirs)]


def _names(table: TextTable, side: str) -> list[str]:
    """The output names of one side's columns.

    The id column is in the output already. Another column that is called id must not take its name.
    """
    return [f"{side}_{'input_id' if name == 'id' else name}" for name in _without_id(table, table.names)]


def _without_id(table: TextTable, cells: list[str]) -> list[str]:
    return [cell for column, cell in enumerate(cells) if column != table.id_column]
