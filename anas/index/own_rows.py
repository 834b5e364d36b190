"""Which entry of an index a row of a file is known to be. Such an entry is no match for the row."""

import hashlib
import os
from pathlib import Path

from anas.data.texts import TextTable
from anas.index.folder import Version


def origins(found: TextTable, source: object) -> list[str | None]:
    """For each row of a file with no id column, a mark of the file's path and the row's text."""
    if found.id_column is not None or not (isinstance(source, str | Path) and Path(source).is_file()):
        return [None] * len(found.texts)
    path = os.fsencode(Path(source).resolve())
    seen = dict[str, int]()
    marks: list[str | None] = []
    for text in found.texts:
        seen[text] = seen.get(text, 0) + 1
        row = f"\0{seen[text]}\0{text}".encode(errors="surrogatepass")
        marks.append(hashlib.blake2b(path + row, digest_size=8).hexdigest())
    return marks


def own_ids(found: TextTable, source: object, version: Version) -> list[str | None]:
    snapshot = version.snapshot
    rows = list(zip(found.ids, found.texts, strict=True))
    if found.id_column is None and version.settings.database:
        entries = (snapshot.entry_from(origin) if origin else None for origin in origins(found, source))
        return [entry.id if entry else None for entry in entries]
    held = [snapshot.entry(id) for id in found.ids]
    same = [entry is not None and entry.text == text for entry, (_, text) in zip(held, rows, strict=True)]
    # Any file may count its rows from 1, so such ids say nothing unless it is the indexed file as a whole.
    only_counts = found.ids == [str(number + 1) for number in range(len(rows))]
    is_the_file = sum(same) > max(len(rows), snapshot.size()) / 2
    return [
        entry.id if entry and (is_same and is_the_file if only_counts or entry.numbered else True) else None
        for entry, is_same in zip(held, same, strict=True)
    ]
