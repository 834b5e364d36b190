"""From a tracker's export, or a list of duplicates, to a file of pairs."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

from anas.data.names import text_name
from anas.data.options import TextOptions
from anas.data.pairs import ORIGIN, ReadOptions, read_pairs
from anas.data.rows import open_rows
from anas.data.tables.cells import NULL, Typed
from anas.data.tables.output import Output
from anas.data.triplets import Triplets
from anas.dataset.splits import PARTS
from anas.errors import AnasError
from anas.mining import pairs as mining
from anas.mining.checks import check_labelled, check_unlabelled, describe_links
from anas.mining.known import groups_of_pairs
from anas.mining.pairs import MinedPair
from anas.mining.trackers.duplicates import DuplicateLinks, Duplicates, find_duplicates
from anas.mining.trackers.tickets import Ticket
from anas.mining.trackers.tracker_export import TrackerExport
from anas.options.mining import MiningOptions

NAMES = ["text1", "text2", "label", "split", "id1", "id2", ORIGIN]
SHEET_CHARACTERS = 20_000
"""A spreadsheet's cell holds 32,767 characters, and a line break may take seven of them."""


def write_pairs(pages: Sequence[str], options: MiningOptions, output: Output) -> dict[str, Any]:
    """Draw pairs from an export's files and write them. Returns what was read and written, in numbers."""
    reading = options.text_reading(options)
    links = DuplicateLinks.of(options)
    output.check(*pages, links.file)
    duplicates = _listed(pages, reading, links) or find_duplicates(TrackerExport(pages, reading), links)
    tickets = duplicates.tickets
    describe_links(len(tickets), duplicates)

    texts = [ticket.text for ticket in tickets]
    random = Random(options.seed)
    if groups := duplicates.groups:
        pairs = mining.labelled_pairs(
            texts, groups, per_group=options.per_group, negatives=options.negatives, random=random
        )
        check_labelled(pairs)
    else:
        pairs = mining.pairs_to_label(texts, options.to_label, random)
        check_unlabelled(pairs)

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


def _listed(pages: Sequence[str], reading: TextOptions, links: DuplicateLinks) -> Duplicates | None:
    """Those of a file that has two texts a row by its columns' names, and so is no tracker's export."""
    if len(pages) > 1 or pages[0] == "-" or reading.text or reading.id or links != DuplicateLinks():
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
    left = tickets[pair.left]
    right = tickets[pair.right]
    label = NULL if pair.label is None else Typed(str(pair.label), pair.label)
    texts = [left.text[:characters], right.text[:characters]]
    return [*texts, label, pair.split or NULL, left.id, right.id, pair.origin]
