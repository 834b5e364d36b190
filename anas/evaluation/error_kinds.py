"""A model's errors by the kind of pair, which tells what to label next."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from anas.data.pairs import Pairs
from anas.text.folding import fold
from anas.text.negation import NEGATIONS, with_plain_negations
from anas.text.words import words

MOST_PAIRS = 20_000
MOST_CHARACTERS = 4000
FEWEST_TO_JUDGE = 10
LEAST_SHARED = 0.7
"""Of the longer text's words. Where two texts share fewer, their order is the least of what differs."""

Words = list[str]


def _number_differs(one: Words, other: Words) -> bool:
    ours, theirs = ({word for word in side if any(map(str.isdigit, word))} for side in (one, other))
    return ours != theirs


def _order_differs(one: Words, other: Words) -> bool:
    shared = set(one) & set(other)
    if len(shared) < LEAST_SHARED * max(len(set(one)), len(set(other))):
        return False
    ours, theirs = ([word for word in side if word in shared] for side in (one, other))
    return LCSseq.similarity(ours, theirs) < min(len(ours), len(theirs))


def _negation_differs(one: Words, other: Words) -> bool:
    return NEGATIONS.isdisjoint(one) != NEGATIONS.isdisjoint(other)


def _length_differs(one: Words, other: Words) -> bool:
    shorter, longer = sorted((len(one), len(other)))
    return longer > shorter and longer >= 2 * shorter


KINDS: dict[str, Callable[[Words, Words], bool]] = {
    "A number differs": _number_differs,
    "The word order differs": _order_differs,
    "Only one text has a negation": _negation_differs,
    "One text is at least twice as long": _length_differs,
}


def errors_by_kind(test: Pairs, errors: NDArray[Any]) -> list[dict[str, Any]]:
    """Give each kind of pair its mean error, the highest first, and then the other pairs and all.

    A pair may be of several kinds. A kind `is_weak` if its error is clearly above that of the others.

    Args:
        errors: For each pair, whether its answer was wrong, or how far its score was from its label.
    """
    rows = np.arange(0, len(test), 1 + (len(test) - 1) // MOST_PAIRS)
    errors = np.asarray(errors, np.float64)[rows]
    sides = [(_words(test.left[row]), _words(test.right[row])) for row in rows.tolist()]
    members = {name: np.array([is_of_kind(*pair) for pair in sides]) for name, is_of_kind in KINDS.items()}
    found = [
        _figures(name, errors[chosen], errors[~chosen]) for name, chosen in members.items() if chosen.any()
    ]
    found.sort(key=lambda kind: -kind["error"])
    rest = errors[~np.any(list(members.values()), axis=0)]
    if found and len(rest):
        found.append(_figures("None of these", rest, errors[:0]))
    return [*found, _figures("All pairs", errors, errors[:0])]


def _figures(name: str, inside: NDArray[np.float64], outside: NDArray[np.float64]) -> dict[str, Any]:
    is_weak = False
    if min(len(inside), len(outside)) >= FEWEST_TO_JUDGE:
        noise = np.concatenate([inside, outside]).std() * np.sqrt(1 / len(inside) + 1 / len(outside))
        is_weak = bool(inside.mean() - outside.mean() > 1.96 * noise)
    return {"kind": name, "pairs": len(inside), "error": float(inside.mean()), "is_weak": is_weak}


def _words(text: str) -> Words:
    return words(with_plain_negations(fold(text[:MOST_CHARACTERS])))
