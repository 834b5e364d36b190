"""Which candidates to begin with, and which would then add most to the ensemble for its cost."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import log_expit

from anas.dataset.corpus import DataProfile
from anas.families.base import Family
from anas.runs.candidate import Candidate
from anas.search.prior.features import FAMILIES, Floats, candidate_features, data_features, feature_names
from anas.search.prior.pairwise import fit_weights
from anas.search.space import Space

FOLDER = Path(__file__).parent
OWN_PULL = 0.3
"""How firmly the prior holds against a search's own results."""
MOST_RESULTS = 200
SET_UP_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class Prior:
    portfolio: Sequence[Candidate]
    """Each is the one that added most to those before it."""
    merits: Floats
    """(candidate features, data features): the pairwise predictor's weights."""
    contrasts: Floats
    """(candidate features,): how much a difference in each makes two candidates' answers differ."""

    def started(self, space: Space) -> Space:
        """On little data, the portfolio takes the place of its families' starters."""
        if not (space.data and space.data.is_small):
            return space
        chosen = [space.nearest(each) for each in self.portfolio if each.family in space.families]
        covered = {each.family for each in chosen}
        others = [each for each in space.starters if each.family not in covered]
        starters = [*chosen, *others]
        # A short search must still reach each family that the user asked for.
        owed: dict[str, Candidate] = {}
        for each in starters:
            if each.family in space.requested:
                owed.setdefault(each.family, each)
        return replace(space, starters=tuple(dict.fromkeys([*starters[:1], *owed.values(), *starters])))

    def most_valuable(
        self,
        shortlist: Sequence[Family],
        data: DataProfile,
        scores: Mapping[Candidate, float],
        tried: Iterable[Candidate],
    ) -> Candidate:
        """A candidate adds to an ensemble where it is about as good as the leader and unlike all others."""
        vectors = _vectors(each.candidate for each in shortlist)
        weights, values = self.merits @ data_features(data), np.zeros(len(shortlist))
        known = [each for each in scores if each.family in FAMILIES][-MOST_RESULTS:]
        if known:
            race = _vectors(known), np.array([scores[each] for each in known])
            weights = fit_weights([race], weights, OWN_PULL)
        values += log_expit(vectors @ weights - max(_vectors(known) @ weights, default=0))
        if len(others := _vectors(tried)):
            values += np.log([1e-3 + (np.abs(others - each) @ self.contrasts).min() for each in vectors])
        values -= np.log([_seconds(each, data) for each in shortlist])
        return shortlist[int(np.argmax(values))].candidate

    def save(self, folder: Path) -> None:
        rows = np.column_stack([self.contrasts, self.merits]).round(3).tolist()
        weights = [f'"{name}": {row}' for name, row in zip(feature_names(), rows, strict=True)]
        blueprints = [json.dumps(each.to_dict()) for each in self.portfolio]
        (folder / "predictor.json").write_text("{\n" + ",\n".join(weights) + "\n}\n")
        (folder / "portfolio.json").write_text("[\n" + ",\n".join(blueprints) + "\n]\n")


@cache
def shipped_prior() -> Prior:
    """A setting that is newer than the files keeps its default in the portfolio, and weighs nothing."""
    weights = json.loads((FOLDER / "predictor.json").read_bytes())
    rows = np.array([weights.get(name, np.zeros(len(weights["trees"]))) for name in feature_names()])
    portfolio = list(map(Candidate.from_dict, json.loads((FOLDER / "portfolio.json").read_bytes())))
    return Prior(portfolio, merits=rows[:, 1:], contrasts=rows[:, 0])


def _vectors(candidates: Iterable[Candidate]) -> Floats:
    rows = [candidate_features(each) for each in candidates if each.family in FAMILIES]
    return np.reshape(rows, (-1, len(feature_names())))


def _seconds(model: Family, data: DataProfile) -> float:
    return SET_UP_SECONDS + data.pairs * (model.recipe.epochs or 1) * model.cost(data)
