"""For a search that is judged by retrieval: training pairs, and held-out queries with their candidates."""

from collections.abc import Iterator, Sequence, Set
from itertools import islice
from random import Random

from anas.mining.negatives import draw_negatives
from anas.mining.pairs import (
    ASSUMED_ALIKE,
    ASSUMED_RANDOM,
    LINKED,
    MinedPair,
    components_of,
    pairs_among,
)
from anas.mining.splits import Component
from anas.retrieval.retrievers.neighbours import look_alikes
from anas.tasks.matching import STRANGERS

HELD_OUT_SHARE = 0.1
MOST_QUERIES = 120
"""For validation, and as much for the test."""
LARGE_GROUP = 5
"""A group of so many texts lends some as queries and trains on the others. A smaller one goes whole."""
MATCHES = 3
ALIKE = 8
NEIGHBOURS = 40
PER_GROUP = 45
NEGATIVES = 2


def retrieval_pairs(
    texts: Sequence[str],
    groups: Sequence[list[int]],
    random: Random,
    *,
    names: Set[int] = frozenset(),
    learned: Set[int] = frozenset(),
) -> list[MinedPair]:
    """No query is in a training pair, and no pair of assumed non-duplicates lies within a group.

    Args:
        texts: All texts. The other arguments hold positions among them.
        groups: Texts that are duplicates of one another.
        random: It draws the pairs.
        names: The texts that are their groups' names. They are in training pairs alone.
        learned: The texts that an earlier model has learned. None of them is held out.
    """
    shuffled = [
        random.sample(each.texts, len(each.texts)) for each in components_of(texts, groups, 1, random)
    ]
    random.shuffle(shuffled)
    members = [[text for text in group if text not in names] for group in shuffled]
    parts, queries = _hold_out(members, learned)
    # A name comes first, so that it is in the pairs of a large group too.
    training = [
        sorted((text for text in group if text not in parts), key=lambda text: text not in names)
        for group in shuffled
    ]
    components = [Component(each, list(islice(pairs_among(each), PER_GROUP))) for each in training if each]
    duplicates = [pair for component in components for pair in component.duplicates]
    alike, drawn = draw_negatives(texts, components, NEGATIVES * len(duplicates), random)
    origins = {LINKED: duplicates, ASSUMED_ALIKE: alike, ASSUMED_RANDOM: drawn}
    mined = [
        MinedPair(left, right, origin, "train")
        for origin, pairs in origins.items()
        for left, right in (random.sample(pair, 2) for pair in pairs)
    ]
    random.shuffle(mined)
    for part in ("validation", "test"):
        pool = [[text for text in group if parts.get(text, part) == part] for group in members]
        mined += _candidates(texts, pool, [each for each in queries if parts[each] == part], part, random)
    return mined


def _hold_out(members: Sequence[list[int]], learned: Set[int]) -> tuple[dict[int, str], list[int]]:
    """The part of each held-out text, and which of them are queries."""
    linked = [group for group in members if len(group) > 1]
    offers = []
    for number, group in enumerate(linked):
        new = [text for text in group if text not in learned]
        if len(group) >= LARGE_GROUP:
            # In turns, so that every large group lends one text before any lends a second.
            lent = new[: len(group) * 2 // LARGE_GROUP]
            offers += [(turn / len(group), number, [text]) for turn, text in enumerate(lent)]
        elif new == group:
            offers.append((0, number, group))
    count = sum(len(group) if len(group) >= LARGE_GROUP else 1 for group in linked)
    wanted = min(MOST_QUERIES, max(1, round(HELD_OUT_SHARE * count)))
    # An earlier model must have something left to learn before it is judged.
    most = max(2, len(offers) // 2) if learned else len(offers)
    taken = [held for *_, held in sorted(offers)[: min(2 * wanted, most)]]
    parts = {text: ("validation", "test")[place % 2] for place, held in enumerate(taken) for text in held}
    return parts, [held[0] for held in taken]


def _candidates(
    texts: Sequence[str], pool: Sequence[list[int]], queries: Sequence[int], part: str, random: Random
) -> Iterator[MinedPair]:
    group_of = {text: group for group in pool for text in group}
    everyone = list(group_of)
    asked = set(queries)
    nearest = dict(zip(everyone, look_alikes([texts[text] for text in everyone], NEIGHBOURS)[0], strict=True))
    for query in queries:
        barred = asked | set(group_of[query])
        near = [everyone[row] for row in nearest[query] if row >= 0 and everyone[row] not in asked]
        alike = [text for text in near if text not in barred][:ALIKE]
        # Matches must come up as the negatives do, or sharing few words with the query would give them away.
        found = near[: near.index(alike[-1])] if len(alike) == ALIKE else near
        own = [text for text in [*near, *group_of[query]] if text in barred and text not in asked]
        drawn = [
            text for text in random.sample(everyone, min(len(everyone), NEIGHBOURS)) if text not in barred
        ]
        origins = {
            LINKED: [text for text in found if text in barred][:MATCHES] or own[:1],
            ASSUMED_ALIKE: alike,
            ASSUMED_RANDOM: [text for text in drawn if text not in alike][: STRANGERS - len(alike)],
        }
        yield from (MinedPair(query, text, origin, part) for origin, some in origins.items() for text in some)
