"""The words of a folded text."""

import re

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]"
# A number keeps its inner punctuation: 2.5 is not 5.2.
_WORD = regex.compile(rf"{_LETTER}+(?:(?<=\d)[.,:/-]\d{_LETTER}*)*|[{UNSPACED}]\p{{M}}*", regex.VERSION1)
# The same rule for ASCII alone, where it runs three times as fast.
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:(?<=\d)[.,:/-]\d[a-z0-9]*)*")


def words(folded: str) -> list[str]:
    """Where a script has no spaces, each character is a word."""
    found: list[str] = (_ASCII_WORD if folded.isascii() else _WORD).findall(folded)
    return found
