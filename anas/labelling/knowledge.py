"""What a file of labels says about a collection, in the terms of the matching pipeline."""

from collections.abc import Iterable, Mapping, Sequence

from anas.labelling.clusters import DIFFERENT, SAME, UNSURE, Clusters
from anas.labelling.label_file import REVIEWED, REVIEWED_LEFT, REVIEWED_RIGHT, Label
from anas.labelling.rows import RowPair, Rows
from anas.matching.constraints import Constraints
from anas.matching.pipeline import Answer, Knowledge


def knowledge_of(labels: Sequence[Label], rows: Rows) -> Knowledge:
    """`labels` are those of a label file, in its order. Where they disagree, the newer ones hold."""
    given = newest_by_pair(labels)
    overruled = overruled_pairs(given)
    holding = {pair: each for pair, each in given.items() if each.label != UNSURE and pair not in overruled}
    same = [pair for pair, each in holding.items() if each.label == SAME]
    different = [pair for pair, each in holding.items() if each.label == DIFFERENT]
    sides = {REVIEWED_LEFT: 0, REVIEWED_RIGHT: 1} if rows.are_two_files else {REVIEWED: 0}
    taken_out = {pair[sides[given[pair].origin]] for pair in different if given[pair].origin in sides}
    return Knowledge(
        Constraints(same, different, taken_out.difference(*same)),
        as_answers(each for each in labels if each.rows is None),
        [pair for pair, each in holding.items() if not _is_from_review(each)],
    )


def as_answers(labels: Iterable[Label]) -> list[Answer]:
    """To teach another collection. A review's pairs are left out, since they were chosen for their label."""
    newest = {each.subject: each for each in labels}
    return [
        Answer(each.texts[0], each.texts[1], each.label == SAME)
        for each in newest.values()
        if each.label != UNSURE and not _is_from_review(each)
    ]


def newest_by_pair(labels: Sequence[Label]) -> dict[RowPair, Label]:
    """The last label of each pair of the collection's rows, oldest first."""
    newest = {each.subject: each for each in labels}
    return {each.rows: each for each in labels if each.rows and newest[each.subject] is each}


def overruled_pairs(given: Mapping[RowPair, Label]) -> set[RowPair]:
    """Those whose labels later ones contradict."""
    pairs = list(given)
    clusters = Clusters([(*pair, each.label) for pair, each in given.items()])
    return {pairs[position] for position in clusters.overruled}


def _is_from_review(label: Label) -> bool:
    return label.origin in (REVIEWED, REVIEWED_LEFT, REVIEWED_RIGHT)
