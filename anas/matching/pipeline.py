"""The one way from records to a decision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from anas.matching.candidates import Candidates, PositionPairs
from anas.matching.collection import NO_TEXT, Collection
from anas.matching.constraints import Constraints, as_columns
from anas.matching.decision import Decision
from anas.matching.grouping import RowPair
from anas.matching.records import Records
from anas.matching.scorers.base import Scorer
from anas.matching.scorers.general import GeneralScorer
from anas.matching.scorers.taught import OF_THE_PAIR, FeatureScorer, Lesson, TaughtScorer, Teacher, anchors
from anas.matching.scorers.trained import ModelAnswers, ModelScorer, model_threshold
from anas.model.matcher import Matcher
from anas.retrieval.arrays import Scores
from anas.retrieval.encoders.choice import EncoderName
from anas.retrieval.progress import MapFunction

MOST_SURROUNDING_ROWS = 3000
"""The most rows of the collection that serve as neighbours for answers about other texts."""
MOST_ANSWERS = 2000
"""The most answers about other texts that count, newest first. More would take longer, and teach little."""


class Answer(NamedTuple):
    """A person's label for a pair of texts."""

    left: str
    right: str
    is_same: bool


@dataclass(frozen=True)
class Knowledge:
    """The labels and corrections that people have given. All of them teach the scorer."""

    constraints: Constraints = field(default_factory=Constraints)
    answers: Sequence[Answer] = ()
    """The answers about texts that are not in the collection."""
    labelled: Sequence[RowPair] = ()
    """The pairs of `constraints` that people were asked about. They picked the others for their label."""


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    """How records are encoded, scored and decided.

    >>> records = Records.of_texts(["Login fails", "Export is slow", "login fails"])
    >>> Pipeline(encoder="none").decide(records).groups().partners
    array([-1, -1,  0])
    """

    encoder: EncoderName = "auto"
    matcher: Matcher | None = None
    threshold: float | None = None
    """From 0 to 1."""
    ignore_numbers: bool = False
    remember: bool = False
    """Whether to keep vectors, neighbours and scores in the cache, for a later run on the same texts."""
    map_function: MapFunction = map

    def decide(
        self, records: Records, left_rows: int | None = None, knowledge: Knowledge | None = None
    ) -> Decision:
        """Score the records and decide on them. With `left_rows`, the first so many are the left file."""
        return ScoredCollection(self, records, left_rows).decide(knowledge or Knowledge())

    def score(self, records: Records, left_rows: int | None = None) -> tuple[Collection, Scorer]:
        """Prepare the records, and return them with a scorer that no answer has taught."""
        collection = Collection(
            records,
            self.encoder,
            matcher=self.matcher,
            ignore_numbers=self.ignore_numbers,
            remember=self.remember,
            map_function=self.map_function,
        )
        if left_rows is None:
            scorer: Scorer = GeneralScorer(Candidates.within_collection(collection))
        else:
            scorer = GeneralScorer(Candidates.between(collection, left_rows))
        if self.matcher:
            answers = ModelAnswers(scorer, self.matcher, self.effective_threshold, self.map_function)
            scorer = ModelScorer(answers, self.matcher.influence)
        return collection, scorer

    def lesson_from(self, answers: Sequence[Answer], records: Records, left_rows: int | None) -> Lesson:
        """Learn from answers about other texts. The records supply the neighbours that evidence needs."""
        answers = answers[-MOST_ANSWERS:]
        step = math.ceil(len(records) / MOST_SURROUNDING_ROWS)
        texts = records.texts()
        left_texts = [*texts[:left_rows:step], *(answer.left for answer in answers)]
        right_texts = [*(answer.right for answer in answers), *texts[left_rows or len(texts) :: step]]
        surrounded = Records.of_texts(left_texts + right_texts)
        collection, scorer = replace(self, remember=False).score(surrounded, left_rows and len(left_texts))
        rows = range(len(left_texts) - len(answers), len(left_texts))
        labels = {
            (row, row + len(answers)): answer.is_same for row, answer in zip(rows, answers, strict=True)
        }
        pairs, truth = examples(collection, labels)
        # These texts lack their own rivals here, so their leads mislead and their log-odds are rough.
        candidates = scorer.assess(scorer.candidates.pairs)
        teacher = Teacher({name: candidates[name] for name in OF_THE_PAIR}, keep_slope=True)
        return teacher.lesson(scorer.assess(pairs), truth)

    @property
    def effective_threshold(self) -> float:
        """The threshold that was given, or else the default."""
        return model_threshold(self.matcher) if self.threshold is None else self.threshold


class ScoredCollection:
    """Records that are scored once, and can then be decided quickly with any knowledge.

    >>> scored = ScoredCollection(Pipeline(encoder="none"), Records.of_texts(["Login fails", "No entry"]))
    >>> scored.decide(Knowledge(Constraints(same=[(0, 1)]))).groups().partners
    array([-1,  0])
    """

    def __init__(self, pipeline: Pipeline, records: Records, left_rows: int | None = None) -> None:
        self.collection, self._untaught = pipeline.score(records, left_rows)
        self.candidates = self._untaught.candidates
        self._pipeline = pipeline
        self._records = records
        self._left_rows = left_rows
        self._prepared = lru_cache(1)(self._prepare)

    def decide(self, knowledge: Knowledge) -> Decision:
        return Decision(
            self.collection,
            self._scorer(knowledge),
            self._pipeline.effective_threshold,
            knowledge.constraints,
        )

    def model_answers(self, pairs: PositionPairs) -> Scores | None:
        """The trained model's own probabilities for pairs of texts, if there is such a model."""
        return self._untaught.asked.answers(pairs) if isinstance(self._untaught, ModelScorer) else None

    def warm_up(self, knowledge: Knowledge) -> None:
        """Do now the slow work that the first lesson would otherwise wait for."""
        self._prepared(tuple(knowledge.answers))

    def held_out_logits(self, knowledge: Knowledge) -> tuple[Scores, Scores]:
        """The leave-one-out log-odds and the labels of the pairs that people were asked about."""
        features, teacher = self._prepared(tuple(knowledge.answers))
        pairs, labels, asked = self._examples(features, knowledge)
        return teacher.held_out_logits(features.assess(pairs), labels)[:asked], labels[:asked]

    def _scorer(self, knowledge: Knowledge) -> Scorer:
        matcher = self._pipeline.matcher
        is_graded = matcher is not None and matcher.scale is not None
        has_labels = knowledge.answers or knowledge.constraints.same or knowledge.constraints.different
        # A graded model's scores keep their scale.
        if is_graded or not has_labels:
            return self._untaught
        features, teacher = self._prepared(tuple(knowledge.answers))
        pairs, labels, _ = self._examples(features, knowledge)
        return TaughtScorer(features, teacher.lesson(features.assess(pairs), labels))

    def _prepare(self, answers: Sequence[Answer]) -> tuple[FeatureScorer, Teacher]:
        """Make the scorer of features and its teacher, after learning from any answers about other texts."""
        lesson = self._pipeline.lesson_from(answers, self._records, self._left_rows) if answers else {}
        features = FeatureScorer(TaughtScorer(self._untaught, lesson))
        return features, Teacher(features.assess(self.candidates.pairs))

    def _examples(self, scorer: Scorer, knowledge: Knowledge) -> tuple[PositionPairs, Scores, int]:
        """The pairs to learn from, their labels, and how many of the first were questions."""
        labels = dict.fromkeys(knowledge.constraints.same, True)
        labels |= dict.fromkeys(knowledge.constraints.different, False)
        asked, answers = examples(self.collection, {pair: labels.pop(pair) for pair in knowledge.labelled})
        corrected, corrections = examples(self.collection, labels)
        anchored, probabilities = anchors(scorer, corrected)
        pairs = PositionPairs(*np.hstack([asked, corrected, anchored]))
        return pairs, np.concatenate([answers, corrections, probabilities]), len(answers)


def examples(collection: Collection, labels: dict[RowPair, bool]) -> tuple[PositionPairs, Scores]:
    """Turn labelled pairs of rows into pairs of texts, with 1 or 0 for each.

    Copies and empty rows teach nothing, and are left out.
    """
    pairs = PositionPairs(*collection.positions[as_columns(list(labels))])
    teaches = (pairs.left != NO_TEXT) & (pairs.right != NO_TEXT) & (pairs.left != pairs.right)
    return pairs.take(teaches), np.array(list(labels.values()), np.float64)[teaches]
