"""Why a trained model answers as it does: the words that move it, and its members' votes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anas.text.spans import Span, without, word_spans

MOST_WORDS = 64
"""Of each text, so many distinct words are tried. Each costs one more answer of the model."""
MOST_CHARACTERS = 4000
LEAST_EFFECT = 1e-6
LEAST_SHARE = 0.01
"""Of the strongest effect. A word with less is not worth a reader's time."""

Score = Callable[[Sequence[Sequence[str]]], NDArray[np.float64]]


class WordEffect(NamedTuple):
    word: str
    text: int
    """Which text has it: 1 or 2."""
    effect: float
    """How far the score falls when the word is taken out of that text. Above 0, it speaks for a match."""


class Vote(NamedTuple):
    member: str
    family: str
    weight: float
    log_odds: float
    """What it adds to the model's log-odds, its weight included. Above 0, it speaks for a match."""


class Explanation(NamedTuple):
    score: float
    """The probability of a duplicate, or a graded model's score."""
    words: list[WordEffect]
    """The strongest first."""
    votes: list[Vote]
    intercept: float
    """The votes' log-odds and this add up to the model's."""


def word_effects(score: Score, pair: Sequence[str]) -> list[WordEffect]:
    """Take each word out of its text in turn, and list those that change the score, the strongest first.

    Args:
        score: Gives the model's score of each of some pairs.
        pair: The two texts as the model reads them.
    """
    texts = [text[:MOST_CHARACTERS] for text in pair]
    tried = []
    edited = []
    for side, text in enumerate(texts):
        for spans in _occurrences(text)[:MOST_WORDS]:
            tried.append((spans[0].word, side + 1))
            edited.append([*texts[:side], without(text, spans), *texts[side + 1 :]])
    whole, *others = score([texts, *edited]).tolist()
    effects = [WordEffect(*word, whole - other) for word, other in zip(tried, others, strict=True)]
    effects.sort(key=lambda each: -abs(each.effect))
    least = max(LEAST_EFFECT, LEAST_SHARE * abs(effects[0].effect) if effects else 0)
    return [each for each in effects if abs(each.effect) >= least]


def _occurrences(text: str) -> list[list[Span]]:
    """A word that stands twice goes from both places, or the other would hide its loss."""
    spans = defaultdict(list)
    for span in word_spans(text):
        spans[span.word.casefold()].append(span)
    return list(spans.values())
