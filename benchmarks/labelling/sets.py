"""Pairs with public labels, which stand in for a person's answers."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from anas.data.pairs import read_pairs
from anas.labelling.candidates import Candidates
from anas.retrieval.collection import Collection
from benchmarks.common import data_file

QUORA_PAIRS = 7000
HELD_OUT_SHARE = 0.3
NAMES = ("abt-buy", "quora", "abt-buy-labelled", "quora-labelled")


class Set(NamedTuple):
    collection: Collection
    left: np.ndarray
    right: np.ndarray
    features: np.ndarray
    labels: np.ndarray
    held_out: np.ndarray
    """Whether a pair is only for scoring."""
    reach: float
    """The share of the publicly labelled duplicates that are among the pairs."""


def load_set(name):
    """The candidates that `anas label` finds among the texts; with "-labelled", the set's own pairs."""
    is_quora = name.startswith("quora")
    if is_quora:
        known = read_pairs(data_file("quora.tsv.gz"))
        parts = [known.take(np.random.default_rng(0).permutation(len(known))[:QUORA_PAIRS])]
    else:
        parts = [read_pairs(data_file(f"suite/abt-buy/{part}.csv")) for part in ("train", "test")]
    texts = [text for side in ("left", "right") for part in parts for text in getattr(part, side)]
    collection = Collection(texts, "auto", remember=True)
    left, right = np.split(collection.positions, 2)
    labels = np.concatenate([part.labels for part in parts]) == 1
    sides = [np.arange(len(collection))] * 2 if is_quora else [np.unique(left), np.unique(right)]
    found, reach = Candidates(collection, *sides), 1.0
    held_out = np.arange(len(left)) >= ((1 - HELD_OUT_SHARE) * len(left) if is_quora else len(parts[0]))

    if not name.endswith("-labelled"):
        groups = _groups([known] if is_quora else parts)
        groups = np.array([groups[texts[row]] for row in collection.first_rows])
        duplicates = {frozenset(pair) for pair in zip(left[labels], right[labels], strict=True)}
        left, right, labels = found.left, found.right, groups[found.left] == groups[found.right]
        reach = len(duplicates & set(map(frozenset, zip(left, right, strict=True)))) / len(duplicates)
        held_out = np.random.default_rng(0).random(len(left)) < HELD_OUT_SHARE
    return Set(collection, left, right, found.features(left, right), labels, held_out, reach)


def _groups(parts):
    """Texts are the same where a chain of public labels says so, and else count as different."""
    numbers = {}
    pairs = [[numbers.setdefault(text, len(numbers)) for text in pair] for p in parts for pair in p.texts()]
    links = np.array(pairs)[np.concatenate([part.labels for part in parts]) == 1]
    graph = coo_matrix((np.ones(len(links)), links.T), (len(numbers),) * 2)
    return dict(zip(numbers, connected_components(graph)[1].tolist(), strict=True))
