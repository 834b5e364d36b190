"""From the probabilities of pairs to groups of rows, by average linkage.

Two groups merge if the pairs between them are probable on average. Following single links from row to row
would let a chain of them join unrelated rows.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from anas.retrieval.arrays import Positions, Scores, run_starts

SETTLED = 2.0
"""What stands in place of a probability for rows that a person or an earlier output has joined."""

EDGES_A_MEMBER = 3
"""The usual number of edges between two halves of one group, for each member of the smaller half."""
NEAR_COPIES = 0.97

RowPair = tuple[int, int]
Merge = tuple[int, int, float]


class Edges(NamedTuple):
    """Pairs of rows with their probabilities. Of two equally probable pairs, the earlier merges first."""

    left: Positions
    right: Positions
    probability: Scores

    def take(self, which: Any) -> "Edges":
        return Edges(self.left[which], self.right[which], self.probability[which])

    @staticmethod
    def joined(*parts: "Edges") -> "Edges":
        return Edges(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Dendrogram:
    """All merges down to some threshold, so that it gives the groups at any higher one."""

    size: int
    merges: Edges
    """The merges, each naming a row of either group. Those of one group are in the order they were made."""

    @classmethod
    def grow(
        cls, size: int, edges: Edges, lowest: float, barred: Sequence[RowPair], earlier: Mapping[int, int]
    ) -> Self:
        """Merge while the mean probability reaches `lowest`.

        Args:
            edges: The scored pairs. Those that are `SETTLED` merge first, in their order.
            barred: Rows that never share a group.
            earlier: Some rows' groups in an earlier output. Only a `SETTLED` edge merges two of those.
        """
        is_link = edges.probability >= lowest
        parts = components(size, edges.left[is_link], edges.right[is_link])
        barred_in = defaultdict(list)
        for one, other in barred:
            barred_in[parts[one]].append((one, other))

        inside = np.flatnonzero(parts[edges.left] == parts[edges.right])
        inside = inside[np.argsort(parts[edges.left[inside]], kind="stable")]
        starts = run_starts(parts[edges.left[inside]]).tolist()
        merges: list[Merge] = []
        for start, stop in pairwise([*starts, len(inside)]):
            columns = (column[inside[start:stop]].tolist() for column in edges)
            part_edges = list(zip(*columns, strict=True))
            part = parts[part_edges[0][0]]
            merges += _Groups(part_edges, barred_in.get(part, ()), earlier).merges(lowest)
        left, right, probability = np.array(merges).reshape(-1, 3).T
        return cls(size, Edges(left.astype(np.int64), right.astype(np.int64), probability))

    def groups(self, threshold: float) -> Positions:
        """For each row, a number that the rows of its group share."""
        made = self.merges.probability >= threshold
        return components(self.size, self.merges.left[made], self.merges.right[made])

    def probabilities(self, leaders: Positions) -> Scores:
        """For each row, the probability of the merge that brought it together with its leader."""
        joined_at = np.ones(self.size)
        members: dict[int, list[int]] = {}
        made = leaders[self.merges.left] == leaders[self.merges.right]
        leader_of = leaders.tolist()
        for left, right, probability in zip(*(column[made].tolist() for column in self.merges), strict=True):
            leader = leader_of[left]
            sides = [members.setdefault(row, [row]) for row in (left, right)]
            smaller, larger = sorted(sides, key=len)
            if members.get(leader) is smaller:
                joined_at[larger] = probability
            elif members.get(leader) is larger:
                joined_at[smaller] = probability
            larger += smaller
            members.update(dict.fromkeys(smaller, larger))
        return joined_at


def components(size: int, left: Positions, right: Positions) -> Positions:
    """Label each of `size` rows with its connected component, where the pairs are the edges."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    graph = coo_matrix((np.ones(len(left), bool), (left, right)), (size, size))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


class _Link(NamedTuple):
    """A summary of the edges between two groups."""

    total: float
    edges: int
    first: int
    best: float

    def joined(self, other: "_Link") -> "_Link":
        return _Link(
            self.total + other.total,
            self.edges + other.edges,
            min(self.first, other.first),
            max(self.best, other.best),
        )


_BAR = _Link(-math.inf, 1, 0, 0)
"""The link between rows that must never share a group."""


class _Groups:
    """The groups among some connected rows. A group is known by one of its rows, its root."""

    def __init__(self, edges: list[Merge], barred: Iterable[RowPair], earlier: Mapping[int, int]) -> None:
        self._certain = [edge for edge in edges if edge[2] >= 1]
        self._links: defaultdict[int, dict[int, _Link]] = defaultdict(dict)
        self._parents: dict[int, int] = {}
        self._sizes: dict[int, int] = {}
        self._queue: list[tuple[float, int, int, int]] = []
        for number, (left, right, probability) in enumerate(edges):
            self._add(left, right, _Link(min(probability, 1), 1, number, probability))
        for left, right in barred:
            self._add(left, right, _BAR)
        self._earlier = {row: earlier[row] for row in self._links if row in earlier}

    def merges(self, lowest: float) -> Iterator[Merge]:
        """Merge the certain edges, and then the most probable groups while their mean reaches `lowest`."""
        for left, right, probability in self._certain:
            one = self._root(left)
            other = self._root(right)
            is_allowed = probability == SETTLED or not self._were_apart(one, other)
            if one != other and is_allowed and self._links[one][other].total >= 0:
                # Copies bring no edges of their own, so they do not count in a group's size.
                self._merge(one, other, 1)
                yield one, other, probability
        level = 1.0
        while self._queue and -self._queue[0][0] >= lowest:
            negated, first, one, other = heapq.heappop(self._queue)
            if other not in self._links[one] or self._were_apart(one, other):
                continue
            mean = self._mean(one, other)
            if mean < -negated:
                heapq.heappush(self._queue, (-mean, first, one, other))
                continue
            self._merge(one, other, self._sizes.get(one, 1) + self._sizes.get(other, 1))
            level = min(level, mean)
            yield one, other, level

    def _mean(self, one: int, other: int) -> float:
        """The mean probability between two groups, lowered where few edges support it."""
        link = self._links[one][other]
        mean = link.total / link.edges
        # Near copies fill each other's candidates, so few edges lie between two parts of such a group.
        if mean < 0 or link.best >= NEAR_COPIES:
            return round(mean, 6)
        smaller, larger = sorted((self._sizes.get(one, 1), self._sizes.get(other, 1)))
        # The fewer the edges, and the more rows a wrong merge would misplace, the surer they must be.
        scarcity = max(1, smaller * min(larger, EDGES_A_MEMBER) / link.edges)
        return round(math.pow(mean, math.sqrt(scarcity * smaller)), 6)

    def _were_apart(self, one: int, other: int) -> bool:
        """Whether an earlier output put the two groups in different ones."""
        return len({self._earlier.get(one), self._earlier.get(other)} - {None}) == 2

    def _root(self, row: int) -> int:
        while row in self._parents:
            row = self._parents[row]
        return row

    def _add(self, one: int, other: int, link: _Link) -> None:
        if other in self._links[one]:
            link = link.joined(self._links[one][other])
        self._links[one][other] = self._links[other][one] = link
        heapq.heappush(self._queue, (-self._mean(one, other), link.first, one, other))

    def _merge(self, one: int, other: int, size: int) -> None:
        gone, root = sorted((one, other), key=lambda each: len(self._links[each]))
        self._parents[gone] = root
        self._sizes[root] = size
        if gone in self._earlier:
            self._earlier.setdefault(root, self._earlier[gone])
        for neighbour, link in self._links.pop(gone).items():
            del self._links[neighbour][gone]
            if neighbour != root:
                self._add(root, neighbour, link)
