"""Fitting the general matcher's three networks to drawn collections."""

from dataclasses import replace

import numpy as np
from sklearn.neural_network import MLPClassifier

from anas.matching.candidates import Job
from anas.matching.scorers.base import SURE
from anas.matching.scorers.context import Context, trust_in_context
from anas.matching.scorers.network import Perceptrons

MEMBERS = 3
FOLDS = 3
MOST_PAIRS = 1500
"""Of one collection, unless it has more than the usual weight."""
EASY_SHARE = 0.2
"""Of the pairs that are plainly no match, only so many are drawn, and weigh the more."""
DOMAIN_SHIFT = 1.7
"""On a new kind of text, the pair network's log-odds are all off by about so much."""
MADE_UP_WEIGHT = 0.3
"""For the context network. The pair network is seldom wrong on made-up rows, which leaves little to learn."""
LEARNING_RATE = 0.004


def fit_networks(drawn):
    """The context network learns from log-odds that were given without sight of their collection's source."""
    sources = sorted({each.source for each in drawn} - {"made up"})
    random = np.random.default_rng(0)
    collections = []
    inputs = []
    for fold in range(FOLDS):
        is_left_out = [
            (sources.index(each.source) if each.source in sources else number) % FOLDS == fold
            for number, each in enumerate(drawn)
        ]
        network = fit_pair_network([each for each, out in zip(drawn, is_left_out, strict=True) if not out], 1)
        for each, out in zip(drawn, is_left_out, strict=True):
            if out and each.candidates.job is not Job.QUERY:
                shift = random.normal(0, DOMAIN_SHIFT) * (each.source in sources)
                weight = trust_in_context(len(each.candidates.across[0].values))
                weight *= each.weight * (MADE_UP_WEIGHT if each.is_made_up else 1)
                collections.append(replace(each, weight=weight))
                inputs.append(context_evidence(each, network.logits(each.evidence) + shift))
    cheap = [{name: each.evidence[name] for name in each.cheap_names} for each in drawn]
    return {
        "screen": fit(drawn, cheap, units=16, decay=0.3, epochs=4, members=1),
        "pair": fit_pair_network(drawn, MEMBERS),
        "context": fit(collections, inputs, units=16, decay=2.0, epochs=6, members=MEMBERS, unlabelled=0.3),
    }


def fit_pair_network(drawn, members):
    return fit(drawn, [each.evidence for each in drawn], units=48, decay=0.3, epochs=10, members=members)


def context_evidence(drawn, logits):
    pairs = drawn.candidates.pairs
    logits = np.where(pairs.left == pairs.right, SURE, logits)
    return Context(drawn.candidates, logits).evidence(pairs, logits, drawn.evidence["similarity"])


def fit(drawn, evidence, *, units, decay, epochs, members, unlabelled=0.5):
    """`unlabelled` is the weight of a pair that counts as different only because nobody labelled it."""
    names = list(evidence[0])
    random = np.random.default_rng(0)
    samples = [
        sample(each, own, names, unlabelled, random) for each, own in zip(drawn, evidence, strict=True)
    ]
    table, labels, weights = map(np.concatenate, zip(*samples, strict=True))
    means = table.mean(axis=0, dtype=np.float64).astype(np.float32)
    scales = np.maximum(table.std(axis=0, dtype=np.float64), 0.05).astype(np.float32)
    table = (table - means) / scales
    layers = []
    for seed in range(members):
        network = MLPClassifier(
            (units,), alpha=decay, batch_size=512, learning_rate_init=LEARNING_RATE, random_state=seed
        )
        for epoch in range(1, epochs + 1):
            network.partial_fit(table, labels, sample_weight=weights / weights.mean(), classes=[False, True])
            # scikit-learn has no schedule for Adam.
            network._optimizer.learning_rate_init = LEARNING_RATE * (1.025 - epoch / epochs)
        layers.append(list(zip(network.coefs_, network.intercepts_, strict=True)))
    return Perceptrons(names, means, scales, layers)


def sample(drawn, evidence, names, unlabelled, random):
    """Some of a collection's pairs, weighted so that small collections count beside large ones."""
    size = len(drawn.labels)
    pairs = drawn.candidates.pairs
    is_easy = (
        (drawn.evidence["lead_ratio_high"] < -0.15) & (drawn.evidence["similarity"] < 0.5) & ~drawn.labels
    )
    chances = np.where(is_easy, EASY_SHARE, 1) * (pairs.left != pairs.right)
    chances *= min(1, MOST_PAIRS * max(1, drawn.weight**2) / max(1, chances.sum()))
    chosen = random.random(size) < chances
    labels = drawn.labels[chosen]
    weights = drawn.weight / chances[chosen] / np.sqrt((size + 100) * (1 + size / 3000))
    weights *= np.where(labels | drawn.is_complete, 1, unlabelled)
    return np.array([evidence[name][chosen] for name in names], np.float32).T, labels, weights
