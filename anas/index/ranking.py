"""From a query's shortlist to its matches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from anas.index.folder import Version
from anas.index.ordering import Ordered, group_of, support
from anas.index.snapshot import Query
from anas.matching.alignment import reading_at
from anas.matching.candidates import Candidates, PositionPairs
from anas.matching.differences import difference
from anas.matching.reasons import reasons_for_texts
from anas.matching.scorers.base import Scorer
from anas.matching.scorers.general import GeneralScorer
from anas.matching.scorers.taught import TaughtScorer
from anas.matching.scorers.trained import ModelAnswers, ModelScorer, model_threshold
from anas.retrieval.arrays import Scores

CANDIDATES = 30


@dataclass(frozen=True)
class Match:
    id: str
    text: str
    score: float
    """The probability that it is the text's duplicate."""
    similarity: float
    """Of the two texts' wording and, if the index has an encoder, their meaning."""
    probability: float | None
    """The model's own probability of a duplicate, or its student's; None with no model."""
    group: str | None = None
    differs_in: str | None = None
    """With no model: a number, date, version, negation or marks that only one of the texts has."""
    lines: str = field(default="", repr=False, compare=False)
    """The text with a line for each of the columns that it was joined from."""
    reason: str | None = None
    """What moved its score most, in plain words."""
    deciding: Mapping[str, bool] = field(default_factory=dict, repr=False, compare=False)
    """The text's words that the reason rests on, each with whether it speaks for the match."""


def best_matches(
    version: Version,
    query: Query,
    top: int,
    threshold: float | None = None,
    reasons_from: float | None = None,
) -> list[Match]:
    """Find up to `top` matches, best first.

    Args:
        threshold: The lowest score of a match.
        reasons_from: The lowest score of a match that gets a reason. With None, none does.
    """
    lookup = Lookup(version, query, max(top, CANDIDATES))
    reaching = islice((match for match in lookup.matches() if match.score >= (threshold or 0)), top)
    matches = [replace(match, differs_in=lookup.difference(match.id)) for match in reaching]
    # The scores of format 2 come from no scorer that could be asked for its reasons.
    if reasons_from is None or version.settings.scores_by_similarity:
        return matches
    explained = lookup.with_reasons([match for match in matches if match.score >= reasons_from])
    return [explained.get(match.id, match) for match in matches]


def threshold_of(version: Version) -> float:
    """The lowest score of a duplicate."""
    saved = version.settings.threshold
    return model_threshold(version.matcher) if saved is None else saved


def score_kind(version: Version) -> str:
    if version.settings.scores_by_similarity:
        return "blend" if version.matcher else "similarity"
    return "graded" if version.matcher and version.matcher.scale else "probability"


class Lookup:
    """One query's shortlist, scored as any collection's candidates are."""

    def __init__(self, version: Version, query: Query, count: int = CANDIDATES) -> None:
        self._version = version
        self._settings = version.settings
        self._matcher = None if query.words_alone else version.matcher
        self._shortlist = version.snapshot.shortlist(query, count)
        self.pairs = PositionPairs(0 * self._shortlist.positions, self._shortlist.positions)
        """One for each entry of the shortlist."""
        self._places = {entry.id: place for place, entry in enumerate(self._shortlist.entries)}
        # A lesson weighs the close comparison of every pair.
        self._is_screened = not self._settings.lesson and query.beside is None

    def scorer(self, influence: float | None) -> Scorer:
        """The untaught scorer in which the model has that influence. None leaves the model out."""
        if self._asked is None or influence is None:
            return self._general
        return ModelScorer(self._asked, influence)

    def matches(self) -> Iterator[Match]:
        """Best first. A group appears once, as its best example."""
        return self.matches_with(self._settings.model_influence)

    def matches_with(self, influence: float | None) -> Iterator[Match]:
        if not self._shortlist.entries:
            return
        scorer = TaughtScorer(self.scorer(influence), self._settings.lesson)
        candidates = scorer.candidates.pairs
        places = np.searchsorted(candidates.right, self.pairs.right)
        scores = scorer.probabilities(candidates)[places]
        answers = self._asked.assess(candidates)["model"][places] if self._asked else None
        ranks = scores
        entries, _, _, similarity = self._shortlist
        if self._settings.scores_by_similarity:
            scores = self._as_in_format_2(answers)
            ranks = support(entries, scores)
        listed = set()
        for place in np.lexsort((-similarity, -self._closeness, -scores, -ranks)).tolist():
            entry = entries[place]
            if group_of(entry) in listed:
                continue
            listed.add(group_of(entry))
            answer = None if answers is None else float(answers[place])
            figures = float(scores[place]), round(float(similarity[place]), 6), answer
            yield Match(entry.id, entry.text, *figures, entry.group or None, lines=entry.lines)

    def with_reasons(self, matches: Sequence[Match]) -> dict[str, Match]:
        """Some of its matches by their ids, each with its reason."""
        if not matches:
            return {}
        pairs = self.pairs.take([self._places[match.id] for match in matches])
        reasons = reasons_for_texts(
            TaughtScorer(self.scorer(self._settings.model_influence), self._settings.lesson), pairs
        )
        return {
            match.id: replace(match, reason=str(reason), deciding=reason.deciding_words(1))
            for match, reason in zip(matches, reasons, strict=True)
        }

    def difference(self, id: str) -> str | None:
        """A trained model decides for itself, and an intent is the same whatever the order's number."""
        if self._matcher or self._settings.group_column is not None:
            return None
        _, texts, positions, _ = self._shortlist
        return difference(reading_at(texts, 0), reading_at(texts, int(positions[self._places[id]])))

    @cached_property
    def _closeness(self) -> Scores:
        return support(self._shortlist.entries, self._shortlist.similarity)

    @cached_property
    def _general(self) -> Scorer:
        _, texts, positions, similarity = self._shortlist
        closeness = np.zeros(len(texts))
        np.maximum.at(closeness, positions, self._closeness)
        candidates = Candidates.of_query(texts, positions, similarity)
        return Ordered(GeneralScorer(candidates, screened=self._is_screened), closeness)

    @cached_property
    def _asked(self) -> ModelAnswers | None:
        return ModelAnswers(self._general, self._matcher) if self._matcher else None

    def _as_in_format_2(self, answers: Scores | None) -> Scores:
        """The scores for which a threshold of format 2 was chosen."""
        similarity = self._shortlist.similarity.round(6)
        if answers is not None:
            return np.asarray(similarity * (1 - self._settings.model_influence * (1 - answers)))
        reaches = similarity >= threshold_of(self._version)
        ids = [entry.id for entry in self._shortlist.entries]
        differs = [is_high and bool(self.difference(id)) for id, is_high in zip(ids, reaches, strict=True)]
        # A small difference ruled a match out, and left it first in the list.
        return np.where(differs, max(0, threshold_of(self._version) - 1e-6), similarity)
