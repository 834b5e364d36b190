"""What an index holds of each text, and the keys by which it is found."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from anas.retrieval.arrays import Positions


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    text: str
    group: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    """The stored columns."""
    numbered: bool = False
    """Whether the index gave it its id."""
    origin: str | None = None
    """A digest of the file and the row that it came from."""
    breaks: Sequence[int] = field(default=(), compare=False)
    """Where the spaces are that join the text's columns."""

    @property
    def lines(self) -> str:
        """The text with a line for each column."""
        cuts = pairwise([-1, *self.breaks, len(self.text)])
        return "\n".join(self.text[start + 1 : stop] for start, stop in cuts)

    def keys(self) -> set[int]:
        found = {
            key("id", self.id),
            key("text", self.text),
            *(field_key(*item) for item in self.fields.items()),
        }
        return found | {
            key(kind, name) for kind, name in (("group", self.group), ("origin", self.origin)) if name
        }


def key(kind: str, name: str) -> int:
    """Lookup tables hold these and no text, since a B-tree leaves stray copies of its keys behind."""
    digest = hashlib.blake2b(
        name.encode(errors="surrogatepass"), digest_size=8, person=kind.encode()
    ).digest()
    return int.from_bytes(digest, signed=True)


def term_keys(terms: Iterable[str]) -> Positions:
    """As `key("term", term)` for each, and faster. A misspelt word has hundreds of corrections to try."""
    start = hashlib.blake2b(digest_size=8, person=b"term")
    digests = []
    for term in terms:
        digest = start.copy()
        digest.update(term.encode("utf-8", "surrogatepass"))
        digests.append(digest.digest())
    return np.frombuffer(b"".join(digests), ">i8").astype(np.int64)


def field_key(name: str, value: str) -> int:
    return key("field", f"{name}\0{value.strip()}".casefold())
