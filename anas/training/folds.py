"""The ways to give a candidate its training: plainly, on cached sentences, in folds, or from teachers."""

from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from anas.dataset.corpus import Corpus
from anas.families.networks.feed import SCORING_BATCH, Feed
from anas.families.networks.sentences import Sentences
from anas.runs.blueprint import Blueprint
from anas.runs.jobs import Budget, Distillation, Result, Trained, Training
from anas.tools.clock import Stopwatch
from anas.training.checkpoint import restored
from anas.training.trainer import Beat, Epoch, equip, fit, new_network

ENCODER = Blueprint(blocks=1, dropout=0.0, learning_rate=0.003, batch_size=256, schedule="linear")
ENCODER_PAIRS, ENCODER_EPOCHS = 65_536, 6
"""Cached sentences come from this network, after the lesser of these trainings."""

_encoded: WeakKeyDictionary[Corpus, dict[Training, Sentences]] = WeakKeyDictionary()


def train(
    job: Training, corpus: Corpus, beat: Beat, on_epoch: Callable[[Epoch], None] | None = None
) -> Result:
    """Train from the job's seed."""
    if len(corpus.folds):
        return _cross_validate(job, corpus, beat, on_epoch or (lambda epoch: None))
    clock = Stopwatch()
    network = new_network(job, corpus.sizes)
    if not job.budget.cached_sentences:
        return fit(network, job, corpus, clock, beat, on_epoch)
    sentences = _sentences(job, corpus, beat)
    result = fit(network, job, sentences, clock, beat, on_epoch)
    return replace(result, checkpoint=sentences.complete(network, result.checkpoint or b""))


def distil(job: Distillation, corpus: Corpus, beat: Beat) -> Result:
    """Train the student further, on the probabilities of its teachers."""
    clock, random = Stopwatch(), np.random.default_rng(job.training.seed)
    teachers = []
    for teacher, weight in job.teachers:
        feed = Feed(corpus, restored(teacher, corpus.sizes), random)
        teachers.append((*equip(feed, job.training.budget, momentum=0.0), weight))

    def targets(pairs: NDArray[np.int32]) -> NDArray[np.float32]:
        votes = (weight * feed.score(learner.predict, pairs) for feed, learner, weight in teachers)
        return np.asarray(expit(job.intercept + sum(votes)))

    return fit(restored(job.student, corpus.sizes), job.training, corpus, clock, beat, targets=targets)


def _cross_validate(job: Training, corpus: Corpus, beat: Beat, on_epoch: Callable[[Epoch], None]) -> Result:
    """Each training pair is scored by a network that never saw its fold; the one that saw all is kept."""
    clock, folds = Stopwatch(), int(corpus.folds.max()) + 1
    logits = np.empty(len(corpus.judged), np.float32)
    for fold in range(folds + 1):
        part = corpus.without_fold(fold)
        budget = replace(
            job.budget,
            pairs=max(1, job.budget.pairs * len(part.train) // len(corpus.train)),
            seconds=job.budget.seconds and max(job.budget.seconds - clock(), 0.1) / (folds + 1 - fold),
            # Scored at the end alone: picking each fold's best epoch would flatter it.
            validation_pairs=len(part.validation),
        )
        result = train(replace(job, budget=budget), part, beat, on_epoch if fold == folds else None)
        logits[np.flatnonzero(corpus.folds == fold) if fold < folds else slice(len(corpus.train), None)] = (
            result.logits
        )
    score = float(roc_auc_score(corpus.judged[:, 2], logits))
    return replace(result, score=score, logits=logits, seconds=clock())


def _sentences(job: Training, corpus: Corpus, beat: Beat) -> Sentences:
    """Each worker trains their encoder itself, once; the seed makes it the same in all."""
    key = replace(job, blueprint=replace(ENCODER, both_orders=job.blueprint.both_orders))
    known = _encoded.setdefault(corpus, {})
    if key not in known:
        pairs = min(ENCODER_PAIRS, ENCODER_EPOCHS * len(corpus.train))
        trained = train(
            replace(key, budget=Budget(pairs=pairs, validation_pairs=SCORING_BATCH)), corpus, beat
        )
        network = restored(Trained(key.blueprint, trained.checkpoint or b""), corpus.sizes)
        known[key] = Sentences.encode(network, corpus, job.budget.pairs, job.budget.validation_pairs)
    return known[key]
