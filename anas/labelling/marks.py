"""The words and symbols that only one of two texts has."""

from itertools import groupby

import regex

from anas.text.folding import fold
from anas.text.words import words

MOST_MARKED = 20_000
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[[\w\p{{M}}]--[{_UNSPACED}_]]+"
# One emoji may be several characters, such as a flag, or a hand with its colour.
_SYMBOL = r"(?=[\p{S}\p{Extended_Pictographic}])\X"
_WORD = regex.compile(
    rf"({_SYMBOL}|{_LETTERS}(?:(?<=\d)[.,:/-](?=\d){_LETTERS})*|[{_UNSPACED}]\p{{M}}*)", regex.VERSION1
)


def marked(text: str, other: str) -> list[tuple[str, bool]]:
    """All of `text` in runs, each with whether `other` lacks its words. Case and accents do not count."""
    pieces = _WORD.split(text[:MOST_MARKED])
    folded = fold(other)
    known = {*words(folded), *map(fold, _WORD.findall(other[:MOST_MARKED]))}
    lacking = [place % 2 == 1 and fold(piece) not in known for place, piece in enumerate(pieces)]
    for gap in range(2, len(pieces) - 1, 2):
        lacking[gap] = lacking[gap - 1] and lacking[gap + 1] and pieces[gap] in ("", " ")
    flagged = [*zip(pieces, lacking, strict=True), (text[MOST_MARKED:], False)]
    runs = groupby((each for each in flagged if each[0]), key=lambda each: each[1])
    return [("".join(piece for piece, _ in run), differs) for differs, run in runs]
