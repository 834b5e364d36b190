"""The comparators. After a change to any, rebuild the general matcher: python -m benchmarks.matcher."""

from anas.matching.comparators.base import Comparator
from anas.matching.comparators.columns import ColumnComparator
from anas.matching.comparators.similarity import Similarity
from anas.matching.comparators.wording import Wording

COMPARATORS: tuple[type[Comparator], ...] = (Similarity, Wording, ColumnComparator)
