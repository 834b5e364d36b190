"""The contract between an index and the formats that it can be stored in."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from anas.errors import AnasError
from anas.index.entries import Entry
from anas.matching.collection import Texts
from anas.retrieval.arrays import Positions, Scores
from anas.text.folding import fold


class UnknownColumnError(AnasError):
    """A filter names a column that the index does not store."""


@dataclass(frozen=True)
class Query:
    text: str
    exclude: str | None = None
    """The id of the text's own entry."""
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For some stored columns, the values of which a match must have one."""
    words_alone: bool = False
    beside: str | None = None
    """A text to put last on the shortlist, from which the text's own copies then stay away."""


class Shortlist(NamedTuple):
    entries: list[Entry]
    texts: Texts
    """The query's, and then each distinct one of the entries."""
    positions: Positions
    """For each entry, its text."""
    similarity: Scores
    """For each entry, with the query."""


class Snapshot(ABC):
    """An index as one version of its archive describes it. Threads may share it."""

    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def entry(self, id: str) -> Entry | None: ...

    @abstractmethod
    def all_entries(self) -> list[Entry]: ...

    @abstractmethod
    def shortlist(self, query: Query, count: int) -> Shortlist:
        """The `count` most similar entries, best first, and then other members of the best groups."""

    def entry_from(self, origin: str) -> Entry | None:
        return None

    def expect(self, texts: Sequence[str]) -> None:
        """A hint that these will be looked for next."""
        return None

    def folded(self, text: str) -> str:
        return fold(text)


def distinct_texts(folded: Sequence[str]) -> tuple[list[int], Positions]:
    """Where each distinct text first stands, and for each text which of those it is."""
    firsts: dict[str, int] = {}
    for place, text in enumerate(folded):
        firsts.setdefault(text, place)
    places = list(firsts.values())
    return places, np.searchsorted(places, [firsts[text] for text in folded])
