"""Give every row of a table its group of duplicates."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from anas.api.dedupe_inputs import Knowledge, read_knowledge
from anas.data.sources import locate_data
from anas.data.tables.cells import NULL, Typed
from anas.data.tables.output import Output, append_names
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.matching.duplicates import corrections
from anas.matching.duplicates.finder import Finder, KeptApart
from anas.matching.duplicates.membership import group_numbers
from anas.matching.duplicates.thresholds import best_threshold, try_thresholds
from anas.matching.inputs import as_matcher, duplicate_threshold
from anas.matching.judges import choose_judge
from anas.model.matcher import opening
from anas.retrieval.arrays import Positions, Scores
from anas.retrieval.collection import Collection
from anas.retrieval.digests import folder_digest
from anas.retrieval.progress import Spread
from anas.text.differences import without_numbers

log = logging.getLogger(__name__)

RESULT_NAMES = ["group", "duplicate_of", "score"]
APART_NAMES = ["kept_apart_from", "differs_in"]
SAMPLES = 3
MANY_ALERTS = 10


@dataclass(frozen=True, kw_only=True)
class DedupeOptions:
    threshold: float | None = None
    encoder: str = "auto"
    ignore_numbers: bool = False
    review: Literal["largest", "uncertain"] | None = None
    keep: str | None = None
    known: str | None = None
    rejected: str | None = None
    previous: str | None = None


def dedupe_table(
    model: Path | None,
    data: str,
    reading: TextOptions,
    output: Output,
    options: DedupeOptions,
    spread: Spread = map,
) -> dict[str, Any]:
    """Write each row with its result. Returns the counts, and what other thresholds would do."""
    matcher, source = as_matcher(model), locate_data(data)
    given = duplicate_threshold(options.threshold, matcher)
    output.check(source, options.known, options.rejected)
    found = read_texts(source, reading)
    output.check_cells(found.names, found.cells)
    knowledge = read_knowledge(found, options.known, options.rejected, options.previous, options.keep)
    for line in found.unusable.describe():
        log.warning(f"{found.table.name}: a group of its own and no score for {line}.")

    collection = Collection(
        found.texts,
        options.encoder,
        matcher=matcher,
        ignore_numbers=options.ignore_numbers,
        remember=True,
        spread=spread,
    )
    judge = choose_judge(collection, matcher, _digest(model))
    threshold = judge.threshold if given is None else given
    if matcher is None:
        log.info(f"With no model, scores are similarities. Duplicates reach {threshold:g}.")
    finder = Finder(judge, knowledge.rejected)
    unaided = finder.groups(threshold)
    leaders, groups = _corrected(unaided, knowledge)
    scores, apart = finder.scores(leaders), finder.kept_apart(leaders, threshold)
    trials = try_thresholds(finder, threshold, unaided, knowledge.duplicates)
    judge.remember()

    def on_scale(share: float) -> float:
        return float(round(judge.task.to_scale(share), 12) if judge.task.scale else share)

    trials = [trial._replace(threshold=on_scale(trial.threshold)) for trial in trials]

    _warn_of_unclear_ids(found, leaders)
    _tell_of_differences(apart, collection, suggest=matcher is None and not options.ignore_numbers)
    order = _review_order(options.review, leaders, scores) if options.review else np.arange(len(leaders))
    names = append_names(found.names, RESULT_NAMES + APART_NAMES * bool(apart))
    output.write(names, _rows(found, order, groups, leaders, judge.task.to_scale(scores), apart))
    duplicates = int((leaders != np.arange(len(leaders))).sum())
    return {
        "rows": len(leaders),
        "groups": len(leaders) - duplicates,
        "duplicates": duplicates,
        "unscored": found.unusable.counts.total(),
        "score_kind": judge.score_kind,
        "threshold": on_scale(threshold),
        "written": len(order),
        "kept_apart": len(apart),
        "thresholds": [trial._asdict() for trial in trials],
        "thresholds_exact": finder.tries_exactly,
        "suggested_threshold": best_threshold(trials),
        "samples": [
            {
                "score": round(on_scale(score), 6),
                "texts": [collection.cleaned[collection.positions[row]] for row in rows],
            }
            for score, *rows in finder.near(threshold, SAMPLES)
        ],
    }


def _digest(model: Path | None) -> str:
    if model is None:
        return ""
    with opening(model) as folder:
        return folder_digest(folder)


def _corrected(leaders: Positions, knowledge: Knowledge) -> tuple[Positions, Positions]:
    if knowledge.duplicates:
        leaders = corrections.with_known(leaders, knowledge.duplicates)
    leaders = corrections.without_rejected(leaders, knowledge.rejected)
    leaders, groups = (
        corrections.as_before(leaders, *knowledge.before)
        if knowledge.before
        else (leaders, group_numbers(leaders))
    )
    return corrections.led_by_least(leaders, knowledge.ranks) if knowledge.ranks else leaders, groups


def _review_order(kind: str, leaders: Positions, scores: Scores) -> Positions:
    """The rows of the groups of two or more, each group's leader first and its least sure member last."""
    rows, sizes, least = np.arange(len(leaders)), np.bincount(leaders)[leaders], np.ones(len(leaders))
    np.minimum.at(least, leaders, scores)
    first, then = (-sizes, least[leaders]) if kind == "largest" else (least[leaders], -sizes)
    order = np.lexsort((-scores, leaders != rows, leaders, then, first))
    return order[sizes[order] > 1]


def _rows(
    found: TextTable,
    order: Positions,
    groups: Positions,
    leaders: Positions,
    scores: Scores,
    apart: dict[int, KeptApart],
) -> Iterator[list[str]]:
    for row in order.tolist():
        group, leader, score = int(groups[row]), int(leaders[row]), float(scores[row])
        result = [NULL, NULL] if leader == row else [found.id_cell(leader), Typed(f"{score:.6f}", score)]
        reason = [found.id_cell(apart[row].other), apart[row].reason] if row in apart else [NULL, NULL]
        yield [*found.cells[row], Typed(str(group), group), *result, *reason * bool(apart)]


def _tell_of_differences(apart: dict[int, KeptApart], collection: Collection, *, suggest: bool) -> None:
    if apart:
        reasons = ", ".join(
            f"{name} {count:,}"
            for name, count in Counter(each.reason for each in apart.values()).most_common()
        )
        log.info(
            f"Rows kept apart from a similar one by a small difference: {reasons}. See the column differs_in."
        )
    if suggest:
        forms = Counter(map(without_numbers, collection.folded))
        alerts = sum(count for count in forms.values() if count > 2)
        if alerts >= max(MANY_ALERTS, len(collection) / 100):
            log.info(
                f"{alerts:,} texts differ from others only in numbers. --ignore-numbers would join them."
            )


def _warn_of_unclear_ids(found: TextTable, leaders: Positions) -> None:
    uses = Counter(found.ids)
    named = (found.ids[leader] for row, leader in enumerate(leaders.tolist()) if leader != row)
    if unclear := sum(not id or uses[id] > 1 for id in named):
        log.warning(
            f"{found.table.name}: duplicate_of is an empty or repeated id in {unclear:,} of the rows. "
            "Go by group, or name another column with --id."
        )
