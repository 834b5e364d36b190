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
from .words import words

LEAST_MESSAGES = 3
MESSAGE_WORDS = 2
"""Less than this beside a passage is no message."""
TEXTS_COMPARED = 20
LEAST_WORDS = 15
"""Within a line, shorter runs of shared words are common phrases."""
OPENING_WORDS = 30
"""An opening of this length is a preamble even before a short message."""

_SMALL_TALK = """
    a about advance afternoon again all am an and annoying any anybody anyone appreciate appreciated are as
    asap at be can check could customer dear do evening everyone fix folks for from frustrating good guys
    happening happens has have hello help here hey hi i idea ideas immediately in into investigate is issue
    it just know let look lot many me morning much my name need news now of on our please possible problem
    quickly really regards reported resolve right same see so someone soon still support take team thank
    thanks that the there this to today too update urgent urgently us very we well what will with would you
    your
"""
_SAYS_NOTHING = frozenset(_SMALL_TALK.split())
_SENTENCE_ENDS = (". ", "! ", "? ", "؟ ", "। ", "。", "！", "？")


class _Setting(NamedTuple):
    """What surrounds a passage in one text. Its own words are those of passages that fewer texts have."""

    own: list[str]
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


def find_boilerplate(texts: Iterable[str]) -> frozenset[int]:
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
        lines, total = set(text.split("\n")), sum(len(part) for _, part in parts)
        owns = {count: _rarer(parts, count) for count in {counts[mark] for mark in wanted}}
        for mark in wanted:
            own, place = owns[counts[mark]], places[mark]
            before = sum(len(part) for count, part in parts[:place][:10] if count < counts[mark])
            settings[mark].append(_Setting(own, before, total - len(own), split[text][place] in lines))
    return frozenset(mark for mark, found in settings.items() if _is_boilerplate(found))


def _rarer(parts: list[tuple[int, list[str]]], count: int) -> list[str]:
    return [word for own_count, part in parts if own_count < count for word in part]


def _is_boilerplate(settings: list[_Setting]) -> bool:
    messages = [setting for setting in settings if len(setting.own) >= MESSAGE_WORDS]
    if len(messages) < max(LEAST_MESSAGES, 0.75 * len(settings)):
        return False
    own, shared = median(len(each.own) for each in messages), median(each.shared for each in messages)
    if shared < LEAST_WORDS and not all(each.is_line for each in messages):
        return False
    # People say what they came for first, after a greeting at most, and add small talk behind it.
    opens = median(each.own_before for each in messages) <= MESSAGE_WORDS
    is_aside = not opens or own >= shared or (shared >= OPENING_WORDS and own > MESSAGE_WORDS)
    return is_aside and _are_unlike([each.own for each in messages])


def _are_unlike(messages: list[list[str]]) -> bool:
    """Words that all have, such as a form's labels, say nothing. Nor do numbers: alerts differ in those."""
    shortest = min(messages, key=len)
    common = set(shortest).intersection(*messages)
    unlike: list[set[str]] = []
    for message in messages:
        own = {word for word in set(message) - common if word.isalpha() or not word.isascii()}
        is_message = len(own) >= MESSAGE_WORDS and not own <= _SAYS_NOTHING
        if is_message and all(2 * len(own & other) < len(own | other) for other in unlike):
            unlike.append(own)
            if len(unlike) == LEAST_MESSAGES:
                return True
    return False
