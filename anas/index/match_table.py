"""The table of `anas query`: a row for each match."""

import logging
from collections.abc import Iterator
from functools import partial

from anas.data.tables.cells import NULL, Typed, score_cell
from anas.data.tables.output import Output
from anas.index.folder import IndexFolder, Version
from anas.index.ranking import Match, best_matches, score_kind
from anas.index.snapshot import Query
from anas.matching.inputs import check_threshold
from anas.options.matching import QueryOptions
from anas.retrieval.progress import parts

log = logging.getLogger(__name__)

QUERIES_AT_ONCE = 128
RESULT_NAMES = ["id", "rank", "match_id", "score", "match_text"]


def write_matches(
    folder: IndexFolder, queries: list[tuple[str, Query]], options: QueryOptions, output: Output
) -> dict[str, int | str]:
    """Write a row for each match. Returns the counts, and what the scores mean."""
    check_threshold(options.threshold)
    version = folder.read(lambda version: version)
    threshold = options.threshold
    names = _names(version, judged=threshold is not None)
    if version.settings.scores_by_similarity:
        log.info(
            "Scores are those for which the index's threshold was saved. anas evaluate --save renews it."
        )
    # A filter that cannot work is refused before the header is printed.
    folder.read(partial(best_matches, query=Query("", where=options.filter()), top=1))
    counts = {"queries": 0, "rows": 0, "unmatched": 0}

    def rows() -> Iterator[list[str]]:
        for id, query, matches in _looked_up(folder, queries, options):
            shown = [match for match in matches if match.score >= (threshold or 0)]
            counts["queries"] += bool(query.text)
            counts["rows"] += len(shown)
            counts["unmatched"] += bool(query.text and not shown)
            records = [_record(rank, match) for rank, match in enumerate(shown, 1)]
            if threshold is not None and not shown:
                records = [_no_match(matches)]
            for record in records:
                cells = record | {"id": id, "text": query.text}
                yield [cells.get(name, NULL) for name in names]

    output.write(names, rows())
    if counts["unmatched"]:
        log.info(f"Texts with no match in the index: {counts['unmatched']:,}.")
    return {**counts, "score_kind": score_kind(version)}


def _names(version: Version, *, judged: bool) -> list[str]:
    grouped = version.settings.group_column is not None
    is_shown = {
        "similarity": True,
        "probability": bool(version.matcher),
        "match_group": grouped,
        "has_match": judged,
        "differs_in": judged and not version.matcher,
        # A question that is routed to a person must be readable from its row.
        "text": grouped,
        "reason": True,
    }
    return RESULT_NAMES + [name for name, shown in is_shown.items() if shown]


def _looked_up(
    folder: IndexFolder, queries: list[tuple[str, Query]], options: QueryOptions
) -> Iterator[tuple[str, Query, list[Match]]]:
    # A text with no match still shows how its nearest differs, so the threshold is applied later.
    least = (options.threshold or 0) if options.reasons else None
    for part in parts(len(queries), QUERIES_AT_ONCE, "Looking up texts"):
        folder.read(lambda version: version.snapshot).expect([query.text for _, query in queries[part]])
        for id, query in queries[part]:
            look_up = partial(best_matches, query=query, top=options.top, reasons_from=least)
            yield id, query, folder.read(look_up)


def _record(rank: int, match: Match) -> dict[str, str]:
    shares = {"score": match.score, "similarity": match.similarity, "probability": match.probability}
    return {
        "rank": Typed(str(rank), rank),
        "match_id": match.id,
        "match_text": match.text,
        "match_group": match.group or NULL,
        "has_match": Typed("1", 1),
        "differs_in": match.differs_in or NULL,
        "reason": match.reason or NULL,
        **{name: score_cell(share) for name, share in shares.items() if share is not None},
    }


def _no_match(matches: list[Match]) -> dict[str, str]:
    difference = matches[0].differs_in if matches else None
    return {"has_match": Typed("0", 0), "differs_in": difference or NULL}
