"""Finding a text's match, learned from known duplicates and assumed non-duplicates."""

import math
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from anas.evaluation.retrieval import ranks_of_matches, retrieval_metrics
from anas.tasks.base import Array, Figures
from anas.tasks.binary import Binary

if TYPE_CHECKING:
    from anas.data.pairs import Pairs

STRANGERS = 9
"""Among a query's candidates."""
RANK_SPREAD = 0.3
"""The usual standard deviation of a reciprocal rank."""


class Matching(Binary):
    """Accuracy on made-up negatives means little, so it is judged by ranks.

    In the validation and test pairs, the first text is a held-out query and the second one of its candidates.
    """

    name = "matching"
    purpose = "A model that finds a text's duplicates"
    score_name = "MRR"
    table: ClassVar[dict[str, str]] = {
        "queries": "{queries:,}",
        "top-1": "{top_1:.1%}",
        "95% interval": "{top_1_interval[0]:.1%}-{top_1_interval[1]:.1%}",
        "top-5": "{top_5:.1%}",
        "MRR": "{mrr:.3f}",
    }
    note = (
        "The non-duplicates are assumed, not labelled. Each held-out query is ranked among its matches\n"
        "and nine others, mostly look-alikes; a whole collection is harder. MRR is the mean of one over\n"
        "the first match's rank. The threshold is {threshold:.2f}."
    )
    ranking = ("top_1", "top_5", "mrr")
    brief = "top-1 {top_1:.1%}, top-5 {top_5:.1%}, MRR {mrr:.3f}"
    parts = ("validation", "test")
    allows_folds = False
    has_baselines = False
    retrieves = True

    def validation(self, firsts: Array, targets: Array, logits: Array) -> tuple[float, dict[str, float]]:
        figures = super().validation(firsts, targets, logits)[1]
        mrr = retrieval_metrics(ranks_of_matches(firsts, targets, logits))["mrr"] or 0.0
        return mrr, figures | {"mrr": mrr}

    def noise(self, targets: Array) -> float:
        return RANK_SPREAD / math.sqrt(max(1, np.count_nonzero(targets == 0) / STRANGERS))

    def figures(self, pairs: "Pairs", shares: Array, threshold: float) -> Figures:
        numbers: dict[str, int] = {}
        queries = np.array([numbers.setdefault(text, len(numbers)) for text in pairs.left])
        ranks = ranks_of_matches(queries, self.targets(pairs), shares)
        return super().figures(pairs, shares, threshold) | retrieval_metrics(ranks)

    def beats_a_constant(self, figures: Figures) -> bool:
        return bool(figures["auc_interval"][0] > 0.5)
