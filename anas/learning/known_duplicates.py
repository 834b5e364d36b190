"""A search's pairs where only duplicates are known: from a list of them, from groups, or from links."""

import logging
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

import numpy as np

from anas.data.options import TextOptions
from anas.data.pairs import Pairs, ReadOptions
from anas.dataset.dataset import EarlierModel
from anas.dataset.splits import PARTS
from anas.errors import AnasError
from anas.learning.inputs import as_pairs
from anas.mining.held_out import retrieval_pairs
from anas.mining.known import groups_of_pairs, with_group_names
from anas.mining.trackers.duplicates import DuplicateLinks, Duplicates, find_duplicates
from anas.mining.trackers.tracker_export import TrackerExport
from anas.options.reading import KnownDuplicateOptions
from anas.tools.wording import counted

log = logging.getLogger(__name__)


def drawn_pairs(
    data: Any,
    labels: Any,
    known: KnownDuplicateOptions,
    reading: ReadOptions,
    seed: int,
    *,
    with_names: bool = True,
    earlier: EarlierModel | None = None,
) -> tuple[Pairs, str]:
    """The pairs, and a sentence on where they come from. No query is a text that `earlier` has learned."""
    if reading.task == "graded" or reading.grades:
        raise AnasError("known duplicates have no grades. Leave out --task graded and --grades.")
    if known.all_positive and known.has_one_text_a_row:
        raise AnasError(
            "--all-positive is for a file of pairs, and --text, --group and --link for one text a row."
        )
    if labels is not None and not known.all_positive:
        raise AnasError("labels are for pairs, and text=, group= and link= for one text a row.")
    names: Mapping[int, str] = {}
    if known.all_positive:
        texts, groups = groups_of_pairs(as_pairs(data, labels, reading))
    else:
        duplicates = _of_rows(data, known, reading)
        texts = [ticket.text for ticket in duplicates.tickets]
        groups = duplicates.groups
        names = duplicates.names if with_names else {}
    learned = _learned_texts(earlier, texts, groups) if earlier else set()
    examples, named_groups = with_group_names(texts, groups, names)
    added = set(range(len(texts), len(examples)))
    mined = (
        retrieval_pairs(examples, named_groups, Random(seed), names=added, learned=learned) if groups else []
    )
    if len({(pair.split, pair.label) for pair in mined}) < 2 * len(PARTS):
        if learned:
            raise AnasError(
                "too few of these duplicates are new to the model of --from to hold out queries from."
            )
        raise AnasError(
            f"{counted(len(groups), 'group')} of duplicates among {len(texts):,} texts are too few to "
            "train on and to hold out queries from. Check --group, --link or --links, or add duplicates."
        )
    pairs = Pairs(
        [examples[pair.left] for pair in mined],
        [examples[pair.right] for pair in mined],
        np.array([pair.label for pair in mined], np.int8),
        np.array([pair.split for pair in mined]),
        assumed=True,
        has_queries=True,
    )
    origin = (
        f"{len(pairs):,} pairs were drawn from {len(texts):,} texts with {len(groups):,} groups. "
        "The non-duplicates are assumed: no chain of known duplicates joins them."
    )
    if added:
        origin += f" The names of {len(added):,} groups count as examples."
    log.info(origin)
    return pairs, origin


def _learned_texts(earlier: EarlierModel, texts: Sequence[str], groups: Sequence[list[int]]) -> set[int]:
    """A run keeps digests of pairs, so a text is known by a pair with another of its group."""
    learned: set[int] = set()
    for group in groups:
        for text in group:
            if text not in learned:
                found = earlier.has_learned([(texts[text], texts[other]) for other in group])
                learned.update(other for other, is_known in zip(group, found, strict=True) if is_known)
                learned.update([text] if found.any() else [])
    return learned


def _of_rows(data: Any, known: KnownDuplicateOptions, reading: ReadOptions) -> Duplicates:
    options = TextOptions(
        text=known.text, id=known.id, encoding=reading.encoding, delimiter=reading.delimiter
    )
    return find_duplicates(TrackerExport([data], options), DuplicateLinks.of(known))
