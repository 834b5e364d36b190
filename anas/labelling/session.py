"""Labelling one collection: its answers, the next question, and the groups that follow from them."""

from collections import Counter, deque
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from anas.errors import AnasError
from anas.labelling.candidates import Candidates, Features
from anas.labelling.clusters import DIFFERENT, SAME, Answer, Clusters
from anas.labelling.groups import Groups
from anas.labelling.label_file import ASKED, NAMES, REVIEWED, Label, LabelFile
from anas.labelling.learner import Learner, Pool
from anas.labelling.rows import RowPair, Rows
from anas.retrieval.arrays import Positions, distinct
from anas.retrieval.collection import NO_TEXT, Collection

UNDO_STEPS = 200


class Session:
    """Each change is in the file before its method returns. It is not for several threads at once."""

    def __init__(self, rows: Rows, collection: Collection, file: LabelFile, seed: int = 0) -> None:
        self.rows, self.file, self._seed = rows, file, seed
        self._positions, self._first_rows = collection.positions, collection.first_rows
        has_text = self._positions != NO_TEXT
        sides = [np.flatnonzero(has_text & side) for side in (rows.is_left, rows.is_right)]
        self._candidates = found = Candidates(
            collection, *(distinct(self._positions[side]) for side in sides)
        )
        self._pool = Pool(found.left, found.right, found.features(found.left, found.right))
        self._side_rows = np.full((2, len(collection)), NO_TEXT)
        for firsts, side in zip(self._side_rows, sides, strict=True):
            texts, places = np.unique(self._positions[side], return_index=True)
            firsts[texts] = side[places]
        self._features: dict[tuple[int, int], Features] = {}
        self._history: deque[list[Label]] = deque(maxlen=UNDO_STEPS)
        self._take(file.read())

    @property
    def candidates(self) -> int:
        return len(self._pool.left)

    def counts(self) -> Counter[int]:
        return Counter(each.label for each in self.labels)

    def next_pair(self) -> RowPair | None:
        if (pair := self.learner.next_pair()) is None:
            return None
        a, b = self._pool.left[pair], self._pool.right[pair]
        left, right = self._side_rows[(0, 1), (a, b)]
        if NO_TEXT in (left, right):
            left, right = self._side_rows[(0, 1), (b, a)]
        return int(left), int(right)

    def answer(self, pair: RowPair, label: int) -> None:
        """It replaces an earlier answer about the same rows."""
        if pair[0] == pair[1] or NO_TEXT in self._positions[list(pair)]:
            raise AnasError("A pair needs two different rows, each with a text.")
        self._add([pair], label, ASKED)

    def confirm(self, group: Sequence[int]) -> None:
        """As few labels as tie the rows together."""
        left, right = self._split(group)
        if not self.rows.are_two_files:
            left = left[:1]
        pairs = [(left[0], row) for row in right] + [(row, right[0]) for row in left[1:]]
        self._add([pair for pair in pairs if pair[0] != pair[1]], SAME, REVIEWED)

    def take_out(self, row: int, threshold: float) -> None:
        """The row differs from every other of its group at that threshold."""
        group = next((each.rows for each in self.groups.at(threshold) if row in each.rows), None)
        if group is None:
            raise AnasError("That row is no longer in a group.")
        left, right = self._split(group)
        pairs = [(row, other) for other in right] if row in left else [(other, row) for other in left]
        self._add([pair for pair in pairs if pair[0] != pair[1]], DIFFERENT, REVIEWED)

    def adopt(self, labels: Sequence[Label]) -> int:
        """Add those about pairs that have none yet, as the oldest. Returns how many."""
        known = {each.subject for each in self.labels}
        if new := list({each.subject: each for each in labels if each.subject not in known}.values()):
            self._save(new + self.labels)
        return len(new)

    def undo(self) -> None:
        """Take back the last change, or after a restart the last label."""
        self.refresh()
        if not self._history and not self.labels:
            raise AnasError("There is nothing to undo.")
        self._save(self._history[-1] if self._history else self.labels[:-1])
        if self._history:
            self._history.pop()

    def refresh(self) -> None:
        """Take in what a person has changed in the file meanwhile, which the next write would lose."""
        if self.file.was_edited:
            self._take(self.file.read())
            self._history.clear()

    def overruled(self) -> set[RowPair]:
        """The labels that later ones contradict."""
        answers = self._answers()
        return {answers[position][:2] for position in Clusters(answers).overruled}

    @cached_property
    def learner(self) -> Learner:
        positions = self._positions
        answers = [(int(positions[a]), int(positions[b]), label) for a, b, label in self._answers()]
        answers = [answer for answer in answers if answer[0] != answer[1] and NO_TEXT not in answer[:2]]
        pairs = [answer[:2] for answer in answers]
        new = [pair for pair in pairs if pair not in self._features]
        found = self._candidates.features(*np.array(new, np.int64).reshape(-1, 2).T)
        self._features.update(zip(new, found, strict=True))
        features = np.array([self._features[pair] for pair in pairs], np.float32).reshape(-1, found.shape[1])
        return Learner(self._pool, answers, features, self._seed)

    @cached_property
    def groups(self) -> Groups:
        firsts: Positions = np.arange(len(self._positions))
        has_text = self._positions != NO_TEXT
        firsts[has_text] = self._first_rows[self._positions[has_text]]
        pairs = self._first_rows[np.stack([self._pool.left, self._pool.right])]
        return Groups(self.rows, firsts, self._answers(), pairs, self.learner.probabilities())

    def _answers(self) -> list[Answer]:
        return [(*each.rows, each.label) for each in self.labels if each.rows]

    def _split(self, group: Sequence[int]) -> tuple[list[int], list[int]]:
        rows = sorted(set(group))
        if len(rows) < 2 or rows[0] not in self.rows.spans[0] or rows[-1] not in self.rows.spans[-1]:
            raise AnasError("A group needs two or more of the rows, and one of each file.")
        return [row for row in rows if self.rows.is_left[row]], [
            row for row in rows if self.rows.is_right[row]
        ]

    def _add(self, pairs: Sequence[RowPair], label: int, origin: str) -> None:
        self.refresh()
        before, subjects = self.labels, set(map(frozenset, pairs))
        notes = {each.subject: each.cells[len(NAMES) :] for each in before if each.subject in subjects}
        new = [Label.of(self.rows, pair, label, origin, notes.get(frozenset(pair), ())) for pair in pairs]
        self._save([each for each in before if each.subject not in subjects] + new)
        self._history.append(before)

    def _save(self, labels: list[Label]) -> None:
        self.file.write(labels)
        self._take(labels)

    def _take(self, labels: list[Label]) -> None:
        self.labels = labels
        for derived in ("learner", "groups"):
            vars(self).pop(derived, None)
