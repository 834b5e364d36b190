"""What the values in a label column mean."""

import shlex
from collections import Counter
from collections.abc import Iterable

from anas.data.options import ReadOptions
from anas.data.tables.cells import as_number, plain_name
from anas.errors import AnasError

BLANK, INVALID = -1, -2
STRAY_SHARE = 0.05

_KINDS = "duplicate duplicates duplicated dup dupe same similar match paraphrase equivalent".split()  # noqa: SIM905
_YES = (
    "true t yes y positive pos wahr ja vrai oui verdadero si vero verdadeiro sim waar prawda tak да истина 是"
)
_NO = (
    "false f no n negative neg different distinct unique dissimilar mismatch unrelated "
    "falsch nein faux non falso nao onwaar nee fałsz nie нет ложь 否"
)
_WORDS = {
    **dict.fromkeys(map(plain_name, [*_YES.split(), *_KINDS]), 1),
    **dict.fromkeys(map(plain_name, _NO.split()), 0),
    **{negation + kind: 0 for negation in ("no", "non", "not", "nota") for kind in _KINDS},
}
_NUMBERS = {1.0: 1, 0.0: 0, -1.0: 0}
_MISSING = {"", "nan", "na", "n/a", "#n/a", "<na>", "null", "\\n"}


def is_missing(value: str) -> bool:
    return value.strip().lower() in _MISSING


def known_label(value: str) -> int | None:
    """1 or 0 for a value that says so by itself."""
    number = as_number(value)
    return _WORDS.get(plain_name(value)) if number is None else _NUMBERS.get(number)


def same_label(one: str, other: str) -> bool:
    return _canonical(one) == _canonical(other)


def read_labels(counts: Counter[str], options: ReadOptions, place: str) -> dict[str, int]:
    """Map each distinct value to 1, 0, BLANK or INVALID; refuse where that would be a guess."""
    filled = Counter({value: count for value, count in counts.most_common() if not is_missing(value)})
    if options.positive_at is not None:
        labels = _by_cutoff(filled, options.positive_at, place)
    elif options.positive is not None:
        labels = {value: int(same_label(value, options.positive)) for value in filled}
        if filled and not any(labels.values()):
            raise AnasError(f'{place} never holds "{options.positive}" (--positive), only {_list(filled)}.')
    else:
        labels = _by_themselves(filled, place)
    return dict.fromkeys(counts, BLANK) | labels


def _by_cutoff(values: Counter[str], cutoff: float, place: str) -> dict[str, int]:
    scores = {value: as_number(value) for value in values}
    if scores and all(score is None for score in scores.values()):
        raise AnasError(f"{place} holds {_list(values)}, and --positive-at needs numbers. Use --positive.")
    return {value: INVALID if score is None else int(score >= cutoff) for value, score in scores.items()}


def _by_themselves(counts: Counter[str], place: str) -> dict[str, int]:
    labels = {value: known_label(value) for value in counts}
    unknown = [value for value, label in labels.items() if label is None]
    numbers = {number for value in counts if (number := as_number(value)) is not None}
    odd_numbers = [value for value in unknown if as_number(value) is not None]

    def are_strays(values: list[str]) -> bool:
        limit = max(1 if counts.total() > 3 else 0, STRAY_SHARE * counts.total())
        return sum(counts[value] for value in values) <= limit

    has_both = {0, 1} <= set(labels.values())
    if len(numbers) > 2 and not (has_both and are_strays(odd_numbers)) and odd_numbers:
        raise AnasError(
            f"{place} holds graded scores from {min(numbers):g} to {max(numbers):g}. Name the lowest score "
            "that means duplicate with --positive-at SCORE, or a single class with --positive VALUE."
        )
    if {-1, 0} <= numbers:
        raise AnasError(
            f"{place} holds both -1 and 0, and -1 may mean unlabelled. Blank those labels out, "
            "or name the value that means duplicate with --positive 1."
        )
    if not has_both and sum(counts[value] for value in unknown) > STRAY_SHARE * counts.total():
        first = next(iter(counts)).strip()
        hint = f"--positive {shlex.quote(first[:30])}" + (
            ", or --positive-at for scores" if odd_numbers else ""
        )
        raise AnasError(
            f"{place} holds {_list(counts)}, and I can't tell which means duplicate. Name it with {hint}."
        )
    return {value: INVALID if label is None else label for value, label in labels.items()}


def _canonical(value: str) -> float | str:
    number = as_number(value)
    return value.strip().casefold() if number is None else number


def _list(values: Iterable[str]) -> str:
    *others, last = [f'"{value.strip()[:30]}"' for value in values]
    if len(others) > 5:
        others, last = others[:5], f"{len(others) - 4:,} more"
    return f"{', '.join(others)} and {last}" if others else last
