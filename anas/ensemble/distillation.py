"""One member learns to answer as the whole ensemble does."""

import math

import numpy as np

from anas.dataset.corpus import Corpus
from anas.model.voting import PAIRS_AT_ONCE, Voter
from anas.runs.jobs import Budget, Distillation, Trained, Training
from anas.tools.clock import Stopwatch

EPOCHS = 2
RATE = 0.3
"""Of the student's own learning rate, since it starts trained."""
TEACHING_SHARE = 0.4
"""Of the time. Pairs that the teacher does not get to keep their labels."""


def distillation(
    student: Trained, teacher: Voter, corpus: Corpus, *, seconds: float | None, seed: int
) -> Distillation:
    clock, targets, strings = Stopwatch(), corpus.targets(corpus.train), corpus.strings
    order = np.random.default_rng(seed).permutation(len(targets))
    for rows in np.array_split(order, math.ceil(len(order) / PAIRS_AT_ONCE)):
        pairs = [(strings[left], strings[right]) for left, right, _ in corpus.train[rows].tolist()]
        targets[rows] = teacher.predict_proba(pairs)[:, 1]
        if clock() > TEACHING_SHARE * (seconds or math.inf):
            break
    candidate = student.candidate.gentler(RATE)
    budget = Budget(pairs=EPOCHS * len(targets), seconds=seconds and max(1.0, seconds - clock()))
    training = Training(candidate=candidate, budget=budget, seed=seed)
    return Distillation(training=training, start=student.checkpoint, targets=targets)
