"""What the values in a label column mean."""

import math
import shlex
from collections import Counter
from collections.abc import Iterable

from anas.data.options import ReadOptions
from anas.data.tables.cells import as_number, plain_name
from anas.errors import AnasError

BLANK = -1
INVALID = -2
STRAY_SHARE = 0.05
FEWEST_SCORES = 20
"""Fewer are not taken as graded unasked: a short file cannot tell scores from stray values."""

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


def read_scores(counts: Counter[str], options: ReadOptions, place: str) -> dict[str, float] | None:
    """Map each distinct value to its score, or to NaN. None where the labels are not to be read as graded."""
    filled = Counter({value: count for value, count in counts.most_common() if not is_missing(value)})
    if options.names_duplicates or options.task == "binary" or not filled:
        return None
    grades = {_canonical(word): float(score) for score, word in enumerate(options.grade_words)}
    found = {value: grades.get(_canonical(value)) if grades else as_number(value) for value in filled}
    scores = {value: score for value, score in found.items() if score is not None and math.isfinite(score)}
    if (
        options.task == "auto"
        and not grades
        and not (filled.total() >= FEWEST_SCORES and _are_graded(filled))
    ):
        return None
    if sum(filled[value] for value in scores) <= filled.total() / 2:
        others = _list(value for value in filled if value not in scores)
        raise AnasError(f"{place} holds {others}. Name all grades with --grades, the least alike first.")
    return dict.fromkeys(counts, math.nan) | scores


def _are_graded(counts: Counter[str]) -> bool:
    numbers = {number for value in counts if (number := as_number(value)) is not None}
    odd = sum(
        counts[value] for value in counts if known_label(value) is None and as_number(value) is not None
    )
    has_both = {0, 1} <= set(map(known_label, counts))
    are_strays = odd <= max(1 if counts.total() > 3 else 0, STRAY_SHARE * counts.total())
    return len(numbers) > 2 and odd > 0 and not (has_both and are_strays)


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

    has_both = {0, 1} <= set(labels.values())
    if _are_graded(counts):
        raise AnasError(
            f"{place} holds graded scores from {min(numbers):g} to {max(numbers):g}. Name the lowest score "
            "that means duplicate with --positive-at SCORE, or a single class with --positive VALUE. "
            "A search can also learn the scores as they are, with --task graded."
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
            + (
                " To learn ordered grades, name them with --grades."
                if len(counts) > 2 and not odd_numbers
                else ""
            )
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
