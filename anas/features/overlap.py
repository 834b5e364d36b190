"""What two texts have in common: for each token, and summed up for the pair.

Arrays that have a value for each side stack them first, with the shorter side padded.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .texts import SPELLING_BITS, TokenizedTexts, key_of

MARKS = PRESENT, RARITY, MATCHED, STEM_MATCHED, BIGRAM_MATCHED, MISSING, MISSING_NUMBER, PLACE = range(8)
FEATURES = 24
"""A sentence encoder adds its `SIMILARITY_FEATURES`."""
RARE_WORDS_SHARED = [4, 14]
"""Of `overlap`: the share of each text's words, weighted by rarity, that the other has."""

Floats = NDArray[np.float32]


def compare(texts: TokenizedTexts, pairs: NDArray[np.integer]) -> dict[str, Floats]:
    """`same` (pairs, left, right), `SIDE_marks` (pairs, tokens, MARKS) and `overlap` (pairs, FEATURES).

    Swapping the texts of a pair leaves its `overlap` as it is.
    """
    left = texts.tokens(pairs[:, 0])
    right = texts.tokens(pairs[:, 1])
    widths = left.shape[1], right.shape[1]
    ids = np.zeros((2, len(pairs), max(widths)), np.int32)
    ids[0, :, : widths[0]] = left
    ids[1, :, : widths[1]] = right
    present = ids > 0

    real = present[0, :, : widths[0], None]
    same = (left[:, :, None] == right[:, None, :]) & real
    akin = (texts.stems[left][:, :, None] == texts.stems[right][:, None, :]) & real
    bigrams = same[:, 1:, 1:] & same[:, :-1, :-1]
    trigrams = bigrams[:, 1:, 1:] & same[:, :-2, :-2]
    matched, stem_matched, bigram_matched, trigram_matched = (
        _for_each_side(matches, ids.shape) for matches in (same, akin, bigrams, trigrams)
    )

    lengths = np.maximum(texts.lengths[pairs[:, :2].T], 1).astype(np.float32)
    rarity = texts.rarity[ids] * present
    missing = rarity * ~stem_matched
    missing_number = texts.numeric[ids] & ~matched
    place = np.arange(1, ids.shape[2] + 1, dtype=np.float32) / lengths[..., None] * present
    marks = np.stack(
        [present, rarity, matched, stem_matched, bigram_matched, missing, missing_number, place], axis=-1
    )

    totals = marks.sum(axis=2)
    weight = totals[..., RARITY] + 1e-6
    energy = rarity * rarity
    each_side = np.array(
        [
            np.log(lengths),
            totals[..., MATCHED] / lengths,
            totals[..., BIGRAM_MATCHED] / lengths,
            trigram_matched.sum(axis=2) / lengths,
            (rarity * matched).sum(axis=2) / weight,
            (energy * stem_matched).sum(axis=2) / (energy.sum(axis=2) + 1e-6),
            np.log1p(totals[..., MISSING]),
            missing.max(axis=2),
            np.log1p(totals[..., MISSING_NUMBER]),
            _shared_spelling(texts.spellings[ids]),
        ]
    )
    links = same.astype(np.float32)
    moves = np.abs(place[0, :, : widths[0], None] - place[1, :, None, : widths[1]])
    last = lengths.astype(np.intp) - 1
    both_sides = [
        same[:, 0, 0],
        same[np.arange(len(pairs)), last[0], last[1]],
        np.einsum("plr,plr->p", links, moves) / (links.sum(axis=(1, 2)) + 1),
        (texts.numeric[ids] & matched).any(axis=(0, 2)),
    ]
    features = [each_side.min(axis=1), each_side.max(axis=1), np.array(both_sides)]
    if len(texts.pair_keys):
        features.append(texts.similarity[np.searchsorted(texts.pair_keys, key_of(pairs))].T)
    overlap = np.concatenate(features, dtype=np.float32)
    return {
        "same": (links + akin) / 2,
        "left_marks": np.ascontiguousarray(marks[0, :, : widths[0]]),
        "right_marks": np.ascontiguousarray(marks[1, :, : widths[1]]),
        "overlap": np.ascontiguousarray(overlap.T),
    }


def _for_each_side(matches: NDArray[np.bool_], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    found = np.zeros(shape, np.bool_)
    found[0, :, : matches.shape[1]] = matches.any(2)
    found[1, :, : matches.shape[2]] = matches.any(1)
    return found


def _shared_spelling(spellings: NDArray[np.uint64]) -> NDArray[Any]:
    """The share of each side's character trigrams that the other side has too."""
    bits = np.bitwise_or.reduce(spellings, axis=2)
    filled = np.bitwise_count(np.stack([*bits, bits[0] | bits[1]])).sum(axis=2)
    # Trigrams collide in the bits; this is how many would be expected to fill so many.
    counts = -SPELLING_BITS * np.log1p(-(filled / (SPELLING_BITS + 1)))
    return np.asarray((counts[0] + counts[1] - counts[2]) / (counts[:2] + 1))
