"""How well an index finds matches that are known."""

from collections.abc import Sequence, Set
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from anas.evaluation.blend import SAYS
from anas.index.folder import Version
from anas.index.ranking import CANDIDATES, Match, explained, ranked, reweighed, scored
from anas.index.snapshot import Query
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
    found, by_words = [], []
    for part in parts(len(cases), QUERIES_AT_ONCE, "Looking up texts"):
        version.snapshot.expect([case.query.text for case in cases[part]])
        found += [scored(version, case.query, CANDIDATES) for case in cases[part]]
        by_words += [
            scored(version, replace(case.query, words_alone=True), CANDIDATES) for case in cases[part]
        ]
    result: dict[str, Any] = {
        "queries": len(cases),
        **_figures(found, cases),
        "words_alone": _figures(by_words, cases),
    }
    if version.matcher:
        trials = {
            say: [reweighed(matches, say) for matches in found] for say in {*SAYS, version.settings.model_say}
        }
        figures = {say: _figures(trial, cases) for say, trial in trials.items()}
        best = max(
            trials,
            key=lambda say: (figures[say]["mean_reciprocal_rank"], -abs(say - version.settings.model_say)),
        )
        result["without_model"], result["tuned"] = figures[0.0], {"model_say": best, **figures[best]}
        result["tuned"] |= _threshold(version, trials[best], cases)
    return result | _threshold(version, found, cases)


def _figures(found: Sequence[Sequence[Match]], cases: Sequence[Case]) -> dict[str, float]:
    ranks = [
        next((rank for rank, match in enumerate(ranked(matches), 1) if case.is_right(match)), np.inf)
        for matches, case in zip(found, cases, strict=True)
    ]
    shares = {f"top_{top}": fmean(rank <= top for rank in ranks) for top in (1, 5)}
    return shares | {"mean_reciprocal_rank": fmean(1 / rank for rank in ranks)}


def _threshold(version: Version, found: Sequence[Sequence[Match]], cases: Sequence[Case]) -> dict[str, float]:
    """Each text is looked up as it is, and as if its matches were not in the index.

    The threshold is the one that most often gives the right match in the first case and none in the second.
    """
    rights, wrongs = np.zeros((2, len(cases)))
    for number, (matches, case) in enumerate(zip(found, cases, strict=True)):
        order = ranked(matches)
        right = [match for match in order[:1] if case.is_right(match)]
        wrong = [match for match in order if not case.is_right(match)][:1]
        for scores, best in ((rights, right), (wrongs, wrong)):
            scores[number] = sum(m.score for m in explained(version, case.query, best) if m.reaches(0))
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
