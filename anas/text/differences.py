"""Small differences between two folded texts that a similarity misjudges.

A number or a negation hardly moves a similarity, and changes what is said. A typo does the opposite.
"""

import re
import unicodedata
from typing import Literal

from rapidfuzz.distance import OSA

from .folding import without_marks
from .words import words

Difference = Literal["number", "date", "version", "negation", "marks"]

TYPO_LETTERS = 5
"""In a shorter word, another letter is more often another word."""
SHORT_WORDS, ALIKE = 20, 0.5
"""Two people who write at length of one thing nearly always give other numbers. So a longer text can have
a small difference only from one that shares this much of their vocabulary."""

_NUMBER = re.compile(r"\d+(?:[.,:/-]\d+)*")
_COUNTER = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f]{6,}(?:-[0-9a-f]{4,})*\b|\d+(?:[.,:/-]\d+)*")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DATE = re.compile(r"\d+([/-])\d+\1\d+|\d\d?\.\d\d?\.\d{4}|\d+:\d+.*|\D+")
_COUNTS = "two three four five six seven eight nine ten eleven twelve"
_SPELT_NUMBERS = {word: str(number) for number, word in enumerate(_COUNTS.split(), 2)}
_SPELT_NUMBERS |= {"twenty": "20", "thirty": "30", "forty": "40", "fifty": "50", "hundred": "100"}
_DAYS_AND_MONTHS = """
    monday tuesday wednesday thursday friday saturday sunday january february march april june july august
    september october november december montag dienstag mittwoch donnerstag freitag samstag sonntag januar
    februar marz juni juli oktober dezember lundi mardi mercredi jeudi vendredi samedi dimanche janvier
    fevrier avril juin juillet aout septembre octobre novembre decembre lunes martes miercoles jueves viernes
    sabado domingo enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
"""
_NAMED = _SPELT_NUMBERS | {name: name for name in _DAYS_AND_MONTHS.split()}
_NEGATIONS = """
    not no never cannot none nothing nobody neither without cant dont doesnt didnt wont isnt arent wasnt
    nicht kein keine keinen keinem keiner nie niemals ohne pas jamais aucun aucune sans nunca ningun ninguna
    nao nem sem non senza niet geen nooit zonder inte ikke degil yok tidak bukan không chưa не нет ни без
    никогда δεν μην لا لم لن ليس غير بدون نمي نيست לא אין नहीं मत 不 没 沒 未 无 無 안 못
"""
_EXPLICIT = frozenset(_NEGATIONS.split())
# "Login fails" denies as much as "cannot log in" does.
_IMPLICIT = re.compile(r"fail(s|ed|ing|ure)?|unable|impossible|missing|broken|stopped|refus(es|ed)")
_ATTACHED = re.compile(r"n't\b|ない|ません|なかった|ไม่|않\w*|없\w*")
_PREFIXES = ("un", "dis", "non", "de")


def difference(one: str, other: str) -> Difference | None:
    """What keeps two texts apart however alike they are, if anything does."""
    left, right = (words(_ATTACHED.sub(" not ", text)) for text in (one, other))
    if max(len(left), len(right)) > SHORT_WORDS and not _are_worded_alike(left, right):
        return None
    if kind := _other_figures(one, other, _figures(one, left) ^ _figures(other, right)):
        return kind
    if _denies(left, right) or _denies(right, left):
        return "negation"
    if one.isascii() and other.isascii():
        return None
    spelt, otherwise = "".join(left), "".join(right)
    return "marks" if spelt != otherwise and without_marks(spelt) == without_marks(otherwise) else None


def without_numbers(folded: str) -> str:
    """With one digit for each number, date, version and hexadecimal id."""
    return _COUNTER.sub("0", folded)


def is_typo(one: str, other: str) -> bool:
    """Whether the words are the same, but for a slip of one letter in one or two of them."""
    # Nearly every pair ends here. Punctuation may differ a little too.
    if abs(len(one) - len(other)) > 4 or OSA.distance(one, other, score_cutoff=4) > 4:
        return False
    left, right = words(one), words(other)
    if len(left) != len(right):
        return False
    slips = [(a, b) for a, b in zip(left, right, strict=True) if a != b]
    return 1 <= len(slips) <= min(2, 1 + len(left) // 4) and all(
        _may_slip(a, b) and OSA.distance(a, b, score_cutoff=1) == 1 for a, b in slips
    )


def _are_worded_alike(left: list[str], right: list[str]) -> bool:
    ours, theirs = ({word for word in each if not _NUMBER.search(word)} for each in (left, right))
    return len(ours & theirs) >= ALIKE * len(ours | theirs)


def _may_slip(one: str, other: str) -> bool:
    """People seldom miss the first letter, and "weight" is not "height"."""
    is_plain = unicodedata.normalize("NFD", one + other) == one + other and (one + other).isalpha()
    is_long = max(len(one), len(other)) >= TYPO_LETTERS + (len(one) == len(other))
    return is_plain and one[0] == other[0] and (is_long or (len(one) > 2 and sorted(one) == sorted(other)))


def _figures(text: str, found: list[str]) -> set[str]:
    numbers = {
        number.replace(",", "" if _THOUSANDS.fullmatch(number) else ".") for number in _NUMBER.findall(text)
    }
    return numbers | {_NAMED[word] for word in found if word in _NAMED}


def _other_figures(one: str, other: str, unshared: set[str]) -> Difference | None:
    if any(_DATE.fullmatch(figure) for figure in unshared):
        return "date"
    if unshared:
        named = (re.search(rf"\bv(ersion )?{re.escape(figure)}", f"{one} {other}") for figure in unshared)
        return "version" if any(figure.count(".") > 1 for figure in unshared) or any(named) else "number"
    left, right = _NUMBER.findall(one), _NUMBER.findall(other)
    swapped = left != right and sorted(left) == sorted(right)
    return "number" if swapped and words(without_numbers(one)) == words(without_numbers(other)) else None


def _denies(one: list[str], other: list[str]) -> bool:
    """Whether `one` denies something that `other` states."""
    places = [place for place, word in enumerate(one) if word in _EXPLICIT]
    denials = sum(word in _EXPLICIT for word in other)
    own, others = set(one) - set(other), set(other) - set(one)
    if len(places) > denials and len(places) > denials + sum(bool(_IMPLICIT.fullmatch(w)) for w in others):
        stated = {word[:3] for word in other}
        # What is denied follows the negation, or in a clause that ends with it, comes before.
        denied = (one[place + 1 : place + 3] or one[max(0, place - 2) : place] for place in places)
        if any(word[:3] in stated for near in denied for word in near):
            return True
    if len(places) != denials:
        return False
    opposites = (word.removeprefix(p) for word in own for p in _PREFIXES if word.startswith(p))
    return any(len(base) > 3 and (base in others or f"en{base}" in others) for base in opposites)
