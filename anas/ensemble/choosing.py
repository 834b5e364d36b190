"""The first step of a delivery: which finalists make the model, judged by their held-out answers alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from anas.dataset.corpus import Corpus
from anas.ensemble.pool import Finalist, answers_of, common_score
from anas.ensemble.selection import Ensemble, Finalists
from anas.ensemble.untrained import untrained_shares


class Choice(NamedTuple):
    """The ensembles that may be delivered, and the finalists to export for them."""

    ensembles: list[Ensemble]
    """Single finalists, and then ever larger ensembles. The last is the best."""
    places: list[int]
    """The finalists that these need."""


def choose(pool: Sequence[Finalist], corpus: Corpus, most_members: int, *, offers_all: bool) -> Choice:
    """Choose the ensembles that may be delivered.

    With `offers_all`, every finalist is also an ensemble by itself, so that its speed can be measured.
    """
    finalists = answers_of(pool, corpus)
    first = _best_single(pool, finalists, corpus)
    transformers = {place for place, each in enumerate(pool) if each.model.pretrained}
    grown = _worth_their_time(finalists.grow(most_members, first, transformers), finalists, corpus)
    best = grown[-1]
    needed = dict.fromkeys([*best.weights, *quick_finalists(pool, corpus)[:1]])
    places = list(range(len(pool)) if offers_all else needed)
    singles = [finalists.ensemble([place]) for place in places if place != first]
    return Choice([*singles, *grown], places)


def describe_choice(pool: Sequence[Finalist], corpus: Corpus, delivered: Ensemble) -> dict[str, Any]:
    """What the summary says of the finalists: all scores are on the same held-out pairs."""
    finalists = answers_of(pool, corpus)
    rows = [
        {
            "description": ("student: " if each.is_student else "") + each.model.describe(),
            "family": each.model.name,
            "trial": each.trial.number if each.trial else None,
            "score": common_score(finalists.logits[place], finalists, corpus),
            "delivered": place in delivered.weights,
        }
        for place, each in enumerate(pool)
    ]
    if corpus.sizes.sentence_dimensions and all(each.job for each in pool):
        cosines = untrained_shares(corpus.texts, corpus.judged[: len(finalists.common), :2])["encoder"]
        rows.append(
            {
                "description": "the cosine of the frozen encoder, untrained",
                "family": "untrained-encoder",
                "trial": None,
                "score": common_score(cosines, finalists, corpus),
                "delivered": False,
            }
        )
    return {
        "pairs": int(finalists.common.sum()),
        "score": common_score(delivered.logits(finalists.logits), finalists, corpus),
        "finalists": sorted(rows, key=lambda row: -row["score"]),
    }


def _best_single(pool: Sequence[Finalist], finalists: Finalists, corpus: Corpus) -> int:
    """The place of the best single finalist.

    The pool is in the order of the trials' own scores, which holds if all were judged alike.
    """
    places = range(len(pool))
    encoders = [place for place in places if pool[place].model.gives_vectors]
    eligible = encoders if encoders and corpus.task.retrieves else places
    if finalists.common.all() and not any(each.model.pretrained for each in pool):
        return eligible[0]
    # A transformer is judged on few pairs, where the log loss is less noisy than a score of ranks.
    return min(eligible, key=lambda place: finalists.ensemble([place]).loss)


def _worth_their_time(grown: list[Ensemble], finalists: Finalists, corpus: Corpus) -> list[Ensemble]:
    """For a retrieval task, drop the ensembles that are larger than the first within noise of the best.

    A query scores dozens of pairs, so there a further member must rank them clearly better.
    """
    if not corpus.task.retrieves:
        return grown
    scores = np.array([common_score(each.logits(finalists.logits), finalists, corpus) for each in grown])
    noise = corpus.task.noise(finalists.targets[finalists.common])
    return grown[: 1 + np.argmax(scores >= scores.max() - noise)]


def quick_finalists(pool: Sequence[Finalist], corpus: Corpus) -> list[int]:
    """The places of the finalists that need no transformer, best first."""
    has_encoder = corpus.sizes.sentence_dimensions > 0
    return [
        place
        for place, each in enumerate(pool)
        if not each.model.pretrained and not (each.model.reads_encoder and has_encoder)
    ]
