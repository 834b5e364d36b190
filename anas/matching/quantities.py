"""Numbers in any spelling, and their units. All of it reads folded text."""

import re
import unicodedata
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
NUMERALS = {
    **{word: value for words in (_SMALL, _ORDINALS) for value, word in enumerate(words.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
    **{"x" * (value // 10) + _ROMAN_UNITS[value % 10]: value for value in range(1, 40)},
    "dozen": 12,
}
MULTIPLIERS = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
CJK_NUMERALS = "〇零一二两三四五六七八九十百千万亿"

_MONTHS = """
    january february march april may june july august september october november december
    januar februar marz april mai juni juli august september oktober november dezember
    janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"""
_WEEKDAYS = """
    monday tuesday wednesday thursday friday saturday sunday
    montag dienstag mittwoch donnerstag freitag samstag sonntag
    lundi mardi mercredi jeudi vendredi samedi dimanche
    lunes martes miercoles jueves viernes sabado domingo"""
CALENDAR = {
    **{name: f"month {place % 12 + 1}" for place, name in enumerate(_MONTHS.split())},
    **{name: f"weekday {place % 7}" for place, name in enumerate(_WEEKDAYS.split())},
}

_PREFIXES = {
    ("", ""): "1",
    ("μ", "micro"): "1e-6",
    ("mc", "micro"): "1e-6",
    ("m", "milli"): "1e-3",
    ("c", "centi"): "1e-2",
    ("d", "deci"): "1e-1",
    ("k", "kilo"): "1e3",
}
_LARGE_PREFIXES = {("", ""): "1", ("k", "kilo"): "1e3", ("m", "mega"): "1e6", ("g", "giga"): "1e9"}
_LARGE_PREFIXES |= {("t", "tera"): "1e12"}
_METRIC = {"m": "metre meter", "g": "gram gramme", "l": "litre liter", "w": "watt", "v": "volt", "ah": "ah"}
_TECHNICAL = {"b": "byte", "hz": "hertz", "bps": "bps"}
_OTHER_UNITS = {
    "inch inches": ("m", "0.0254"),
    "ft foot feet": ("m", "0.3048"),
    "yd yard yards": ("m", "0.9144"),
    "mi mile miles": ("m", "1609.344"),
    "oz ounce ounces": ("g", "28.349523125"),
    "lb lbs pound pounds": ("g", "453.59237"),
    "gr": ("g", "1"),
    "kilo kilos": ("g", "1e3"),
    "tonne tonnes": ("g", "1e6"),
    "ltr": ("l", "1"),
    "cc": ("l", "1e-3"),
    "gal gallon gallons": ("l", "3.785411784"),
    "ms": ("s", "1e-3"),
    "sec secs second seconds": ("s", "1"),
    "min mins minute minutes": ("s", "60"),
    "h hr hrs hour hours": ("s", "3600"),
    "day days": ("s", "86400"),
    "wk week weeks": ("s", "604800"),
    "month months": ("month", "1"),
    "yr yrs year years": ("month", "12"),
}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:(,)\d{3})+(?:\.\d+)?|-?[1-9]\d{0,2}(?:(\.)\d{3})+(?:\.\d{3}|,\d+)")


def _units() -> dict[str, tuple[str, Decimal]]:
    units: dict[str, tuple[str, Decimal]] = {}
    for bases, prefixes in ((_METRIC, _PREFIXES), (_TECHNICAL, _LARGE_PREFIXES)):
        for base, names in bases.items():
            for (symbol, prefix), factor in prefixes.items():
                spelt = [prefix + name + plural for name in names.split() for plural in ("", "s")]
                units |= dict.fromkeys([symbol + base, *spelt], (base, Decimal(factor)))
    for names, (base, factor) in _OTHER_UNITS.items():
        units |= dict.fromkeys(names.split(), (base, Decimal(factor)))
    return units


UNITS = _units()
"""For each spelling of a unit: its base unit, and how many of those it is."""


def figure(written: str) -> str | None:
    """One spelling of a number, without separators and padding. None for such as 3.1.4."""
    if thousands := _THOUSANDS.fullmatch(written):
        written = written.replace(thousands[1] or thousands[2], "")
    sign = "-" if written.startswith("-") else ""
    whole, _, fraction = written.lstrip("-").replace(",", ".").partition(".")
    if "." in fraction:
        return None
    return f"{sign}{whole.lstrip('0') or 0}.{fraction.rstrip('0')}".rstrip(".")


def quantity(number: str, unit: str) -> str:
    """A `figure` with its unit, in the base unit: 0.5 l and 500 ml give the same."""
    base, factor = UNITS[unit]
    return f"{(Decimal(number) * factor).normalize():f} {base}"


def cjk_value(numerals: str) -> int:
    """二十五 is 25, and so is 二五."""
    total = section = digits = 0
    for numeral in numerals.replace("两", "二"):
        value = int(unicodedata.numeric(numeral))
        if value < 10:
            digits = 10 * digits + value
        elif value < 10_000:
            section += (digits or 1) * value
            digits = 0
        else:
            total += (section + digits or 1) * value
            section = digits = 0
    return total + section + digits
