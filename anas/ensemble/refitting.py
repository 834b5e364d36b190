"""The second step of a delivery: the chosen finalists learn the pairs that were held out to judge them."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from anas.dataset.corpus import Corpus
from anas.ensemble.pool import Finalist, PerformAll
from anas.families.transformers.checkpoint import CHECKING_PAIRS
from anas.runs.checkpoints import Checkpoints
from anas.runs.jobs import Budget, Refit, Training
from anas.training.continuing import AFRESH_WORK

log = logging.getLogger(__name__)


def refit(
    pool: Sequence[Finalist],
    places: Sequence[int],
    corpus: Corpus,
    perform_all: PerformAll,
    store: Checkpoints,
    *,
    has_earlier: bool,
) -> list[Finalist]:
    """Refit the finalists at `places`, and return the new pool. One whose refit fails stays as it was.

    With `has_earlier`, weights may hold what an earlier run learned, which a fresh start would lose.
    """
    jobs = {
        place: _job(pool[place], job, corpus, has_earlier) for place in places if (job := pool[place].job)
    }
    refitted = list(pool)
    for place, result in zip(jobs, perform_all(list(jobs.values())), strict=True):
        finalist = pool[place]
        if result.checkpoint is None:
            log.warning(
                f"The {finalist.model.describe()} could not learn the held-out pairs: {result.error}."
            )
            continue
        if finalist.trial:
            store.save_refit(finalist.trial, result.checkpoint)
        refitted[place] = replace(finalist, checkpoint=result.checkpoint)
    return refitted


def _job(finalist: Finalist, job: Training, corpus: Corpus, has_earlier: bool) -> Refit:
    """Make a finalist's refit. A cross-validated one is cheap and trains afresh; others go on if they can."""
    labelled = len(corpus.train) + len(corpus.validation) + len(corpus.test)
    first_budget = job.budget
    is_cross_validated = len(corpus.folds) > 0 and not first_budget.held_out
    new_rows = np.arange(len(corpus.train), labelled)
    if len(corpus.folds) and first_budget.held_out:
        lent = np.flatnonzero(np.isfinite(finalist.logits[: len(corpus.train)]))
        new_rows = np.concatenate([lent, new_rows])

    pairs_afresh = finalist.pairs_seen * labelled // len(corpus.train)
    # The pairs of held-out queries are mostly negatives, which teach little without the rest of the groups.
    prefers_afresh = (
        corpus.task.retrieves and not has_earlier and pairs_afresh <= AFRESH_WORK * 2 * len(new_rows)
    )
    goes_on = finalist.model.continues and not (is_cross_validated or prefers_afresh)
    pairs = labelled if goes_on else pairs_afresh
    # A refit cannot be judged, so it scores only the few pairs by which an export is checked.
    budget = Budget(pairs=max(1, pairs), batch_size=first_budget.batch_size, validation_pairs=CHECKING_PAIRS)
    start = finalist.checkpoint if goes_on else None
    return Refit(training=replace(job, budget=budget), start=start, new_rows=new_rows)
