"""A search's pairs where only duplicates are known: from a list of them, from groups, or from links."""

import logging
import os
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from anas.api.inputs import as_pairs
from anas.data.pairs import Pairs, ReadOptions
from anas.data.texts import TextOptions
from anas.dataset.splits import PARTS
from anas.errors import AnasError
from anas.mining.held_out import retrieval_pairs
from anas.mining.known import groups_of_pairs
from anas.mining.trackers.duplicates import LinkOptions, find_duplicates
from anas.mining.trackers.tracker_export import TrackerExport
from anas.tools.wording import counted

log = logging.getLogger(__name__)


class Known(NamedTuple):
    """The options of `anas search` that say where the duplicates are."""

    all_positive: bool
    text: str | Sequence[str] | None
    group: str | None
    id: str | None
    link: str | Sequence[str] | None
    links: str | os.PathLike[str] | None
    link_type: str | None


def drawn_pairs(data: Any, labels: Any, known: Known, reading: ReadOptions, seed: int) -> tuple[Pairs, str]:
    """The pairs, and a sentence on where they come from."""
    if reading.task == "graded" or reading.grades:
        raise AnasError("known duplicates have no grades. Leave out --task graded and --grades.")
    if known.all_positive and any(known[1:]):
        raise AnasError(
            "--all-positive is for a file of pairs, and --text, --group and --link for one text a row."
        )
    if labels is not None and not known.all_positive:
        raise AnasError("labels are for pairs, and text=, group= and link= for one text a row.")
    texts, groups = (
        groups_of_pairs(as_pairs(data, labels, reading))
        if known.all_positive
        else _of_rows(data, known, reading)
    )
    mined = retrieval_pairs(texts, groups, Random(seed)) if groups else []
    if len({(pair.split, pair.label) for pair in mined}) < 2 * len(PARTS):
        raise AnasError(
            f"{counted(len(groups), 'group')} of duplicates among {len(texts):,} texts are too few to "
            "train on and to hold out queries from. Check --group, --link or --links, or add duplicates."
        )
    pairs = Pairs(
        [texts[pair.left] for pair in mined],
        [texts[pair.right] for pair in mined],
        np.array([pair.label for pair in mined], np.int8),
        np.array([pair.split for pair in mined]),
        assumed=True,
        has_queries=True,
    )
    origin = (
        f"{len(pairs):,} pairs were drawn from {len(texts):,} texts with {len(groups):,} groups. "
        "The non-duplicates are assumed: no chain of known duplicates joins them."
    )
    log.info(origin)
    return pairs, origin


def _of_rows(data: Any, known: Known, reading: ReadOptions) -> tuple[list[str], list[list[int]]]:
    options = TextOptions(
        text=known.text, id=known.id, encoding=reading.encoding, delimiter=reading.delimiter
    )
    links = LinkOptions(
        columns=[known.link] if isinstance(known.link, str) else tuple(known.link or ()),
        group=known.group,
        file=os.fspath(known.links) if known.links else None,
        type=known.link_type,
    )
    duplicates = find_duplicates(TrackerExport([data], options), links)
    return [ticket.text for ticket in duplicates.tickets], duplicates.groups
