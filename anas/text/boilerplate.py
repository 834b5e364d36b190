"""Finding the lines and sentences that a collection's texts carry whatever they are about.

A passage is boilerplate if it comes with several unlike messages. One that many texts share, with
little else in them or with much the same else, is their message: a flood of near copies.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

from .folding import fold
from .small_talk import SMALL_TALK
from .words import words

LEAST_MESSAGES = 3
MESSAGE_WORDS = 2
"""Less than this beside a passage is no message."""
TEXTS_COMPARED = 20
WORDS_COMPARED = 100
"""Of each text, for each of its passages. Without a limit, time grows with the square of its length."""
LEAST_WORDS = 15
"""Within a line, shorter runs of shared words are common phrases."""
OPENING_WORDS = 30
"""An opening of this length is a preamble even before a short message."""

_SENTENCE_ENDS = (". ", "! ", "? ", "؟ ", "। ", "。", "！", "？")


class _Setting(NamedTuple):
    """What surrounds a passage in one text. Its own words are those of passages that fewer texts have."""

    own: int
    """The number of its own words."""
    sample: frozenset[str]
    """Of its own words."""
    own_before: int
    shared: int
    """The number of all other words."""
    is_line: bool


def passages(text: str) -> list[str]:
    """The lines and sentences of a text with single spaces. A regular expression takes ten times as long."""
    for end in _SENTENCE_ENDS:
        text = text.replace(end, end[0] + "\n")
    return list(filter(None, text.split("\n")))


def fingerprint(passage: str) -> int:
    """An index stores these and no passages, which would outlive the texts that are removed from it."""
    return int.from_bytes(hashlib.blake2b(fold(passage).encode(), digest_size=7).digest())


def find_boilerplate(texts: Iterable[str], words_compared: int | None = WORDS_COMPARED) -> frozenset[int]:
    """The fingerprints of the boilerplate. The order of the texts does not matter."""
    split = {text: each for text in texts if len(each := passages(text)) > 1}
    marks = {text: [fingerprint(part) for part in split[text]] for text in sorted(split)}
    counts = Counter(mark for each in marks.values() for mark in set(each))
    settings: defaultdict[int, list[_Setting]] = defaultdict(list)
    # A text's fingerprints are as good as random, so the texts that are compared are a fair sample.
    for text in sorted(marks, key=lambda text: sum(marks[text]) % 1_000_003):
        places = {mark: place for place, mark in enumerate(marks[text])}
        wanted = [m for m in places if counts[m] >= LEAST_MESSAGES and len(settings[m]) < TEXTS_COMPARED]
        if not wanted:
            continue
        parts = [
            (counts[mark], words(fold(part))) for mark, part in zip(marks[text], split[text], strict=True)
        ]
        lines = set(text.split("\n"))
        total = sum(len(part) for _, part in parts)
        rarer = _rarer_words(parts, words_compared)
        for mark in wanted:
            own, sample = rarer[counts[mark]]
            place = places[mark]
            before = sum(len(part) for count, part in parts[: min(place, 10)] if count < counts[mark])
            settings[mark].append(_Setting(own, sample, before, total - own, split[text][place] in lines))
    return frozenset(mark for mark, found in settings.items() if _is_boilerplate(found))


def _rarer_words(
    parts: list[tuple[int, list[str]]], most: int | None
) -> dict[int, tuple[int, frozenset[str]]]:
    """For each count of texts: how many words passages with a lower count have, and the rarest of them."""
    found = {}
    rarer: list[str] = []
    for count, part in sorted(parts, key=lambda each: each[0]):
        if count not in found:
            found[count] = len(rarer), frozenset(rarer[:most])
        rarer += part
    return found


def _is_boilerplate(settings: list[_Setting]) -> bool:
    messages = [setting for setting in settings if setting.own >= MESSAGE_WORDS]
    if len(messages) < max(LEAST_MESSAGES, 0.75 * len(settings)):
        return False
    own = median(each.own for each in messages)
    shared = median(each.shared for each in messages)
    if shared < LEAST_WORDS and not all(each.is_line for each in messages):
        return False
    # People say what they came for first, after a greeting at most, and add small talk behind it.
    opens = median(each.own_before for each in messages) <= MESSAGE_WORDS
    is_aside = not opens or own >= shared or (shared >= OPENING_WORDS and own > MESSAGE_WORDS)
    return is_aside and _are_unlike([each.sample for each in messages])


def _are_unlike(messages: list[frozenset[str]]) -> bool:
    """Words that all have, such as a form's labels, say nothing. Nor do numbers: alerts differ in those."""
    common = frozenset.intersection(*messages)
    unlike: list[set[str]] = []
    for message in messages:
        own = {word for word in message - common if word.isalpha() or not word.isascii()}
        is_message = len(own) >= MESSAGE_WORDS and not own <= SMALL_TALK
        if is_message and all(2 * len(own & other) < len(own | other) for other in unlike):
            unlike.append(own)
            if len(unlike) == LEAST_MESSAGES:
                return True
    return False
