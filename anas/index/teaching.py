"""What people's answers teach an index."""

from collections.abc import Sequence

import numpy as np

from anas.index.folder import Version
from anas.index.ranking import Lookup
from anas.index.snapshot import Query
from anas.matching.comparators.base import Evidence
from anas.matching.pipeline import Answer
from anas.matching.scorers.taught import Lesson, Teacher, features
from anas.retrieval.progress import parts


def lesson_for(version: Version, answers: Sequence[Answer]) -> Lesson:
    """Each answer's first text is looked up as if the index held its second."""
    answered = []
    shortlisted = []
    for part in parts(len(answers), 1, "Learning from the labels"):
        answer = answers[part.start]
        lookup = Lookup(version, Query(answer.left, beside=answer.right))
        scorer = lookup.scorer(version.settings.model_influence)
        shortlisted.append(features(scorer, scorer.candidates.pairs))
        place = np.searchsorted(scorer.candidates.pairs.right, lookup.pairs.right[-1:])
        answered.append({name: values[place] for name, values in shortlisted[-1].items()})
    labels = np.array([answer.is_same for answer in answers], np.float64)
    return Teacher(_joined(shortlisted)).lesson(_joined(answered), labels)


def _joined(parts: Sequence[Evidence]) -> Evidence:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
