"""From probabilities to groups or links, by a threshold and by what people have settled."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anas.matching.candidates import COMPARED, PositionPairs, distinct_pairs, nearest_in_blocks
from anas.matching.collection import NO_TEXT, Collection
from anas.matching.constraints import Constraints, as_columns
from anas.matching.grouping import SETTLED, Dendrogram, Edges, components
from anas.matching.linking import NO_LINK, assigned, best, between_rows
from anas.matching.scorers.base import Scorer
from anas.retrieval.arrays import Positions, Scores, distinct, find

CROWD = 4
"""The size from which a group is a crowd, whose members may have no candidates but each other."""
CROWD_THRESHOLD = 0.5
MOST_ROUNDS = 12
"""The most rounds of pairing crowds. They grow severalfold in a round, so this is enough for any number."""


class Outcome(NamedTuple):
    """Each row's match, and the expected numbers of wrong and missed matches."""

    partners: Positions
    """For each row, the row that represents its group, or the right row of its link, or `NO_LINK`."""
    probabilities: Scores
    """The probability of each row with its partner."""
    expected_wrong: float
    expected_missed: float


@dataclass(frozen=True, eq=False)
class Decision:
    """Decides which rows match. Rows are known by their numbers in the collection, from 0."""

    collection: Collection
    scorer: Scorer
    threshold: float
    constraints: Constraints = field(default_factory=Constraints)

    def groups(self, ranks: Scores | None = None) -> Outcome:
        """Group the rows. A group's representative is its row of the least rank, or its most complete one."""
        dendrogram = self.dendrogram(self.threshold)
        groups = dendrogram.groups(self.threshold)
        leaders = self.leaders(groups, ranks)
        partners = np.where(leaders == np.arange(len(leaders)), NO_LINK, leaders)

        left, right, probabilities = self._edges
        is_rejected = (groups[left] != groups[right]) & (probabilities < self.threshold)
        best_rejected = np.zeros(len(groups))
        for side in (left, right):
            np.maximum.at(best_rejected, groups[side[is_rejected]], probabilities[is_rejected])
        # A missed pair is seen from both of its groups.
        return self._outcome(partners, dendrogram.probabilities(leaders), best_rejected.sum() / 2)

    def leaders(self, groups: Positions, ranks: Scores | None = None) -> Positions:
        """For each row, the representative of its group."""
        if ranks is not None:
            return _least(groups, ranks)
        is_new = ~np.isin(np.arange(len(groups)), list(self.constraints.earlier.leaders))
        return _least(groups, is_new, -self._filled_cells(groups), -self._strengths(groups))

    def dendrogram(self, lowest: float) -> Dendrogram:
        """The groups at every threshold from `lowest` up."""
        positions = self.collection.positions
        earlier = [pair for pair in self.constraints.earlier.pairs() if not self._is_alone[list(pair)].any()]
        left, right = as_columns([*self.constraints.same, *earlier])
        rows = np.flatnonzero((positions != NO_TEXT) & ~self._is_alone)
        copies = rows[self._rows_of_texts[positions[rows]] != rows]
        given = Edges.joined(
            Edges(left, right, np.full(len(left), SETTLED)),
            Edges(self._rows_of_texts[positions[copies]], copies, np.ones(len(copies))),
        )
        # Most edges lie between rows that no chain of links connects. A copy of them would fill the memory.
        links = Edges.joined(given, self._edges.take(self._edges.probability >= lowest))
        connected = components(len(positions), links.left, links.right)
        is_inside = connected[self._edges.left] == connected[self._edges.right]
        edges = Edges.joined(given, self._edges.take(is_inside))
        rejected = self.constraints.different
        return Dendrogram.grow(len(positions), edges, lowest, rejected, self.constraints.earlier.numbers)

    def links(self, left_rows: int, *, one_to_one: bool = False) -> Outcome:
        """Link each left row to a right one. The collection's first `left_rows` rows are the left file."""
        every_copy = one_to_one or bool(self.constraints.different or self.constraints.alone)
        edges = self._possible_links(left_rows, every_copy)
        same = np.sort(as_columns(self.constraints.same), axis=0)
        if one_to_one:
            edges = edges.take(~np.isin(edges.left, same) & ~np.isin(edges.right, same))

        links = edges.take(edges.probability >= self.threshold)
        chosen = assigned(links) if one_to_one else best(links)
        partners = np.full(left_rows, NO_LINK)
        probabilities = np.zeros(left_rows)
        partners[links.left[chosen]] = links.right[chosen]
        probabilities[links.left[chosen]] = links.probability[chosen]
        partners[same[0]] = same[1]
        probabilities[same[0]] = SETTLED

        best_rejected = np.zeros(left_rows)
        np.maximum.at(best_rejected, edges.left, edges.probability * (edges.probability < self.threshold))
        return self._outcome(partners, probabilities, best_rejected[partners == NO_LINK].sum())

    def best_few(self, links: Outcome, count: int) -> Edges:
        """List up to `count` right rows for each left row: its link, and then the most probable others."""
        linked = np.flatnonzero(links.partners != NO_LINK)
        edges = Edges(linked, links.partners[linked], links.probabilities[linked])
        others = self._possible_links(len(links.partners), every_copy=True)
        edges = Edges.joined(edges, others.take(others.right != links.partners[others.left]))
        is_other = np.arange(len(edges.left)) >= len(linked)
        edges = edges.take(np.lexsort((edges.right, -edges.probability, is_other, edges.left)))
        ranks = np.arange(len(edges.left)) - np.searchsorted(edges.left, edges.left)
        return edges.take(ranks < count)

    def _possible_links(self, left_rows: int, every_copy: bool) -> Edges:
        """The candidates as pairs of rows, without those that people have ruled out."""
        pairs = self.scorer.candidates.pairs
        which, left, right = between_rows(pairs, self.collection.positions, left_rows, every_copy)
        size = len(self.collection.positions)
        rejected = np.sort(as_columns(self.constraints.different), axis=0)
        is_free = ~np.isin(left * size + right, rejected[0] * size + rejected[1])
        is_free &= ~self._is_alone[left] & ~self._is_alone[right]
        return Edges(left, right, self.scorer.probabilities(pairs)[which]).take(is_free)

    def _outcome(self, partners: Positions, probabilities: Scores, missed: float) -> Outcome:
        wrong = (1 - np.minimum(probabilities[partners != NO_LINK], 1)).sum()
        # Rows that were joined whatever their probability still show it.
        settled = np.flatnonzero((probabilities == SETTLED) & (partners != NO_LINK))
        pairs = PositionPairs(
            self.collection.positions[settled], self.collection.positions[partners[settled]]
        )
        have_texts = (pairs.left != NO_TEXT) & (pairs.right != NO_TEXT)
        probabilities[settled] = 0
        probabilities[settled[have_texts]] = self.scorer.probabilities(pairs.take(have_texts))
        return Outcome(partners, probabilities, float(wrong), float(missed))

    @cached_property
    def _is_alone(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.collection.positions)), list(self.constraints.alone))

    @cached_property
    def _rows_of_texts(self) -> Positions:
        """For each text, the first of its rows that may join others, or `NO_LINK`."""
        positions = self.collection.positions
        rows = np.flatnonzero((positions != NO_TEXT) & ~self._is_alone)[::-1]
        firsts = np.full(len(self.collection), NO_LINK)
        firsts[positions[rows]] = rows
        return firsts

    @cached_property
    def _edges(self) -> Edges:
        """The scored pairs as edges, with one row standing for each text. Pairs between crowds are added."""
        pairs = self.scorer.candidates.pairs
        edges = self._as_edges(pairs)
        known = pairs.keys()
        for _ in range(MOST_ROUNDS):
            new = self._between_crowds(edges)
            _, is_known = find(known, new.keys())
            new = new.take(~is_known)
            more = self._as_edges(new)
            if not (more.probability >= CROWD_THRESHOLD).any():
                break
            edges = Edges.joined(edges, more)
            known = distinct(np.append(known, new.keys()))
        return edges

    def _as_edges(self, pairs: PositionPairs) -> Edges:
        rows = self._rows_of_texts
        edges = Edges(rows[pairs.left], rows[pairs.right], self.scorer.probabilities(pairs))
        is_free = (edges.left != NO_LINK) & (edges.right != NO_LINK) & (pairs.left != pairs.right)
        return edges if is_free.all() else edges.take(is_free)

    def _between_crowds(self, edges: Edges) -> PositionPairs:
        """Find candidate pairs between groups of near copies, with its first text standing for each group."""
        positions = self.collection.positions
        is_link = edges.probability >= CROWD_THRESHOLD
        groups = components(
            len(self.collection), positions[edges.left[is_link]], positions[edges.right[is_link]]
        )
        _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
        crowds = np.sort(firsts[sizes >= CROWD])
        left, right, _ = nearest_in_blocks(self.collection, COMPARED // 2, crowds, crowds)
        return distinct_pairs(np.minimum(left, right), np.maximum(left, right))

    def _filled_cells(self, groups: Positions) -> Positions:
        """Count each row's filled cells, but only in groups of several: a large table's cells are on disk."""
        counts = np.zeros(len(groups), np.int64)
        if self.collection.filled_cells:
            rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
            counts[rows] = list(map(self.collection.filled_cells, rows.tolist()))
        return counts

    def _strengths(self, groups: Positions) -> Scores:
        """How well each row is linked within its group."""
        left, right, probabilities = self._edges.take(groups[self._edges.left] == groups[self._edges.right])
        totals = np.bincount(np.append(left, right), np.tile(probabilities, 2), len(groups))
        return totals.astype(np.float64).round(1)


def _least(groups: Positions, *ranks: NDArray[Any]) -> Positions:
    """For each row, the row of the least rank in its group. Later ranks break ties, then the order."""
    order = np.lexsort(ranks[::-1])
    firsts = order[np.unique(groups[order], return_index=True)[1]]
    return np.asarray(firsts[groups])
