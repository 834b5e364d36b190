"""From a query's candidates to its matches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from anas.evaluation.blend import blend
from anas.index.folder import Version
from anas.index.snapshot import Query
from anas.matching.judges import SIMILARITY_THRESHOLD

CANDIDATES = 30


@dataclass(frozen=True)
class Match:
    id: str
    text: str
    score: float
    """From 0 to 1: the similarity, lowered where the model has doubts."""
    similarity: float
    """Of the two texts' wording and, if the index has an encoder, their meaning."""
    probability: float | None
    """The model's probability of a duplicate; None with no model."""
    group: str | None = None
    differs_in: str | None = None
    """With no model: a number, date, version, negation or marks that only one of the texts has."""

    def reaches(self, threshold: float) -> bool:
        return self.score >= threshold and self.differs_in is None


def best_matches(version: Version, query: Query, top: int, threshold: float | None = None) -> list[Match]:
    matches = ranked(scored(version, query, max(top, CANDIDATES)))
    if threshold is None:
        return explained(version, query, matches[:top])
    high = explained(version, query, [match for match in matches if match.score >= threshold])
    return [match for match in high if match.reaches(threshold)][:top]


def explained(version: Version, query: Query, matches: list[Match]) -> list[Match]:
    """A trained model decides for itself, and an intent is the same whatever the order's number."""
    if version.matcher or version.settings.group_column is not None:
        return matches
    return [replace(each, differs_in=version.snapshot.difference(query.text, each.text)) for each in matches]


def is_duplicate(version: Version, match: Match) -> bool:
    if version.settings.threshold is None and version.matcher and match.probability is not None:
        return match.probability >= version.matcher.collection_threshold
    return match.reaches(version.settings.threshold or SIMILARITY_THRESHOLD)


def scored(version: Version, query: Query, count: int) -> list[Match]:
    snapshot, matcher = version.snapshot, None if query.words_alone else version.matcher
    found = snapshot.candidates(query, count)
    matches = [Match(entry.id, entry.text, each, each, None, entry.group or None) for entry, each in found]
    if matcher is None or not matches:
        return matches
    text = snapshot.for_model(query.text)
    chances = matcher.predict_proba([(snapshot.for_model(match.text), text) for match in matches])[:, 1]
    asked = [
        replace(match, probability=chance) for match, chance in zip(matches, chances.tolist(), strict=True)
    ]
    return reweighed(asked, version.settings.model_say)


def reweighed(matches: Sequence[Match], model_say: float) -> list[Match]:
    similarities, chances = (
        np.array([getattr(each, name) for each in matches]) for name in ("similarity", "probability")
    )
    scores = blend(similarities, chances, model_say).tolist()
    return [replace(match, score=score) for match, score in zip(matches, scores, strict=True)]


def ranked(matches: Sequence[Match]) -> list[Match]:
    """Best first. A group appears once, as its best example, and is ranked by all of its examples."""
    groups: defaultdict[object, list[Match]] = defaultdict(list)
    for match in sorted(matches, key=lambda match: -match.score):
        groups[match.group or (match.id,)].append(match)
    return [members[0] for members in sorted(groups.values(), key=lambda members: -_support(members))]


def _support(members: list[Match]) -> float:
    """Each further example takes away some of the doubt that is left, so an exact match always wins."""
    return 1 - prod((1 - each.score) ** (0.5**rank) for rank, each in enumerate(members))
