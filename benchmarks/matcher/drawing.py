"""Collections of many sizes and shares of matches, drawn from the pools, and their evidence."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from anas.data import catalogue
from anas.features.tokens import may_be_english
from anas.matching.candidates import NEIGHBOURS, Candidates, Job, PositionPairs, Ranking
from anas.matching.collection import Collection
from anas.matching.comparators import COMPARATORS
from anas.matching.records import Records
from anas.retrieval.encoders.choice import choose_encoder
from anas.retrieval.retrievers.words import Words
from anas.text.folding import fold

GROUPS = (2, 4, 8, 8, 15, 15, 25, 40, 120, 400, 1200)
"""The sizes of the collections that are drawn from each pool, in turn."""
ENCODERS = ("auto", "none", "auto", "static", "auto", "none", "auto", "auto")
QUERY_CANDIDATES = 10
VECTORS = {}
"""For each encoder, the texts that it has encoded."""


@dataclass
class Drawn:
    """A collection as the matcher sees it, and the truth."""

    source: str
    weight: float
    candidates: Candidates
    evidence: dict[str, np.ndarray]
    labels: np.ndarray
    is_complete: bool
    is_made_up: bool
    cheap_names: list[str]


class Remembering:
    """An encoder that encodes no text twice, since the collections of a pool overlap."""

    def __init__(self, encoder, known):
        self._encoder = encoder
        self.known = known

    def __getattr__(self, name):
        return getattr(self.__dict__["_encoder"], name)

    def encode(self, texts, spread=map):
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        self.known.update(zip(new, self._encoder.encode(new), strict=True))
        return np.array([self.known[text] for text in texts])


@cache
def remembering(name, english):
    model = catalogue.ENGLISH if english else catalogue.MULTILINGUAL
    encoder = choose_encoder(f"static:{model}" if name == "static" else model, [])
    return Remembering(encoder, VECTORS.setdefault((name, english), {}))


class SharingCollection(Collection):
    def _choose_encoder(self, name, matcher):
        return None if name == "none" else remembering(name, may_be_english(self.folded[:2000]))


def examine(pool, rows, left_rows, job, encoder):
    """`rows` are of the pool. The first `left_rows` are the left file, or the queries."""
    columns = {name: [pool.rows[row][place] for row in rows] for place, name in enumerate(pool.names)}
    records = Records.of(columns)
    collection = SharingCollection(Records.of_texts(records.texts()) if job == "query" else records, encoder)
    if job == "dedupe":
        candidates = Candidates.within_collection(collection)
    else:
        candidates = Candidates.between(collection, left_rows)
    if job == "query":
        candidates = as_queries(candidates)
    evidence = {}
    cheap_names = []
    for comparator in COMPARATORS:
        found = comparator(candidates).compare(candidates.pairs)
        evidence |= found
        cheap_names += found if comparator.is_cheap else ()
    groups = np.unique([str(pool.groups[row]) for row in rows], return_inverse=True)[1]
    sides = np.split(np.arange(len(rows)), [left_rows]) if left_rows else [np.arange(len(rows))] * 2
    of_texts = np.full((2, len(collection) + 1), -1)
    for own, side in zip(of_texts, sides, strict=True):
        own[collection.positions[side]] = groups[side]
    labels = of_texts[0, candidates.pairs.left] == of_texts[1, candidates.pairs.right]
    evidence = {name: np.asarray(values, np.float32) for name, values in evidence.items()}
    bare = replace(candidates, texts=None)
    return Drawn(
        pool.source, pool.weight, bare, evidence, labels, pool.is_complete, pool.is_made_up, cheap_names
    )


def as_queries(candidates):
    """Each left text as it would meet an index of the right ones."""
    ranking = candidates.across[0]
    texts, ranks = np.nonzero(ranking.partners[:, :QUERY_CANDIDATES] >= 0)
    pairs = PositionPairs(texts, ranking.partners[texts, ranks].astype(np.int64))
    unknown = Ranking(len(ranking.values), texts[:0], texts[:0], np.zeros(0), NEIGHBOURS)
    return replace(
        candidates, job=Job.QUERY, pairs=pairs, across=(ranking, unknown), within=(unknown, unknown)
    )


def draw(pool, random):
    members = defaultdict(list)
    for row, group in enumerate(pool.groups):
        members[group].append(row)
    groups = list(members.values())
    words = Words([fold(" ".join(pool.rows[rows[0]]))[:300] for rows in groups])
    start = random.randrange(100)
    for number in range(pool.draws):
        job = pool.jobs[(start + number) % len(pool.jobs)]
        chosen = [groups[each] for each in choose_groups(groups, words, GROUPS[number % len(GROUPS)], random)]
        share = random.choice((0.05, 0.2, 0.4, 0.6, 0.8, 1.0))
        if job == "dedupe":
            left, right = [], one_file(chosen, share, random)
        else:
            left, right = two_files(pool, chosen, max(share, 0.5 * (job == "query")), job, random)
        if right and len(left + right) > 1 and (left or job == "dedupe"):
            yield examine(pool, left + right, len(left), job, random.choice(ENCODERS))


def choose_groups(groups, words, count, random):
    """Some come with their nearest others, or a small collection would have no hard case."""
    with_matches = [number for number, rows in enumerate(groups) if len(rows) > 1]
    seeds = random.sample(
        with_matches, min(len(with_matches), int(count * random.choice((0.1, 0.3, 0.6)) + 1))
    )
    seeds += random.sample(range(len(groups)), min(count, len(groups)))
    near = defaultdict(list)
    for seed, other, _ in zip(*words.nearest(random.choice((1, 1, 2, 4)), np.unique(seeds)), strict=True):
        near[seed].append(int(other))
    share_near = random.choice((0.3, 0.7, 1.0))
    chosen = (each for seed in seeds for each in (seed, *near[seed] * (random.random() < share_near)))
    return list(dict.fromkeys(chosen))[:count]


def one_file(groups, share, random):
    most = random.choice((2, 4, 60, 60))
    sizes = (min(len(rows), most if random.random() < share else 1) for rows in groups)
    return [row for rows, size in zip(groups, sizes, strict=True) for row in random.sample(rows, size)]


def two_files(pool, groups, share, job, random):
    most_left = random.choice(pool.most_left)
    most_right = random.choice((1, 1, 10)) if job == "query" else random.choice((1, 1, 1, 1, 3))
    # Of the things that only one file has, this share is in the left one.
    share_left = 1 if min(pool.most_left) > 3 else random.choice((0.1, 0.5, 0.5, 0.9))
    share = max(share, 0.4) if min(pool.most_left) > 3 else share
    left = []
    right = []
    for rows in groups:
        rows = random.sample(rows, len(rows))
        if pool.left_rows:
            ours = [row for row in rows if row < pool.left_rows]
            theirs = [row for row in rows if row >= pool.left_rows]
        else:
            cut = min(most_right, max(1, len(rows) // 2))
            ours, theirs = rows[cut:], rows[:cut]
        if not (ours and theirs and random.random() < share):
            to_left = random.random() < share_left
            if not pool.left_rows:
                ours = theirs = rows
            ours, theirs = (ours, []) if ours and (to_left or not theirs) else ([], theirs)
        left += ours[:most_left]
        right += theirs[:most_right]
    if job == "link" and not (min(pool.most_left) > 3) and random.random() < 0.2:
        return right, left
    return left[: 300 if job == "query" else None], right
