"""Making an index, and adding to one."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from anas.collection.index import storage
from anas.collection.retrievers.postings import Postings
from anas.errors import AnasError
from anas.model.matcher import load, opening


@dataclass(frozen=True)
class Change:
    added: int
    replaced: int
    size: int
    has_model: bool


def add_texts(
    folder: Path, texts: list[str], ids: list[str] | None, model: str | os.PathLike[str] | None
) -> Change:
    """Empty texts are left out. With no `model`, the index keeps the one that it has."""
    if not any(texts):
        raise AnasError("there is no text to index.")
    if model is not None:
        load(model)  # A model that cannot be opened must not spoil a working index.
    with storage.updating(folder) as before:
        entries = dict(zip(before.ids, before.texts, strict=True)) if before else {}
        given = _numbered(texts, entries) if ids is None else zip(ids, texts, strict=True)
        new = {id: text for id, text in given if text}
        replaced = len(new.keys() & entries.keys())
        entries |= new
        copy = before.model if before else None
        if model is not None:
            with opening(model) as source:
                copy = storage.keep_model(folder, source)
        # Every addition changes how rare the terms are, so all weights are worked out anew.
        kept = list(entries.values())
        storage.write(folder, storage.Contents(list(entries), kept, Postings.of(kept), copy))
    return Change(len(new) - replaced, replaced, len(entries), copy is not None)


def _numbered(texts: Iterable[str], entries: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Ids that follow the highest so far. Known texts are passed over, so adding twice does no harm."""
    highest = max((int(id) for id in entries if id.isdecimal() and len(id) < 100), default=0)
    known = set(entries.values())
    return ((str(number), text) for number, text in enumerate(texts, highest + 1) if text not in known)
