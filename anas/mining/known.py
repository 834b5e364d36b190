"""Known duplicates, from a list of pairs."""

from scipy.cluster.hierarchy import DisjointSet

from anas.data.pairs import Pairs
from anas.errors import AnasError


def groups_of_pairs(pairs: Pairs) -> tuple[list[str], list[list[int]]]:
    """The distinct texts, and the groups that chains of these duplicates make of them."""
    if pairs.labels is not None and not pairs.labels.all():
        raise AnasError(
            "--all-positive says that every pair is a duplicate, but some are labelled otherwise."
        )
    whole = [pair for pair in pairs.texts() if all(text.strip() for text in pair)]
    numbers = {
        text: number for number, text in enumerate(dict.fromkeys(text for pair in whole for text in pair))
    }
    sets = DisjointSet(numbers.values())
    for left, right in whole:
        sets.merge(numbers[left], numbers[right])
    return list(numbers), [sorted(group) for group in sets.subsets() if len(group) > 1]
