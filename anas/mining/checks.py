"""What `anas pairs` says of the links that it found and the pairs that it drew."""

import logging
from collections import Counter

from anas.dataset.splits import PARTS
from anas.errors import AnasError
from anas.mining import pairs as mining
from anas.mining.pairs import MinedPair
from anas.mining.trackers.duplicates import Duplicates

log = logging.getLogger(__name__)

LARGE_GROUP = 100


def describe_links(tickets: int, duplicates: Duplicates) -> None:
    log.info(
        f"Tickets: {tickets:,}. Links among them: {duplicates.links:,}. "
        f"Links to tickets outside the export: {duplicates.outside_links:,}. "
        f"Groups of duplicates: {len(duplicates.groups):,}."
    )
    largest = max(map(len, duplicates.groups), default=0)
    if largest >= LARGE_GROUP:
        log.warning(f"One group has {largest:,} tickets. Check that they are all duplicates of one another.")


def check_labelled(pairs: list[MinedPair]) -> None:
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


def check_unlabelled(pairs: list[MinedPair]) -> None:
    if not pairs:
        raise AnasError(
            "No tickets are linked and no two different texts share a word, so there are no pairs."
        )
    log.info(
        "No duplicates are known, so the pairs are look-alikes with an empty label. In a spreadsheet, put 1 "
        "for a duplicate and 0 for any other. If the export does mark duplicates, say where with --link, "
        "--group or --links."
    )
