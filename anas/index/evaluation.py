"""How well an index finds matches that are known."""

from collections.abc import Sequence, Set
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from anas.index.folder import Version
from anas.index.ranking import Lookup, Match
from anas.index.snapshot import Query
from anas.model.manifest import INFLUENCES
from anas.retrieval.progress import parts

QUERIES_AT_ONCE = 128


class Case(NamedTuple):
    query: Query
    group: str | None
    ids: Set[str | None]
    """A match is right if it has the group or one of these ids."""

    def is_right(self, match: Match) -> bool:
        return match.id in self.ids or (self.group is not None and match.group == self.group)


def evaluate_index(version: Version, cases: Sequence[Case]) -> dict[str, Any]:
    """Its thresholds are probabilities, whatever the index has saved so far."""
    version = replace(version, settings=replace(version.settings, scores_by_similarity=False))
    own_influence = version.settings.model_influence
    influences = {None, own_influence, *INFLUENCES} if version.matcher else {own_influence}
    found: dict[float | None, list[list[Match]]] = {influence: [] for influence in influences}
    by_words = []
    for part in parts(len(cases), QUERIES_AT_ONCE, "Looking up texts"):
        version.snapshot.expect([case.query.text for case in cases[part]])
        for case in cases[part]:
            lookup = Lookup(version, case.query)
            for influence, matches in found.items():
                matches.append(list(lookup.matches_with(influence)))
            by_words.append(list(Lookup(version, replace(case.query, words_alone=True)).matches()))

    figures = {influence: _figures(matches, cases) for influence, matches in found.items()}
    result: dict[str, Any] = {
        "queries": len(cases),
        **figures[own_influence],
        "words_alone": _figures(by_words, cases),
    }
    if version.matcher:
        best = max(
            (own_influence, *INFLUENCES),
            key=lambda influence: (
                figures[influence]["mean_reciprocal_rank"],
                -abs(influence - own_influence),
            ),
        )
        result["without_model"] = figures[None]
        result["tuned"] = {"model_say": best, **figures[best], **_threshold(found[best], cases)}
    return result | _threshold(found[own_influence], cases)


def _figures(found: Sequence[Sequence[Match]], cases: Sequence[Case]) -> dict[str, float]:
    ranks = [
        next((rank for rank, match in enumerate(matches, 1) if case.is_right(match)), np.inf)
        for matches, case in zip(found, cases, strict=True)
    ]
    shares = {f"top_{top}": fmean(rank <= top for rank in ranks) for top in (1, 5)}
    return shares | {"mean_reciprocal_rank": fmean(1 / rank for rank in ranks)}


def _threshold(found: Sequence[Sequence[Match]], cases: Sequence[Case]) -> dict[str, float]:
    """Each text is looked up as it is, and as if its matches were not in the index.

    The threshold is the one that most often gives the right match in the first case and none in the second.
    """
    rights, wrongs = np.zeros((2, len(cases)))
    for number, (matches, case) in enumerate(zip(found, cases, strict=True)):
        rights[number] = sum(match.score for match in matches[:1] if case.is_right(match))
        wrongs[number] = next((match.score for match in matches if not case.is_right(match)), 0)
    cuts = np.arange(1, 101) / 100
    found_share, false_share = ((scores[:, None] >= cuts).mean(axis=0) for scores in (rights, wrongs))
    gains = found_share - false_share
    equals = np.flatnonzero(gains == gains.max())
    best_cut = equals[len(equals) // 2]
    return {
        "threshold": float(cuts[best_cut]),
        "matched": float(found_share[best_cut]),
        "falsely_matched": float(false_share[best_cut]),
    }
