"""The recent changes to the labels. A tab can take back its own, and nobody else's."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from anas.errors import AnasError
from anas.labelling.label_file import Label, Subject

MOST_CHANGES = 1000


class ConflictError(AnasError):
    """A request rests on texts or labels that have changed since it saw them."""


@dataclass(eq=False)
class LabelChange:
    tab: str | None
    """None once it can no longer be undone."""
    description: str
    written: dict[Subject, int]
    replaced: list[tuple[int, Label]]
    """With their places among the labels."""

    def reverted(self, labels: Sequence[Label]) -> list[Label]:
        current = {each.subject: each for each in labels}
        reverted = [each for each in labels if each.subject not in self.written]
        for place, old in self.replaced:
            reverted.insert(place, old.with_notes_of(current[old.subject]))
        return reverted


class Changes:
    def __init__(self) -> None:
        self._changes: deque[LabelChange] = deque(maxlen=MOST_CHANGES)

    def add(self, change: LabelChange) -> None:
        self._changes.append(change)

    def remove(self, change: LabelChange) -> None:
        self._changes.remove(change)

    def last_of(self, tab: str, labels: Sequence[Label]) -> LabelChange:
        """The change to undo. One that has been built on is refused, and the next call passes over it."""
        touched_since: set[Subject] = set()
        for change in reversed(self._changes):
            if change.tab == tab:
                break
            touched_since.update(change.written)
        else:
            raise AnasError("This tab has nothing to undo. Earlier answers can be corrected under Answers.")
        current = {each.subject: each.label for each in labels}
        if touched_since.isdisjoint(change.written) and change.written.items() <= current.items():
            return change
        change.tab = None
        raise ConflictError(f"Not undone, since another tab or program has changed it: {change.description}.")
