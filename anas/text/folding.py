"""One spelling for the ways in which the same words are typed."""

import re
import unicodedata

import regex

_VARIANTS = str.maketrans(
    {
        **dict.fromkeys("ىیےې", "ي"),
        **dict.fromkeys("کڪ", "ك"),
        **dict.fromkeys("ةہۀە", "ه"),
        **dict(zip("ٱøłıħ‘’ʼ´“”„–—−٫", "اolih''''\"\"\"---.", strict=True)),
        **{"æ": "ae", "œ": "oe", "ـ": "", "٬": ",", "؟": "?", "،": ","},
    }
)
# Breves stay in Cyrillic, where й is a letter of its own.
_OPTIONAL_MARKS = regex.compile(
    r"(?<=[\p{Greek}\p{Arabic}\p{Hebrew}ـ])\p{Mn}+|(?<=е)\u0308|(?<=\p{Cyrillic})\u0301+"
)
_LATIN_MARKS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cs}\ufe0e\ufe0f]")
_OTHER_DIGIT = regex.compile(r"[\p{Nd}--[0-9]]", regex.VERSION1)
_MARKS = regex.compile(r"\p{M}+")
# The horn, the hook, the dot below, and a tone above another mark.
_ONLY_VIETNAMESE = regex.compile(
    r"[ou]\u031b|[aeiouy][\u0309\u0323]|[aeo][\u0302\u0306][\u0300\u0301\u0303\u0309]"
)
_SYLLABLE = regex.compile(r"(?:ngh?|[cgknpt]h|tr|qu|[bcdđghklmnprstvx])?[aeiouy]{1,3}(?:ch|n[gh]|[cmnpt])?")
_COUNTER = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f]{6,}(?:-[0-9a-f]{4,})*\b|\d+(?:[.,:/-]\d+)*")
_WORD = regex.compile(r"\p{L}+")


def fold(text: str) -> str:
    """Without case, width, accents, optional vowel marks and letter variants, and on one line.

    Marks stay where they make another word, as in Devanagari, Thai, Japanese and Vietnamese.
    """
    if text.isascii():
        return " ".join(text.lower().split())
    letters = unicodedata.normalize("NFKD", _INVISIBLE.sub("", text).replace("´", "'"))
    letters = unicodedata.normalize("NFKD", letters.casefold())
    letters = _OPTIONAL_MARKS.sub("", letters).translate(_VARIANTS)
    if _LATIN_MARKS.search(letters) and not _is_vietnamese(letters):
        letters = _LATIN_MARKS.sub("", letters)
    letters = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], digit[0])), letters)
    return " ".join(unicodedata.normalize("NFC", letters).split())


def without_numbers(folded: str) -> str:
    """With one digit for each number, date, version and hexadecimal id."""
    return _COUNTER.sub("0", folded)


def without_marks(text: str) -> str:
    return str(_MARKS.sub("", unicodedata.normalize("NFD", text)))


def _is_vietnamese(letters: str) -> bool:
    """A name is not enough: most words must have the form of its syllables, or all of them."""
    words = _WORD.findall(_MARKS.sub("", letters))
    syllables = sum(bool(_SYLLABLE.fullmatch(word)) for word in words)
    return 2 * syllables > len(words) if _ONLY_VIETNAMESE.search(letters) else syllables == len(words) > 2
