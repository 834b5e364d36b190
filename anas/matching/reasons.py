"""Why a pair got its score: each clue is taken away in turn, and the scorer is asked again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from anas.matching.candidates import PositionPairs
from anas.matching.clues import MEANING, Clue, PairClues
from anas.matching.collection import NO_TEXT, Texts
from anas.matching.constraints import as_columns
from anas.matching.decision import Decision
from anas.matching.edits import Edits
from anas.matching.grouping import RowPair, components
from anas.matching.scorers.base import Scorer
from anas.retrieval.progress import parts

PAIRS_AT_ONCE = 512
MOST_PHRASES = 4
MOST_AGAINST = 2
LEAST_WEIGHT = 0.1
"""The least change of the log-odds for which a clue is worth a reader's time."""
ALIKE_IN_MEANING = 0.35
"""The squared cosine above which texts are alike in meaning. Any two on one topic reach a lower one."""


class Finding(NamedTuple):
    """A clue about a pair, and how much it weighed."""

    clue: Clue
    weight: float
    """How far the pair's log-odds fall without the clue."""


@dataclass(frozen=True)
class Reason:
    """Why a pair got its score. As text: "same code KX-TG6700; name abbreviated; year differs"."""

    findings: Sequence[Finding] = ()
    """The findings for a match and then those against, each with the strongest first."""
    note: str | None = None
    """What settles the pair whatever its words, such as "same text"."""

    def __str__(self) -> str:
        phrases = filter(None, [self.note, *(finding.clue.phrase for finding in self.findings)])
        return "; ".join(phrases) or "no single detail decides"

    def deciding_words(self, side: int) -> Mapping[str, bool]:
        """The written words of the left (0) or right (1) text, and whether each speaks for a match."""
        return {word.span.word: clue.is_agreement for clue, _ in self.findings for word in clue.words[side]}


def weigh_clues(scorer: Scorer, pairs: PositionPairs) -> Iterator[list[Finding]]:
    """For each pair of the scorer's collection, all of its clues with their weights."""
    texts = scorer.candidates.texts
    for part in parts(len(pairs.left), PAIRS_AT_ONCE, "Finding reasons"):
        comparisons = [PairClues(texts, *pair) for pair in np.transpose(pairs.take(part)).tolist()]
        for place in _alike_in_meaning(texts, pairs.take(part)):
            comparisons[place].clues.append(MEANING)
        edited = []
        for comparison in comparisons:
            edited.append(comparison.unedited())
            edited.extend(map(comparison.without, comparison.clues))
        logits = iter(scorer.reassess(Edits(scorer.candidates, edited))["logit"].tolist())
        for comparison in comparisons:
            unedited_logit = next(logits)
            yield [Finding(clue, unedited_logit - next(logits)) for clue in comparison.clues]


def reasons_for_texts(scorer: Scorer, pairs: PositionPairs) -> list[Reason]:
    """Say why each pair of the scorer's collection has its score."""
    are_copies = pairs.left == pairs.right
    weighed = weigh_clues(scorer, pairs.take(~are_copies))
    return [Reason(note="same text") if is_copy else _strongest(next(weighed)) for is_copy in are_copies]


def reasons_for_rows(decision: Decision, pairs: Sequence[RowPair]) -> list[Reason]:
    """Say why each pair of rows has its score, and whether people or an earlier output have joined it."""
    positions = decision.collection.positions
    texts = PositionPairs(*positions[as_columns(pairs)])
    have_texts = (texts.left != NO_TEXT) & (texts.right != NO_TEXT)
    weighed = iter(reasons_for_texts(decision.scorer, texts.take(have_texts)))
    known = components(len(positions), *as_columns(decision.constraints.same))
    earlier = decision.constraints.earlier.numbers
    reasons = []
    for (one, other), has_texts in zip(pairs, have_texts, strict=True):
        reason = next(weighed) if has_texts else Reason()
        if known[one] == known[other]:
            reason = Reason(reason.findings, "known to be the same")
        elif one in earlier and earlier[one] == earlier.get(other):
            reason = Reason(reason.findings, reason.note or "grouped before")
        reasons.append(reason)
    return reasons


def _alike_in_meaning(texts: Texts, pairs: PositionPairs) -> list[int]:
    """The places of the pairs that are closer in meaning than their wording shows."""
    if texts.vectors is None:
        return []
    least = np.maximum(texts.words.similarity(*pairs), ALIKE_IN_MEANING)
    return np.flatnonzero(texts.vectors.similarity(*pairs) > least).tolist()


def _strongest(findings: list[Finding]) -> Reason:
    """Make a reason of the strongest findings.

    An agreement that lowers the score, or a difference that raises it, would explain nothing.
    """
    ordered = sorted(findings, key=lambda finding: -abs(finding.weight))
    in_favour = [each for each in ordered if each.clue.is_agreement and each.weight >= LEAST_WEIGHT]
    against = [each for each in ordered if not each.clue.is_agreement and each.weight <= -LEAST_WEIGHT]
    against = against[:MOST_AGAINST]
    return Reason([*in_favour[: MOST_PHRASES - max(1, len(against))], *against])
