"""The contract between an index and the formats that it can be stored in."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from anas.errors import AnasError
from anas.index.entries import Entry
from anas.text.differences import Difference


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


class Candidate(NamedTuple):
    entry: Entry
    similarity: float


class Snapshot(ABC):
    """An index as one version of its archive describes it. Threads may share it."""

    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def entry(self, id: str) -> Entry | None: ...

    @abstractmethod
    def all_entries(self) -> list[Entry]: ...

    @abstractmethod
    def candidates(self, query: Query, count: int) -> list[Candidate]:
        """The `count` most similar entries, best first, and then other members of the best groups."""

    def entry_from(self, origin: str) -> Entry | None:
        return None

    def expect(self, texts: Sequence[str]) -> None:
        """A hint that these will be looked for next."""
        return None

    def for_model(self, text: str) -> str:
        return text

    def difference(self, one: str, other: str) -> Difference | None:
        return None
