"""Who gets the final training, in which order, and for how long."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from statistics import median

from anas.runs.blueprint import Blueprint
from anas.runs.trials import Trial
from anas.search.ladder import Ladder
from anas.search.standings import Standings


def line_up(standings: Standings, final: int, starters: Sequence[Blueprint]) -> list[Trial]:
    """Each candidate's longest trial so far, best first; but starters take turns with those who beat them.

    A short training favours what learns fast, and a starter is known to keep gaining in a long one.
    """
    longest: dict[Blueprint, Trial] = {}
    for trial in chain.from_iterable(map(standings.ranking, standings.rungs_below(final))):
        longest.setdefault(trial.blueprint, trial)
    known = [each for each in starters if each in longest]
    if not known:
        return list(longest.values())
    first_scores = standings.scores[0]
    bar = max(first_scores[each] for each in known)
    better = [each for each in longest if first_scores.get(each, bar) > bar]
    turns = chain.from_iterable(zip_longest(known[::2], known[1::2], better))
    return [longest[each] for each in dict.fromkeys([*filter(None, turns), *longest])]


def full_seconds(
    finalists: Sequence[Trial], ladder: Ladder, starters: Sequence[Blueprint]
) -> dict[Blueprint, float]:
    """The time to allow for each finalist. A newcomer's epochs are untested, so it gets a starter's time."""
    needs = {
        trial.blueprint: ladder.budget(ladder.final, trial.blueprint).pairs / trial.result.pace
        for trial in finalists
        if trial.result
    }
    known = {each: needs[each] for each in starters if each in needs}
    return dict.fromkeys(needs, median(known.values())) | known if known else needs
