"""The words, numbers, codes and signs of a folded text, each with one key for all of its spellings."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import cache, lru_cache
from typing import Any, NamedTuple

import regex

from anas.matching.quantities import (
    CALENDAR,
    CJK_NUMERALS,
    MULTIPLIERS,
    NUMERALS,
    UNITS,
    cjk_value,
    figure,
    quantity,
)
from anas.retrieval.retrievers.terms import LONGEST_TERM, stem
from anas.text.negation import NEGATIONS, with_plain_negations
from anas.text.words import UNSPACED

MOST_CHARACTERS = 4000
"""Of a longer text, so many of the first and of the last are read word by word."""


class Kind(IntEnum):
    """As integers they hash several times faster."""

    WORD = auto()
    FILLER = auto()
    """An article, a greeting or a company's legal form, which people leave off at will."""
    NEGATION = auto()
    NUMBER = auto()
    DATE = auto()
    VERSION = auto()
    CODE = auto()
    """The letters or the digits of a name that has both, such as KX-TG6700."""
    SIGN = auto()
    EMOJI = auto()


class Token(NamedTuple):
    form: str
    """As it is written."""
    key: str
    kind: Kind


_FILLERS = frozenset(
    """the a an and of for hi hello hey dear please pls thanks thx regards ltd limited inc incorporated corp
    corporation co company llc llp lp plc pty pvt pte gmbh mbh ag kg ug sa sas sarl srl spa sl bv nv ab oy
    aps asa kk ltda""".split()  # noqa: SIM905
)
_MOSTLY_WORDS = ("i", "v", "x", "one", "first", "second", "may", "mai", "mars")
"""They equal their number, but alone they are no number that the other text lacks."""
_AT_THE_END = {"a": Kind.WORD, "i": Kind.NUMBER, "v": Kind.NUMBER, "x": Kind.NUMBER, "one": Kind.NUMBER}
_HAN = regex.compile(r"\p{Han}")
_CODE = re.compile(r"[a-z]-?\d|\d-?[a-z]")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_MEASURE = re.compile(r"\W*\d[\d.,]*-?([^\W\d]+)\W*")
_PIECE = regex.compile(
    rf"""(?P<date>(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?/\d\d?/\d\d)(?![\d.]?\d))
    |(?P<time>\d\d?(?::\d\d)+)
    |(?P<number>(?:(?<=^[(\[$€£]?)-)?\d+(?:[.,]\d+)*)
    |(?P<numerals>[{CJK_NUMERALS}]+)
    |(?P<initials>\p{{L}}(?:\.\p{{L}}\b)+)
    |(?P<word>[{UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+(?:'s\b)?)
    |(?P<emoji>[\p{{So}}--[®™©°]]+)
    |(?P<sign>(?<=\w)(?:\++|\#|-(?=\W*$))|[<>=≤≥≠%\p{{Sc}}]+|^\+$)""",
    regex.VERSION1 | regex.VERBOSE,
)


def shortened(text: str) -> str:
    """The part of a text that is read word by word."""
    if len(text) <= MOST_CHARACTERS:
        return text
    return f"{text[: MOST_CHARACTERS // 2]} {text[-MOST_CHARACTERS // 2 :]}"


def tokens(folded: str) -> list[Token]:
    folded = shortened(folded)
    if not folded.isascii() and _HAN.search(folded):
        folded = _simplifier().convert(folded)
    chunks = with_plain_negations(folded).replace("&", " and ").split()
    found = [token for chunk in chunks for token in _tokens_of_chunk(chunk)]
    # Elsewhere a dash that stands alone is punctuation.
    if chunks[-1:] == ["-"]:
        found.append(Token("-", "-", Kind.SIGN))
    # At the end these are no words of a sentence: Vitamin A, Rocky V.
    if found and found[-1].form in _AT_THE_END:
        found[-1] = found[-1]._replace(kind=_AT_THE_END[found[-1].form])
    return _with_quantities(found)


@cache
def _simplifier() -> Any:
    """From traditional Chinese characters to simplified ones."""
    from opencc import OpenCC

    return OpenCC("t2s")


@lru_cache(2**16)
def _tokens_of_chunk(chunk: str) -> tuple[Token, ...]:
    """A chunk is what stands between two spaces."""
    chunk = _ORDINAL.sub("", chunk)
    measure = _MEASURE.fullmatch(chunk[:LONGEST_TERM])
    is_code = bool(_CODE.search(chunk)) and not (measure and measure[1] in UNITS)
    return tuple(_pieces(chunk, is_code))


def _pieces(chunk: str, is_code: bool) -> Iterator[Token]:
    for found in _PIECE.finditer(chunk):
        form = found[0][:LONGEST_TERM]
        match found.lastgroup:
            case "date":
                yield Token(form, _date_key(form), Kind.DATE)
            case "time":
                yield Token(form, form.lstrip("0"), Kind.DATE)
            case "number":
                value = figure(form)
                yield Token(
                    form, value or form, Kind.CODE if is_code else Kind.NUMBER if value else Kind.VERSION
                )
            case "numerals":
                yield Token(form, str(cjk_value(form)), Kind.NUMBER)
            case "emoji":
                yield Token(form, form, Kind.EMOJI)
            case "sign":
                yield Token(form, form, Kind.SIGN)
            case _ if is_code and form.isascii():
                yield Token(form, stem(form), Kind.CODE)
            case _:
                yield _word(form.replace(".", "").replace("'", ""))


def _word(form: str) -> Token:
    if form in NUMERALS:
        return Token(form, str(NUMERALS[form]), Kind.WORD if form in _MOSTLY_WORDS else Kind.NUMBER)
    if form in CALENDAR:
        return Token(form, CALENDAR[form], Kind.WORD if form in _MOSTLY_WORDS else Kind.DATE)
    if form in NEGATIONS:
        return Token(form, "not", Kind.NEGATION)
    return Token(form, stem(form), Kind.FILLER if form in _FILLERS else Kind.WORD)


def _date_key(written: str) -> str:
    """The month comes before the day, unless the day is past 12 or dots part them."""
    first, second, third = map(int, re.split("[-/.]", written))
    if first > 31:
        return f"{first % 100}-{second}-{third}"
    month, day = (second, first) if first > 12 or "." in written else (first, second)
    return f"{third % 100}-{month}-{day}"


def _with_quantities(found: list[Token]) -> list[Token]:
    """Join each number with what continues it: twenty five, two hundred, 25 000, 500 ml."""
    joined = found[:1]
    for token in found[1:]:
        last = joined[-1]
        # In 88 W Canal Street there are no watts.
        is_address = len(joined) == 1 and token.form == "w"
        key = (
            _continued(last, token)
            if (last.kind is Kind.NUMBER or last.form == "one") and not is_address
            else None
        )
        if key is None:
            joined.append(token)
        else:
            joined[-1] = Token(last.form + token.form, key, Kind.NUMBER)
    return joined


def _continued(number: Token, token: Token) -> str | None:
    if " " in number.key:
        return None
    if token.form in UNITS:
        return quantity(number.key, token.form)
    if token.form in MULTIPLIERS:
        return f"{float(number.key) * MULTIPLIERS[token.form]:.0f}"
    if token.form == "000" and number.form.isdecimal():
        return number.key + token.form
    is_spelt = number.form.isalpha() and token.form in NUMERALS and number.key.endswith("0")
    if is_spelt and len(token.key) < len(number.key):
        return str(int(number.key) + int(token.key))
    return None
