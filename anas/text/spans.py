"""Where a text's words stand as they were written, so that they can be quoted, marked or taken out."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

from .words import UNSPACED

_PUNCTUATION = r""".,;:!?/|"'()\[\]{}«»“”„‘’…¿¡،؟。，、！？；：「」（）"""
_PLAIN = rf"[^\s{UNSPACED}{_PUNCTUATION}]++"
_WORD = regex.compile(rf"[{UNSPACED}]\p{{M}}*|{_PLAIN}(?:[{_PUNCTUATION}]++{_PLAIN})*+")


class Span(NamedTuple):
    start: int
    end: int
    word: str


def word_spans(text: str) -> list[Span]:
    """Find the words, without the punctuation around them. In a script with no spaces, each character is one.

    >>> [span.word for span in word_spans("Is KX-TG6700 (2.5 kg) sold?")]
    ['Is', 'KX-TG6700', '2.5', 'kg', 'sold']
    """
    return [Span(found.start(), found.end(), found[0]) for found in _WORD.finditer(text)]


def without(text: str, spans: Iterable[Span]) -> str:
    """Take some of a text's words out, each with the space before it."""
    kept = []
    start = 0
    for span in sorted(spans):
        kept.append(text[start : span.start].removesuffix(" "))
        start = span.end
    return "".join([*kept, text[start:]]).strip()
