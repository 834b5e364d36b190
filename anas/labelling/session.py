"""Labelling one collection: its answers, the next question, and the groups that follow from them."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from anas.errors import AnasError
from anas.labelling.clusters import DIFFERENT, SAME, UNSURE, Clusters
from anas.labelling.estimate import LabellingProgress
from anas.labelling.knowledge import knowledge_of, newest_by_pair, overruled_pairs
from anas.labelling.label_file import (
    ASKED,
    REVIEWED,
    REVIEWED_LEFT,
    REVIEWED_RIGHT,
    Label,
    LabelFile,
    Subject,
    locate,
)
from anas.labelling.questions import Questions
from anas.labelling.review import Review, review_of
from anas.labelling.rows import RowPair, Rows
from anas.labelling.undo import Changes, ConflictError, LabelChange
from anas.matching.collection import NO_TEXT
from anas.matching.decision import Decision
from anas.matching.pipeline import Knowledge, ScoredCollection
from anas.matching.reasons import Reason, reasons_for_rows

EXCERPT_CHARACTERS = 40
_ANSWERS = {SAME: "Same", DIFFERENT: "Different", UNSURE: "Unsure"}


class Session:
    """Each change is in the file before its method returns. It is not for several threads at once.

    A `tab` is any name for the maker of a change, who alone can undo it.
    """

    def __init__(self, rows: Rows, scored: ScoredCollection, file: LabelFile, seed: int = 0) -> None:
        self.rows = rows
        self.file = file
        self._scored = scored
        self._questions = Questions(scored, rows, seed)
        self._changes = Changes()
        self._arrivals: dict[Subject, int] = {}
        self._take(locate(file.read(), rows))
        self.refresh()
        scored.warm_up(self._knowledge)

    @property
    def candidates(self) -> int:
        return len(self._scored.candidates.pairs.left)

    @property
    def threshold(self) -> float:
        return self._decision.threshold

    @property
    def version(self) -> str:
        """A digest of all that the groups follow from."""
        labels = [(each.rows or each.texts, each.label, each.origin) for each in self.labels]
        return _digest([self._collection_digest, labels])

    def counts(self) -> Counter[int]:
        return Counter(each.label for each in self.answers.values())

    def newest_first(self) -> list[RowPair]:
        """The answered pairs. A correction does not move one."""
        return sorted(self.answers, key=lambda pair: -self._arrivals[frozenset(pair)])

    def next_pair(self) -> RowPair | None:
        answers = [(*pair, each.label) for pair, each in self.answers.items()]
        return self._questions.next_pair(self._decision, answers)

    def reasons(self, pairs: Sequence[RowPair]) -> list[Reason]:
        """Say why each pair has its probability, by what the answers so far have taught."""
        return reasons_for_rows(self._decision, pairs)

    def group_of(self, row: int, threshold: float) -> list[int]:
        for group in self.groups.at(threshold):
            if row in group.rows:
                return group.rows
        raise AnasError("That row is no longer in a group.")

    def confirmed_with(self, row: int, group: Sequence[int]) -> list[int]:
        """The rows of its group that answers tie it to, itself included."""
        root = self._confirmed.root
        return [other for other in group if root(other) == root(row)]

    def fingerprint(self, rows: Sequence[int]) -> str:
        """A digest of these rows and of the labels between them."""
        members = {row for row in rows if 0 <= row < len(self.rows.texts)}
        texts = [(row, self.rows.ids[row], self.rows.texts[row]) for row in sorted(members)]
        labels = [
            (sorted(pair), each.label) for pair, each in self.answers.items() if members.issuperset(pair)
        ]
        return _digest([texts, sorted(labels)])

    def check_seen(self, rows: Sequence[int], seen: str | None) -> None:
        """Refuse a request that was made for other texts or labels than these rows have now."""
        if seen not in (None, self.fingerprint(rows)):
            raise ConflictError(
                "Nothing was saved: these rows or their labels have changed, in another tab or in the files."
            )

    def answer(self, pair: RowPair, label: int, tab: str = "") -> None:
        """It replaces an earlier answer about the same rows."""
        if pair[0] == pair[1] or NO_TEXT in self._scored.collection.positions[list(pair)]:
            raise AnasError("A pair needs two different rows, each with a text.")
        self.refresh()
        earlier = self.answers.get(pair) or self.answers.get((pair[1], pair[0]))
        # To repeat a label must not cancel the take-out that it stands for.
        new = earlier if earlier and earlier.label == label else Label.of(self.rows, pair, label, ASKED)
        self._write([new], tab, f"{_ANSWERS[label]} for {self._name(pair[0])} and {self._name(pair[1])}")

    def confirm(self, group: Sequence[int], tab: str = "") -> None:
        rows = sorted(set(group))
        if len(rows) < 2 or rows[0] not in self.rows.spans[0] or rows[-1] not in self.rows.spans[-1]:
            raise AnasError("A group needs two or more of the rows, and one of each file.")
        self.refresh()
        self._write(self._ties(rows), tab, f"Confirm for the {len(rows):,} rows with {self._name(rows[0])}")

    def take_out(self, row: int, threshold: float, tab: str = "") -> None:
        """The row differs from every other of its group at that threshold, and then stands alone."""
        self.refresh()
        rest = [other for other in self.group_of(row, threshold) if other != row]
        left, right = self._sides(rest)
        if self.rows.is_left[row]:
            pairs = [(row, other) for other in right]
            origin = REVIEWED_LEFT if self.rows.are_two_files else REVIEWED
        else:
            pairs = [(other, row) for other in left]
            origin = REVIEWED_RIGHT
        parted = [Label.of(self.rows, pair, DIFFERENT, origin) for pair in pairs]
        # Confirmed rows may have been tied together through this one.
        ties = self._ties(self.confirmed_with(row, rest))
        self._write(ties + parted, tab, f"Take out for {self._name(row)}")

    def adopt(self, labels: Sequence[Label]) -> int:
        """Add those about pairs that have none yet, as the oldest. Returns how many."""
        self.refresh()
        known = {each.subject for each in self.labels}
        if new := list({each.subject: each for each in labels if each.subject not in known}.values()):
            self._arrivals.clear()
            self._save(new + self.labels)
        return len(new)

    def undo(self, tab: str = "") -> str:
        """Take back the tab's last change, and say what that was."""
        self.refresh()
        change = self._changes.last_of(tab, self.labels)
        self._save(change.reverted(self.labels))
        self._changes.remove(change)
        return change.description

    def refresh(self) -> None:
        """Take in what a person has changed in the file meanwhile, and put back what an old copy lacks."""
        if self.file.was_edited:
            self._take(locate(self.file.read(), self.rows))
        if self.file.lacks_answers:
            self.file.write(self.labels)

    @cached_property
    def overruled(self) -> set[RowPair]:
        return overruled_pairs(self.answers)

    @cached_property
    def progress(self) -> LabellingProgress:
        return LabellingProgress.of(self._scored, self._knowledge, self._decision)

    @cached_property
    def groups(self) -> Review:
        return review_of(self._decision, self.rows)

    @cached_property
    def _knowledge(self) -> Knowledge:
        return knowledge_of(self.labels, self.rows)

    @cached_property
    def _decision(self) -> Decision:
        return self._scored.decide(self._knowledge)

    @cached_property
    def _collection_digest(self) -> str:
        return _digest([self.rows.ids, self.rows.texts])

    @cached_property
    def _confirmed(self) -> Clusters:
        return Clusters([(*pair, SAME) for pair in self._knowledge.constraints.same])

    def _name(self, row: int) -> str:
        text = " ".join(self.rows.texts[row].split())
        excerpt = text if len(text) <= EXCERPT_CHARACTERS else f"{text[:EXCERPT_CHARACTERS]}…"
        return f"“{excerpt}” (id {self.rows.ids[row]})"

    def _sides(self, rows: Sequence[int]) -> tuple[list[int], list[int]]:
        """In one file, every row is on both."""
        left = [row for row in rows if self.rows.is_left[row]]
        right = [row for row in rows if self.rows.is_right[row]]
        return left, right

    def _ties(self, rows: Sequence[int]) -> list[Label]:
        """As few labels as make the rows one group."""
        left, right = self._sides(rows)
        if not left or not right:
            return []
        pairs = [(left[0], row) for row in right if row != left[0]]
        if self.rows.are_two_files:
            pairs += [(row, right[0]) for row in left[1:]]
        return [Label.of(self.rows, pair, SAME, REVIEWED) for pair in pairs]

    def _write(self, new: Sequence[Label], tab: str, description: str) -> None:
        written = {each.subject: each.label for each in new}
        replaced = [(place, each) for place, each in enumerate(self.labels) if each.subject in written]
        earlier = {each.subject: each for _, each in replaced}
        kept = [each for each in self.labels if each.subject not in written]
        self._save(kept + [each.with_notes_of(earlier.get(each.subject, each)) for each in new])
        self._changes.add(LabelChange(tab, description, written, replaced))

    def _save(self, labels: list[Label]) -> None:
        self.file.write(labels)
        self._take(labels)

    def _take(self, labels: list[Label]) -> None:
        self.labels = labels
        self.answers = newest_by_pair(labels)
        # A pair that was undone and comes again is new.
        subjects = dict.fromkeys(each.subject for each in labels)
        order = [subject for subject in self._arrivals | subjects if subject in subjects]
        self._arrivals = {subject: place for place, subject in enumerate(order)}
        for derived in ("overruled", "progress", "groups", "_knowledge", "_decision", "_confirmed"):
            vars(self).pop(derived, None)


def _digest(content: object) -> str:
    return hashlib.blake2b(json.dumps(content).encode(), digest_size=8).hexdigest()
