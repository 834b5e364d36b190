"""The queries that measure an index, with their right answers: from known groups, or from links."""

from collections import defaultdict

from anas.data.texts import TextTable
from anas.errors import AnasError
from anas.index.evaluation import Case
from anas.index.folder import Version
from anas.index.own_rows import own_ids
from anas.index.snapshot import Query
from anas.matching.constraints import as_columns
from anas.matching.grouping import components
from anas.matching.known_pairs import plain_id, read_known_pairs


def group_cases(version: Version, found: TextTable, data: str, column: str) -> list[Case]:
    position = found.table.find_columns(column)[0]
    owns = own_ids(found, data, version)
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


def link_cases(version: Version, data: str) -> list[Case]:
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
