"""The one way from records to a decision."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from anas.matching.candidates import Candidates, Pairs
from anas.matching.collection import NO_TEXT, Collection
from anas.matching.constraints import Constraints, as_columns
from anas.matching.decision import Decision
from anas.matching.grouping import RowPair
from anas.matching.records import Records
from anas.matching.scorers.base import Scorer
from anas.matching.scorers.general import General
from anas.matching.scorers.taught import Lesson, Taught, Teacher, anchors, features
from anas.matching.scorers.trained import Asked, Trained, model_threshold
from anas.model.matcher import Matcher
from anas.retrieval.arrays import Scores
from anas.retrieval.encoders.choice import EncoderName
from anas.retrieval.progress import Spread

MOST_SURROUNDING_ROWS = 3000
"""Answers about other texts are judged among at most so many of the collection's rows."""


class Answer(NamedTuple):
    left: str
    right: str
    is_same: bool


@dataclass(frozen=True)
class Knowledge:
    """What people have said. All of it teaches the scorer."""

    constraints: Constraints = field(default_factory=Constraints)
    answers: Sequence[Answer] = ()
    """Those about texts that the collection lacks."""
    labelled: Sequence[RowPair] = ()
    """The pairs of `constraints` that a label file gave. People chose the others for their label."""


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    """
    >>> decision = Pipeline(encoder="none").decide(Records.of_texts(texts))
    >>> decision.groups().partners
    """

    encoder: EncoderName = "auto"
    matcher: Matcher | None = None
    threshold: float | None = None
    """From 0 to 1."""
    ignore_numbers: bool = False
    remember: bool = False
    """Whether to keep vectors, neighbours and scores in the cache, for a later run on the same texts."""
    spread: Spread = map

    def decide(
        self, records: Records, left_rows: int | None = None, knowledge: Knowledge | None = None
    ) -> Decision:
        """With `left_rows`, so many of the records are a left file and the rest a right one."""
        knowledge = knowledge or Knowledge()
        collection, scorer = self.score(records, left_rows)
        # A graded model's scores keep their scale.
        if not (self.matcher and self.matcher.scale):
            if knowledge.answers:
                scorer = Taught(scorer, self.lesson_from(knowledge.answers, records, left_rows))
            scorer = Taught(scorer, _lesson_within(collection, scorer, knowledge))
        return Decision(collection, scorer, self._threshold, knowledge.constraints)

    def score(self, records: Records, left_rows: int | None = None) -> tuple[Collection, Scorer]:
        """The prepared records, and a scorer that no answer has taught."""
        collection = Collection(
            records,
            self.encoder,
            matcher=self.matcher,
            ignore_numbers=self.ignore_numbers,
            remember=self.remember,
            spread=self.spread,
        )
        if left_rows is None:
            scorer: Scorer = General(Candidates.within_collection(collection))
        else:
            scorer = General(Candidates.between(collection, left_rows))
        if self.matcher:
            scorer = Trained(Asked(scorer, self.matcher, self._threshold, self.spread), self.matcher.say)
        return collection, scorer

    def lesson_from(self, answers: Sequence[Answer], records: Records, left_rows: int | None) -> Lesson:
        """From answers about texts of the records' kind. A pair's evidence needs neighbours, which the records give."""
        step = -(-len(records) // MOST_SURROUNDING_ROWS)
        texts = records.texts()
        ours = [*texts[:left_rows:step], *(answer.left for answer in answers)]
        theirs = [*(answer.right for answer in answers), *texts[left_rows or len(texts) :: step]]
        surrounded = Records.of_texts(ours + theirs)
        collection, scorer = replace(self, remember=False).score(surrounded, left_rows and len(ours))
        rows = range(len(ours) - len(answers), len(ours))
        labels = {
            (row, row + len(answers)): answer.is_same for row, answer in zip(rows, answers, strict=True)
        }
        return _lesson(scorer, *examples(collection, labels))

    @property
    def _threshold(self) -> float:
        return model_threshold(self.matcher) if self.threshold is None else self.threshold


def examples(collection: Collection, labels: dict[RowPair, bool]) -> tuple[Pairs, Scores]:
    """From pairs of rows to pairs of texts, with 1 or 0 for each. Copies and rows with no text teach nothing."""
    pairs = Pairs(*collection.positions[as_columns(list(labels))])
    teaches = (pairs.left != NO_TEXT) & (pairs.right != NO_TEXT) & (pairs.left != pairs.right)
    return pairs.take(teaches), np.array(list(labels.values()), np.float64)[teaches]


def _lesson_within(collection: Collection, scorer: Scorer, knowledge: Knowledge) -> Lesson:
    labels = dict.fromkeys(knowledge.constraints.same, True)
    labels |= dict.fromkeys(knowledge.constraints.different, False)
    if not labels:
        return {}
    labelled = set(knowledge.labelled)
    corrections, _ = examples(collection, {pair: labels[pair] for pair in labels if pair not in labelled})
    answered, answers = examples(collection, labels)
    anchored, probabilities = anchors(scorer, corrections)
    return _lesson(scorer, Pairs(*map(np.append, answered, anchored)), np.append(answers, probabilities))


def _lesson(scorer: Scorer, pairs: Pairs, labels: Scores) -> Lesson:
    return Teacher(features(scorer, scorer.candidates.pairs)).lesson(features(scorer, pairs), labels)
