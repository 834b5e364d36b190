"""Measure an index on known groups or links."""

import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from anas.api.own_rows import own_ids
from anas.data.tables.cells import count_words
from anas.data.tables.table import open_table
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.data.unpack import STANDARD_INPUT
from anas.errors import AnasError
from anas.index.evaluation import Case, evaluate_index
from anas.index.folder import IndexFolder, Version
from anas.index.snapshot import Query
from anas.index.updating import Request, update
from anas.matching.constraints import as_columns
from anas.matching.grouping import components
from anas.matching.known_pairs import plain_id, read_known_pairs

log = logging.getLogger(__name__)

FEW_QUERIES = 30


def evaluate(path: Path, data: str, reading: TextOptions, group: str | None, *, save: bool) -> dict[str, Any]:
    """`data` has texts with their groups, or else pairs of the index's ids."""
    folder = IndexFolder(path)

    def measure(version: Version) -> dict[str, Any]:
        options = replace(reading, not_text=[group or "", *version.settings.other_columns])
        if group:
            return evaluate_index(version, _group_cases(version, read_texts(data, options), data, group))
        if (column := version.settings.group_column) and _has_texts(data, reading):
            return evaluate_index(version, _group_cases(version, read_texts(data, options), data, column))
        return evaluate_index(version, _link_cases(version, data))

    result = folder.read(measure)
    if result["queries"] < FEW_QUERIES:
        log.warning(f"With fewer than {FEW_QUERIES} known matches, these figures are rough.")
    if save:
        tuned = result.get("tuned", result)
        settings = {name: tuned[name] for name in ("threshold", "model_say") if name in tuned}
        update(folder, Request(settings=settings | {"scores_by_similarity": False}))
    return result


def _has_texts(data: str, reading: TextOptions) -> bool:
    """Standard input can be read only once, and is taken to have them."""
    if data == STANDARD_INPUT:
        return True
    with open_table(data, encoding=reading.encoding, delimiter=reading.delimiter) as table:
        return any(count_words(cell) > 1 for cells in table.sample[table.header is None :] for cell in cells)


def _group_cases(version: Version, found: TextTable, data: str, column: str) -> list[Case]:
    position, owns = found.table.find_columns(column)[0], own_ids(found, data, version)
    groups = [cells[position].strip() for cells in found.cells]
    # In an index without groups, the file's own rows show which entries belong together.
    members: defaultdict[str, set[str | None]] = defaultdict(set)
    for own, group in zip(owns, groups, strict=True):
        members[group] |= {own} - {None}
    has_groups = version.settings.group_column is not None
    cases = [
        Case(Query(text, own), group, members[group])
        for text, own, group in zip(found.texts, owns, groups, strict=True)
        if text and group and (has_groups or members[group] - {own})
    ]
    if not cases:
        raise AnasError(
            f'No text of {found.table.name} has a "{column}" that the index knows. See anas index --group.'
        )
    return cases


def _link_cases(version: Version, data: str) -> list[Case]:
    entries = version.snapshot.all_entries()
    rows = {plain_id(entry.id): row for row, entry in enumerate(entries)}
    texts = {id: entries[row].text for id, row in rows.items()}
    links = [(rows[a], rows[b]) for a, b in read_known_pairs(data, texts).duplicates]
    if not links:
        raise AnasError(f"{data} links no two texts of the index. For texts with groups, add --group COLUMN.")
    leaders = components(len(entries), *as_columns(links))
    members = defaultdict(set)
    linked = sorted({row for link in links for row in link})
    for row in linked:
        members[leaders[row]].add(entries[row].id)
    return [Case(Query(entries[row].text, entries[row].id), None, members[leaders[row]]) for row in linked]
