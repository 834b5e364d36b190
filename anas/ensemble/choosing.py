"""The first step of a delivery: which finalists make the model, judged by their held-out answers alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from anas.dataset.corpus import Corpus
from anas.ensemble.pool import Finalist, answers_of, common_score
from anas.ensemble.selection import Ensemble, Finalists
from anas.ensemble.untrained import untrained_shares
from anas.families.transformers.untrained import UntrainedEncoder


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
    grown = _grown(pool, finalists, corpus, first, most_members)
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
            "description": each.describe(),
            "family": each.model.name,
            "trial": each.trial.number if each.trial else None,
            "score": common_score(finalists.logits[place], finalists, corpus),
            "delivered": place in delivered.weights,
        }
        for place, each in enumerate(pool)
    ]
    has_rival = any(isinstance(each.model, UntrainedEncoder) for each in pool)
    if corpus.sizes.sentence_dimensions and not has_rival:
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


def _grown(
    pool: Sequence[Finalist], finalists: Finalists, corpus: Corpus, first: int, most: int
) -> list[Ensemble]:
    """Ever larger ensembles, from the finalist at `first` alone to one of at most `most` members."""
    transformers = {place for place, each in enumerate(pool) if each.model.pretrained}
    if not corpus.task.retrieves:
        return finalists.grow(most, [first], transformers)
    others = [place for place, each in enumerate(pool) if not each.model.gives_vectors]
    *smaller, encoders = finalists.grow(most, [first], transformers, barred=others)
    # An encoder reads a text once. Any other member works on each of a query's dozens of pairs,
    # so it must rank them clearly better.
    larger = finalists.grow(most, list(encoders.weights), transformers)
    scores = np.array([common_score(each.logits(finalists.logits), finalists, corpus) for each in larger])
    noise = corpus.task.noise(finalists.targets[finalists.common])
    return [*smaller, *larger[: 1 + np.argmax(scores >= scores.max() - noise)]]


def quick_finalists(pool: Sequence[Finalist], corpus: Corpus) -> list[int]:
    """The places of the finalists that need no transformer, best first."""
    has_encoder = corpus.sizes.sentence_dimensions > 0
    return [
        place
        for place, each in enumerate(pool)
        if not each.model.pretrained and not (each.model.reads_encoder and has_encoder)
    ]
