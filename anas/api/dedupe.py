"""Give every row of a table its group of duplicates."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from anas.collection.duplicates import Membership, choose_judge, dedupe
from anas.data.sources import locate_data
from anas.data.tables.cells import NULL, Typed
from anas.data.tables.output import Output, append_names
from anas.data.texts import TextOptions, TextTable, read_texts

log = logging.getLogger(__name__)

RESULT_NAMES = ["group", "duplicate_of", "score"]


def dedupe_table(
    model: Path | None, data: str, options: TextOptions, output: Output, threshold: float | None
) -> dict[str, int | float | str]:
    """Write each row with its result. Returns the counts, and what the scores mean."""
    matcher, threshold = choose_judge(model, threshold)
    source = locate_data(data)
    output.check(source)
    found = read_texts(source, options)
    for line in found.unusable.describe():
        log.warning(f"{found.table.name}: a group of its own and no score for {line}.")
    if matcher is None:
        log.info(f"With no model, scores are similarities of wording. Duplicates reach {threshold:g}.")
    memberships = dedupe(found.texts, model=matcher, threshold=threshold)
    _warn_of_unclear_ids(found, memberships)
    output.write(append_names(found.names, RESULT_NAMES), _rows(found, memberships))
    groups = max(membership.group for membership in memberships)
    return {
        "rows": len(memberships),
        "groups": groups,
        "duplicates": len(memberships) - groups,
        "unscored": found.unusable.counts.total(),
        "score_kind": "similarity" if matcher is None else "probability",
        "threshold": threshold,
    }


def _rows(found: TextTable, memberships: list[Membership]) -> Iterator[list[str]]:
    for cells, (group, leader, score) in zip(found.cells, memberships, strict=True):
        result = [NULL, NULL] if leader is None else [found.id_cell(leader), Typed(f"{score:.6f}", score)]
        yield [*cells, Typed(str(group), group), *result]


def _warn_of_unclear_ids(found: TextTable, memberships: list[Membership]) -> None:
    uses = Counter(found.ids)
    named = (found.ids[leader] for _, leader, _ in memberships if leader is not None)
    if unclear := sum(not id or uses[id] > 1 for id in named):
        log.warning(
            f"{found.table.name}: duplicate_of is an empty or repeated id in {unclear:,} of the rows. "
            "Go by group, or name another column with --id."
        )
