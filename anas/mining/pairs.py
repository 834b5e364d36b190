"""Training pairs from texts and the groups of duplicates among them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from anas.data.pairs import ASSUMED
from anas.mining.negatives import Pair, draw_negatives
from anas.mining.splits import Component, split_components
from anas.retrieval.retrievers.neighbours import look_alikes

LINKED = "linked"
TO_LABEL = "look-alike"
ASSUMED_ALIKE = f"{ASSUMED}look-alike"
ASSUMED_RANDOM = f"{ASSUMED}random"
BANDS = 10
NEIGHBOURS_TO_LABEL = 5


@dataclass(frozen=True)
class MinedPair:
    left: int  # A position among the texts.
    right: int
    origin: str
    split: str | None = None

    @property
    def label(self) -> int | None:
        return None if self.origin == TO_LABEL else int(self.origin == LINKED)


def labelled_pairs(
    texts: Sequence[str], groups: Sequence[list[int]], *, per_group: int, negatives: int, random: Random
) -> list[MinedPair]:
    """Up to `per_group` pairs of duplicates from each group, and `negatives` other pairs for each."""
    mined = []
    for split, components in split_components(
        components_of(texts, groups, per_group, random), random
    ).items():
        duplicates = [pair for component in components for pair in component.duplicates]
        alike, drawn = draw_negatives(texts, components, negatives * len(duplicates), random)
        for origin, pairs in ((LINKED, duplicates), (ASSUMED_ALIKE, alike), (ASSUMED_RANDOM, drawn)):
            # Neither the side of a text nor the place of a row may hint at the label.
            for pair in pairs:
                left, right = random.sample(pair, 2)
                mined.append(MinedPair(left, right, origin, split))
    random.shuffle(mined)
    return mined


def pairs_to_label(texts: Sequence[str], count: int, random: Random) -> list[MinedPair]:
    """Look-alikes, taken in turn from each band of similarity, so that any first rows are a spread too."""
    distinct = sorted(set(_first_copies(texts)))
    nearest, similarities = look_alikes([texts[text] for text in distinct], NEIGHBOURS_TO_LABEL)
    rows, ranks = np.nonzero(nearest >= 0)
    pairs = np.sort(np.array(distinct)[np.column_stack([rows, nearest[rows, ranks]])]).tolist()
    bands = defaultdict(list)
    for pair, similarity in dict(zip(map(tuple, pairs), similarities[rows, ranks], strict=True)).items():
        bands[min(int(similarity * BANDS), BANDS - 1)].append(pair)
    turns = [
        (turn, -band, pair)
        for band, members in bands.items()
        for turn, pair in enumerate(random.sample(members, min(count, len(members))))
    ]
    return [MinedPair(left, right, TO_LABEL) for *_, (left, right) in sorted(turns)[:count]]


def components_of(
    texts: Sequence[str], groups: Sequence[list[int]], cap: int, random: Random
) -> list[Component]:
    """Groups that share a text form one component, since equal texts must not be in two splits."""
    first = _first_copies(texts)
    sets = DisjointSet(first)
    for group in groups:
        for text in group:
            sets.merge(first[group[0]], first[text])
    duplicates: defaultdict[int, list[Pair]] = defaultdict(list)
    for group in groups:
        distinct = list({first[text]: text for text in group}.values())
        chosen = random.sample(distinct, len(distinct)) if len(distinct) > 1 else group[:2]
        duplicates[sets[first[group[0]]]] += islice(pairs_among(chosen), cap)
    # One copy stands for each text: a linked one, if there is one.
    linked = {first[text]: text for pairs in duplicates.values() for pair in pairs for text in pair}
    members = defaultdict(list)
    for text in dict.fromkeys(first):
        members[sets[text]].append(linked.get(text, text))
    return [Component(members[root], duplicates[root]) for root in members]


def pairs_among(members: list[int]) -> Iterator[Pair]:
    """Every pair, in an order that uses all members before it uses one a third time."""
    for gap in range(1, len(members)):
        yield from zip(members, members[gap:], strict=False)


def _first_copies(texts: Sequence[str]) -> list[int]:
    """For each text, the position of the first that differs from it in letter case and spacing at most."""
    seen: dict[str, int] = {}
    return [seen.setdefault(" ".join(text.casefold().split()), i) for i, text in enumerate(texts)]
