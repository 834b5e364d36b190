"""How far two rows agree column by column."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.process import cpdist
from rapidfuzz.utils import default_process

from anas.matching.candidates import PositionPairs
from anas.matching.comparators.base import Comparator, Evidence
from anas.retrieval.arrays import Scores

AGREEING = 0.9
DISAGREEING = 0.6
SAME_WORDS = 0.999


class ColumnComparator(Comparator):
    """A column counts by how well it tells rows apart. An empty cell is no evidence."""

    is_cheap = False

    def compare(self, pairs: PositionPairs) -> Evidence:
        likeness = self.likeness(pairs)
        is_filled = np.isfinite(likeness)
        likeness = np.nan_to_num(likeness)
        if len(likeness):
            # The same words in other columns are no disagreement.
            likeness[:, self.texts.words.cosines(*pairs)[0] >= SAME_WORDS] = 1
            likeness *= is_filled
        column_weights = np.array(self.texts.column_weights)
        weights = column_weights[:, None] * is_filled
        total = np.maximum(weights.sum(axis=0), 1e-6)
        leading = column_weights >= 0.8 * column_weights.max(initial=0)
        first = np.flatnonzero(leading)[:1]
        return {
            "has_columns": is_filled.any(axis=0),
            "columns_compared": np.log1p(weights.sum(axis=0)),
            "columns_mean": (weights * likeness).sum(axis=0) / total,
            "columns_agreeing": np.log1p((weights * (likeness >= AGREEING)).sum(axis=0)),
            "columns_disagreeing": np.log1p((weights * (likeness < DISAGREEING)).sum(axis=0)),
            "columns_best": (weights * likeness).max(axis=0, initial=0),
            "columns_worst": (weights * (1 - likeness)).max(axis=0, initial=0),
            "first_column_alike": likeness[first].sum(axis=0),
            "first_column_unlike": (is_filled * (1 - likeness))[first].sum(axis=0),
        }

    def likeness(self, pairs: PositionPairs) -> Scores:
        """Shape (columns, pairs): from 0 to 1, and NaN where a cell is empty."""
        columns = [_likeness(cells, pairs) for cells in self.texts.cells.values()]
        return np.array(columns).reshape(len(columns), len(pairs.left))


def _likeness(cells: Sequence[str], pairs: PositionPairs) -> Scores:
    ours, theirs = (
        [cells[text] for text in side.tolist()] for side in (np.minimum(*pairs), np.maximum(*pairs))
    )
    # The first forgives a cell that only says more than the other, and the second does not.
    scorers = fuzz.token_set_ratio, fuzz.token_sort_ratio
    ratios = [cpdist(ours, theirs, scorer=scorer, processor=default_process) / 100 for scorer in scorers]
    is_filled = [bool(one and other) for one, other in zip(ours, theirs, strict=True)]
    return np.where(is_filled, np.mean(ratios, axis=0), np.nan)
