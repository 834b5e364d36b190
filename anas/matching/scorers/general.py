"""The general matcher, which needs no labels. `python -m benchmarks.matcher` fits it."""

import hashlib
import json
import math
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anas.matching.candidates import COMPARED, Candidates, Job, PositionPairs
from anas.matching.comparators import COMPARATORS
from anas.matching.comparators.base import Evidence
from anas.matching.edits import Edits
from anas.matching.grouping import components
from anas.matching.scorers.base import SURE, Scorer
from anas.matching.scorers.context import Context, trust_in_context
from anas.matching.scorers.network import Perceptrons
from anas.retrieval.arrays import Positions, Scores
from anas.retrieval.progress import on_all_cores, parts
from anas.tools.garbage import collector_paused

FILE = Path(__file__).with_name("general.json")
PAIRS_AT_ONCE = 16_384
LEAST_SCREENED = -1.5
"""The least log-odds from the cheap evidence with which a screened pair is compared further."""
CAUTION = 0.35
"""The log-odds that are taken off in a small file, where any two texts that share a word have no rival."""
SURE_ALONE = 2.5
"""The log-odds of a pair by itself from which, within one file, its context cannot lower them."""
SURE_OF_NEAR_COPIES = 1.5
SAME_WORDING = 0.75
NEAR_COPY_WORDING = 0.85
USUAL_TEXTS = 3000
"""The size of a usual collection. Few of those that the matcher was fitted on are larger."""
CHANCE_SLOPE = 0.3
MAIN_EVIDENCE = (
    "similarity",
    "words",
    "meaning",
    "lead_ratio_left",
    "own_share_of_rarity_low",
    "own_share_of_rarity_high",
    "own_numbers_low",
    "own_numbers_high",
    "own_codes_low",
    "denial",
)
"""What is kept of each pair's evidence, beside the log-odds."""

_ASSESSMENT = np.dtype([(name, np.float32) for name in ("logit", *MAIN_EVIDENCE)])


class Networks(NamedTuple):
    """The three networks of the general matcher."""

    screen: Perceptrons
    """Reads the cheap evidence on a pair."""
    pair: Perceptrons
    """Reads all the evidence on a pair."""
    context: Perceptrons
    """Reads the answer of `pair` beside its answers for the rest of the collection."""
    digest: str = ""


@cache
def load_networks(file: Path) -> Networks:
    content = file.read_bytes()
    networks = {name: Perceptrons.from_dict(stored) for name, stored in json.loads(content).items()}
    return Networks(**networks, digest=hashlib.sha256(content).hexdigest()[:16])


class GeneralScorer(Scorer):
    """Scores each pair by itself, and then again in the light of the whole collection."""

    def __init__(self, candidates: Candidates, *, screened: bool = False) -> None:
        """With `screened`, and in a large collection, plainly unlike pairs are not compared closely."""
        super().__init__(candidates)
        self._is_screened = screened
        self._networks = load_networks(FILE)
        self._comparators = [comparator(candidates) for comparator in COMPARATORS]
        # The more texts there are, the more pairs look alike by chance.
        self._chance = CHANCE_SLOPE * math.log(max(1, len(candidates.texts) / USUAL_TEXTS))

    def _assess(self, pairs: PositionPairs) -> Evidence:
        alone = self._candidates_alone if pairs is self.candidates.pairs else self._alone(pairs)
        return self._in_context(pairs, alone)

    def reassess(self, edits: Edits) -> Evidence:
        alone = GeneralScorer(edits.candidates)._alone(edits.candidates.pairs)
        return self._in_context(edits.originals, alone)

    def _in_context(self, pairs: PositionPairs, alone: NDArray[Any]) -> Evidence:
        evidence = {name: alone[name] for name in ("logit", *MAIN_EVIDENCE)}
        if self.candidates.job is Job.QUERY:
            return evidence
        logits = np.zeros(len(alone), np.float32)
        context = self._context

        def weigh(part: slice) -> None:
            inputs = context.evidence(pairs.take(part), alone["logit"][part], alone["similarity"][part])
            in_context = self._networks.context.logits(inputs).astype(np.float32)
            logits[part] = self._weighed(alone[part], in_context)

        on_all_cores(weigh, len(alone), PAIRS_AT_ONCE, "Weighing pairs")
        return evidence | {"logit": logits}

    def _weighed(self, assessed: NDArray[Any], in_context: Scores) -> Scores:
        """Blend each pair's log-odds by itself with its log-odds in context."""
        alone = assessed["logit"]
        trust = trust_in_context(len(self.candidates.texts))
        if self.candidates.job is Job.LINK:
            return np.asarray(trust * in_context + (1 - trust) * alone - self._chance)
        logits = trust * in_context + (1 - trust) * (alone - CAUTION) - self._chance
        # Two texts that differ in just a number or a negation stand out as alike, which is no evidence.
        conflicts = (assessed["denial"] > 0) | (assessed["own_numbers_low"] > 0)
        differs_in_one_point = conflicts & (assessed["words"] >= SAME_WORDING)
        logits = np.where(differs_in_one_point, np.minimum(logits, alone - self._chance), logits)
        # Within one file a text may have any number of duplicates, so rivals say nothing against a sure pair.
        at_least_alone = np.maximum(logits, alone - self._chance)
        is_sure = alone >= np.where(assessed["words"] >= NEAR_COPY_WORDING, SURE_OF_NEAR_COPIES, SURE_ALONE)
        return np.asarray(np.where(is_sure, at_least_alone, logits))

    @cached_property
    def _context(self) -> Context:
        return Context(self.candidates, self._candidates_alone["logit"])

    @cached_property
    def _candidates_alone(self) -> NDArray[Any]:
        name = f"general-{self._networks.digest}"
        return self.candidates.remembered(name, lambda: self._alone(self.candidates.pairs))

    def _alone(self, pairs: PositionPairs) -> NDArray[Any]:
        """Assess each pair by itself, without its context."""
        assessed = np.zeros(len(pairs.left), _ASSESSMENT)
        if self.candidates.is_large:
            self._fill_large(assessed, pairs)
        else:
            for part in parts(len(assessed), PAIRS_AT_ONCE, "Comparing pairs"):
                self._fill(assessed[part], pairs.take(part))
        assessed["logit"][pairs.left == pairs.right] = SURE
        return assessed

    def _fill(self, assessed: NDArray[Any], pairs: PositionPairs) -> None:
        evidence = self._compare(pairs, cheap=True)
        close = np.arange(len(assessed))
        if self._is_screened:
            self._screen(assessed, evidence)
            # The nearest pairs are shown to the user, however unlikely, so they are compared closely too.
            close = np.flatnonzero(
                self._are_promising(assessed) | self.candidates.are_nearest(pairs, COMPARED)
            )
            evidence = {name: values[close] for name, values in evidence.items()}
        self._compare_closely(assessed, close, pairs, evidence)

    def _fill_large(self, assessed: NDArray[Any], pairs: PositionPairs) -> None:
        """Screen on all cores first. The close comparison is Python, which would hold up other threads."""

        def screen(part: slice) -> None:
            self._screen(assessed[part], self._compare(pairs.take(part), cheap=True))

        on_all_cores(screen, len(assessed), PAIRS_AT_ONCE, "Screening pairs")
        close = np.flatnonzero(self._are_promising(assessed))
        # With connected pairs side by side, a text is read word by word only once.
        connected = components(len(self.candidates.texts), *pairs.take(close))
        close = close[np.argsort(connected[pairs.left[close]], kind="stable")]
        with collector_paused():
            for part in parts(len(close), PAIRS_AT_ONCE // 4, "Comparing pairs"):
                evidence = self._compare(pairs.take(close[part]), cheap=True)
                self._compare_closely(assessed, close[part], pairs, evidence)

    def _screen(self, assessed: NDArray[Any], cheap: Evidence) -> None:
        _store(assessed, slice(None), cheap | {"logit": self._networks.screen.logits(cheap)})

    def _are_promising(self, assessed: NDArray[Any]) -> NDArray[np.bool_]:
        return np.asarray(assessed["logit"] >= LEAST_SCREENED + self._chance)

    def _compare_closely(
        self, assessed: NDArray[Any], rows: Positions, pairs: PositionPairs, cheap: Evidence
    ) -> None:
        """Add the costly evidence on those rows to the `cheap` one, and store their new log-odds."""
        evidence = cheap | self._compare(pairs.take(rows), cheap=False)
        _store(assessed, rows, evidence | {"logit": self._networks.pair.logits(evidence)})

    def _compare(self, pairs: PositionPairs, *, cheap: bool) -> Evidence:
        evidence: Evidence = {}
        for comparator in self._comparators:
            if comparator.is_cheap == cheap:
                evidence |= comparator.compare(pairs)
        return evidence


def _store(assessed: NDArray[Any], rows: Positions | slice, evidence: Evidence) -> None:
    for name in evidence.keys() & {"logit", *MAIN_EVIDENCE}:
        assessed[name][rows] = evidence[name]
