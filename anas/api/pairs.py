"""From a tracker's export, or a list of duplicates, to a file of pairs."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from anas.data.names import text_name
from anas.data.pairs import ORIGIN, ReadOptions, read_pairs
from anas.data.rows import open_rows
from anas.data.tables.cells import NULL, Typed
from anas.data.tables.output import Output
from anas.data.texts import TextOptions
from anas.data.triplets import Triplets
from anas.dataset.splits import PARTS
from anas.errors import AnasError
from anas.mining import pairs as mining
from anas.mining.known import groups_of_pairs
from anas.mining.pairs import MinedPair
from anas.mining.trackers.duplicates import Duplicates, LinkOptions, find_duplicates
from anas.mining.trackers.tickets import Ticket
from anas.mining.trackers.tracker_export import TrackerExport

log = logging.getLogger(__name__)

NAMES = ["text1", "text2", "label", "split", "id1", "id2", ORIGIN]
SHEET_CHARACTERS = 20_000
"""A spreadsheet's cell holds 32,767 characters, and a line break may take seven of them."""
LARGE_GROUP = 100


@dataclass(frozen=True, kw_only=True)
class Drawing:
    per_group: int
    negatives: int
    to_label: int
    seed: int


def write_pairs(
    pages: Sequence[str], reading: TextOptions, links: LinkOptions, drawing: Drawing, output: Output
) -> dict[str, Any]:
    """Returns what was read and written, in numbers."""
    output.check(*pages, links.file)
    duplicates = _listed(pages, reading, links) or find_duplicates(TrackerExport(pages, reading), links)
    tickets = duplicates.tickets
    _describe_links(len(tickets), duplicates)

    texts, random = [ticket.text for ticket in tickets], Random(drawing.seed)
    if groups := duplicates.groups:
        pairs = mining.labelled_pairs(
            texts, groups, per_group=drawing.per_group, negatives=drawing.negatives, random=random
        )
        _check_labelled(pairs)
    else:
        pairs = mining.pairs_to_label(texts, drawing.to_label, random)
        _check_unlabelled(pairs)

    is_for_sheet = not groups or output.is_sheet
    output.write(NAMES, (_row(pair, tickets, SHEET_CHARACTERS if is_for_sheet else None) for pair in pairs))
    labels = Counter(pair.label for pair in pairs)
    return {
        "tickets": len(tickets),
        "links": duplicates.links,
        "outside_links": duplicates.outside_links,
        "groups": len(groups),
        "pairs": len(pairs),
        "duplicates": labels[1],
        "assumed": labels[0],
        "splits": {name: sum(pair.split == name for pair in pairs) for name in PARTS},
    }


def _listed(pages: Sequence[str], reading: TextOptions, links: LinkOptions) -> Duplicates | None:
    """Those of a file that has two texts a row by its columns' names, and so is no tracker's export."""
    if len(pages) > 1 or pages[0] == "-" or reading.text or reading.id or links != LinkOptions():
        return None
    options = ReadOptions(encoding=reading.encoding, delimiter=reading.delimiter)
    with open_rows(pages[0], options) as table:
        names = [text_name(name) for name in table.header or ()]
        if not (Triplets.find(table) or any((name[0], 1) in names for name in names if name and not name[1])):
            return None
    pairs = read_pairs(pages[0], options)
    if pairs.labels is not None and not pairs.labels.all():
        raise AnasError(
            f"{pages[0]} already holds labelled pairs of both kinds. Give it to anas search as it is."
        )
    texts, groups = groups_of_pairs(pairs)
    return Duplicates(
        [Ticket(str(number), text) for number, text in enumerate(texts, 1)], groups, len(pairs), 0, names={}
    )


def _row(pair: MinedPair, tickets: list[Ticket], characters: int | None) -> list[str]:
    left, right = tickets[pair.left], tickets[pair.right]
    label = NULL if pair.label is None else Typed(str(pair.label), pair.label)
    texts = [left.text[:characters], right.text[:characters]]
    return [*texts, label, pair.split or NULL, left.id, right.id, pair.origin]


def _describe_links(tickets: int, duplicates: Duplicates) -> None:
    log.info(
        f"Tickets: {tickets:,}. Links among them: {duplicates.links:,}. "
        f"Links to tickets outside the export: {duplicates.outside_links:,}. "
        f"Groups of duplicates: {len(duplicates.groups):,}."
    )
    if (largest := max(map(len, duplicates.groups), default=0)) >= LARGE_GROUP:
        log.warning(f"One group has {largest:,} tickets. Check that they are all duplicates of one another.")


def _check_labelled(pairs: list[MinedPair]) -> None:
    origins = Counter(pair.origin for pair in pairs)
    if origins[mining.LINKED] == len(pairs):
        raise AnasError(
            "All tickets are in one group of duplicates, which leaves no pair of non-duplicates. "
            "Check --link and --group, and export the tickets that have no duplicate too."
        )
    log.info(
        f"Pairs of duplicates: {origins[mining.LINKED]:,}. The others are only assumed not to be duplicates, "
        f"because no link joins them: {origins[mining.ASSUMED_ALIKE]:,} look-alikes and "
        f"{origins[mining.ASSUMED_RANDOM]:,} drawn at random. A duplicate that nobody linked is labelled 0."
    )
    if missing := [name for name in PARTS if not any(pair.split == name for pair in pairs)]:
        log.warning(
            f"There are too few groups to make a {' or '.join(missing)} split. If anas search can take what "
            "it lacks from the training pairs, its figures will be too good. Link more tickets."
        )


def _check_unlabelled(pairs: list[MinedPair]) -> None:
    if not pairs:
        raise AnasError(
            "No tickets are linked and no two different texts share a word, so there are no pairs."
        )
    log.info(
        "No duplicates are known, so the pairs are look-alikes with an empty label. In a spreadsheet, put 1 "
        "for a duplicate and 0 for any other. If the export does mark duplicates, say where with --link, "
        "--group or --links."
    )
