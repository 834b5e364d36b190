"""Whether what stands under a known id is still the same text, perhaps edited, or an unrelated one.

Any file may count its rows from 1, so an id alone does not say that stored work is about the texts at hand.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from .folding import fold
from .words import words

PIECE_LENGTH = 4
SAMPLE_SIZE = 1000
LEAST_KEPT = 0.5
"""An edit keeps this share of the shorter text."""
MOST_REWRITTEN = 0.1
"""Of a collection's texts, this share may be rewritten beyond recognition."""


def same_texts(pairs: Sequence[tuple[str, str]], others: Iterable[str] = ()) -> list[bool]:
    """Tell, for each id's old and new text, whether the new one is the old one or an edit of it.

    Wording that many rows share, such as a template, counts for little. So pass all rows in one call,
    and as `others` any further texts of the collection.
    """
    if all(old == new for old, new in pairs):
        return [True] * len(pairs)
    rows = chain((f"{old} {new}" for old, new in pairs), others)
    frequencies = Counter(piece for row in islice(rows, SAMPLE_SIZE) for piece in _pieces(row))
    return [old == new or _is_edit(old, new, frequencies) for old, new in pairs]


def is_same_collection(verdicts: Sequence[bool]) -> bool:
    """Tell, from the verdicts of `same_texts`, whether the ids mean the same things as before.

    Rows that are recognised vouch for a few that are not, and two of them for one.
    """
    unrelated = verdicts.count(False)
    return unrelated <= MOST_REWRITTEN * len(verdicts) or (unrelated == 1 and len(verdicts) > 2)


def _is_edit(old: str, new: str, frequencies: Counter[str]) -> bool:
    def weight(pieces: set[str]) -> float:
        # Squared, or a long template would outweigh the few words that are a row's own.
        return sum(1 / max(1, frequencies[piece]) ** 2 for piece in pieces)

    before = _pieces(old)
    after = _pieces(new)
    shared = before & after
    return bool(shared) and weight(shared) >= LEAST_KEPT * min(weight(before), weight(after))


def _pieces(text: str) -> set[str]:
    """Parts of words, so that a long word counts for more than a short one, and a typo costs little."""
    folded = fold(text)
    padded = {f" {word} " for word in words(folded) or folded.split()}
    return {
        word[start : start + PIECE_LENGTH]
        for word in padded
        for start in range(max(1, len(word) - PIECE_LENGTH + 1))
    }
