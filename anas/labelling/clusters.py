"""Sets of things that are the same, with what is known to lie between them."""

import math
from collections import defaultdict
from collections.abc import Sequence

SAME = 1
DIFFERENT = 0
UNSURE = -1
APART = -math.inf

Answer = tuple[int, int, int]
"""Two things, and one of `SAME`, `DIFFERENT` and `UNSURE`."""


class Clusters:
    """Disjoint sets of numbers. A set is known by its root, one of its members."""

    def __init__(self, answers: Sequence[Answer] = ()) -> None:
        """`answers` come oldest first. Where they contradict each other, the newer ones hold."""
        self.parents: dict[int, int] = {}
        self.links: defaultdict[int, dict[int, float]] = defaultdict(dict)
        """Between roots: how many links there are, or `APART`."""
        self.overruled: set[int] = set()
        """Positions in `answers`."""
        for position, (left, right, label) in reversed(list(enumerate(answers))):
            a = self.root(left)
            b = self.root(right)
            if (label == DIFFERENT and a == b) or (label == SAME and self.links[a].get(b) == APART):
                self.overruled.add(position)
            elif label == DIFFERENT:
                self.link(a, b, APART)
            elif label == SAME and a != b:
                self.join(a, b)

    def root(self, member: int) -> int:
        parents = self.parents
        while member in parents:
            parent = parents[member]
            parents[member] = member = parents.get(parent, parent)
        return member

    def link(self, a: int, b: int, count: float) -> float:
        """Add to the links between two roots, and return their sum."""
        total = self.links[a][b] = self.links[b][a] = self.links[a].get(b, 0) + count
        return total

    def join(self, a: int, b: int) -> int:
        """Make one set of two, and return its root."""
        if len(self.links[a]) < len(self.links[b]):
            a, b = b, a
        self.parents[b] = a
        for other, count in self.links.pop(b).items():
            del self.links[other][b]
            if other != a:
                self.link(a, other, count)
        return a
