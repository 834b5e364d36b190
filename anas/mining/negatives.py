"""Pairs that no link joins, and that are therefore assumed not to be duplicates.

Each starts from a text that is also in a pair of duplicates. Otherwise a model could learn the label from
one text alone.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, cycle, islice
from random import Random

from anas.mining.splits import Component
from anas.retrieval.retrievers.neighbours import look_alikes

NEIGHBOURS = 20
DRAWS_A_PAIR = 10

Pair = tuple[int, int]


def draw_negatives(
    texts: Sequence[str], components: Sequence[Component], count: int, random: Random
) -> tuple[list[Pair], list[Pair]]:
    """Up to `count` distinct pairs across `components`: half look-alikes, and the rest at random."""
    linked = {text for component in components for pair in component.duplicates for text in pair}
    anchors = [text for component in components for text in component.texts if text in linked]
    random.shuffle(anchors)
    alike = _first_distinct(_alike(texts, components, anchors), (count + 1) // 2)
    # A small split may not hold `count` pairs, so the draws are limited.
    drawn = islice(
        _at_random(components, anchors, random), DRAWS_A_PAIR * count if len(components) > 1 else 0
    )
    return alike, _first_distinct(chain(alike, drawn), count)[len(alike) :]


def _alike(texts: Sequence[str], components: Sequence[Component], anchors: list[int]) -> Iterator[Pair]:
    """Every anchor with its nearest non-duplicate, then with its second nearest, and so on."""
    family_of = {text: number for number, component in enumerate(components) for text in component.texts}
    members = list(family_of)
    nearest = dict(zip(members, look_alikes([texts[text] for text in members], NEIGHBOURS)[0], strict=True))
    negatives = {
        anchor: [members[i] for i in nearest[anchor] if i >= 0 and family_of[members[i]] != family_of[anchor]]
        for anchor in anchors
    }
    for rank in range(NEIGHBOURS):
        yield from ((anchor, others[rank]) for anchor, others in negatives.items() if rank < len(others))


def _at_random(components: Sequence[Component], anchors: list[int], random: Random) -> Iterator[Pair]:
    members = [text for component in components for text in component.texts]
    ends = accumulate(len(component.texts) for component in components)
    spans = {text: (end, len(f.texts)) for f, end in zip(components, ends, strict=True) for text in f.texts}
    for anchor in cycle(anchors):
        # Counting on from the end of the anchor's component, and round, reaches every text outside it.
        end, size = spans[anchor]
        yield anchor, members[(end + random.randrange(len(members) - size)) % len(members)]


def _first_distinct(pairs: Iterator[Pair], count: int) -> list[Pair]:
    found: dict[Pair, None] = {}
    while len(found) < count and (pair := next(pairs, None)):
        found[min(pair), max(pair)] = None
    return list(found)
