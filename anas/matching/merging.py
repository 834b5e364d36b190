"""The best of the values that a group's rows have in one column."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import reduce

from rapidfuzz.distance import LCSseq

from anas.matching.records import is_placeholder
from anas.text.folding import fold
from anas.text.words import words


def ranked_values(cells: Sequence[str]) -> list[str]:
    """List the distinct values, the best first: the commonest, then the most complete, then the earliest.

    Cells that differ only in case, accents or spacing are one value, in its best spelling. An empty cell or
    a placeholder is none.

    >>> ranked_values(["KESTREL", "n/a", "Kestrel Tyres", "Kestrel"])
    ['Kestrel', 'Kestrel Tyres']
    """
    spellings = defaultdict(list)
    for cell in cells:
        if not is_placeholder(cell.strip()):
            spellings[fold(cell)].append(cell)
    if not spellings:
        return []
    values = sorted(spellings, key=lambda value: -len(spellings[value]))
    commonest = [value for value in values if len(spellings[value]) == len(spellings[values[0]])]
    best = reduce(_more_complete, commonest)
    values.sort(key=lambda value: value != best)
    return [_best_spelling(spellings[value]) for value in values]


def _more_complete(one: str, other: str) -> str:
    """The one with more words, or that spells the other out. Mere length would put "closed" before "open"."""
    more_words = len(words(other)) - len(words(one))
    spells_out = LCSseq.similarity(one, other) == len(one)
    return other if more_words > 0 or (more_words == 0 and spells_out) else one


def _best_spelling(cells: list[str]) -> str:
    """Mixed case before capitals or small letters, accents before none, and then the commonest."""
    counts = Counter(cells)

    def merits(cell: str) -> tuple[bool, bool, int, int]:
        is_mixed = not (cell.isupper() or cell.islower())
        has_accents = any(letter.isalpha() and not letter.isascii() for letter in cell)
        return is_mixed, has_accents, counts[cell], -len(cell)

    return max(cells, key=merits)
