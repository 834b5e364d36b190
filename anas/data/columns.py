"""Which columns hold the two texts, the label and the split: by option, by name, or by content."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean

from anas.data import names
from anas.data.labels import is_missing, known_label, same_label
from anas.data.options import ReadOptions
from anas.data.tables.cells import as_number, count_words, plain_name
from anas.data.tables.table import Table
from anas.errors import AnasError

# Mean words in a cell: sentences first, then phrases, then single words.
TEXT_LENGTHS = (3.0, 1.5, 0.5)
MAX_GRADE = 10


@dataclass(frozen=True)
class Columns:
    left: tuple[int, ...]  # Several are joined into one text.
    right: tuple[int, ...]
    label: int | None = None
    split: int | None = None

    @property
    def needed(self) -> int:
        """The fewest cells that hold both texts."""
        return max(*self.left, *self.right) + 1

    def names(self, table: Table) -> list[str]:
        """The two texts, then the label if there is one."""
        groups = [self.left, self.right] if self.label is None else [self.left, self.right, (self.label,)]
        return ["+".join(map(table.column_name, group)) for group in groups]


def name_test(options: ReadOptions) -> Callable[[str], bool]:
    """Recognises the usual column names and those given in --columns."""
    given = {plain_name(name) for name in re.split("[,+]", options.columns or "")} - {""}
    given = {name for name in given if not name.isdecimal()}
    return lambda cell: names.is_usual_name(cell) or (bool(given) and plain_name(cell) in given)


def choose_columns(table: Table, options: ReadOptions, *, labelled: bool = True) -> Columns:
    """With `labelled` false, look for the texts alone."""
    given = _given(table, options.columns)
    left, right = given[:2] or [
        (each,) for each in _texts_by_name(table) or _texts_by_content(table, options)
    ]
    if not labelled:
        return Columns(left, right)
    others = [position for position in range(table.width) if position not in (*left, *right)]
    split = next((position for position in others if _is_split(table, position)), None)
    others = [position for position in others if position != split]
    label = given[2][0] if given[2:] else _find_label(table, others, options)
    if label is None and (options.names_duplicates or options.grades):
        raise _unclear(table, "has no label column that I can find")
    return Columns(left, right, label, split)


def _given(table: Table, spec: str | None) -> list[tuple[int, ...]]:
    if spec is None:
        return []
    parts = next(csv.reader([" ".join(spec.splitlines())], skipinitialspace=True))
    if len(parts) not in (2, 3):
        raise AnasError(f'--columns takes A,B or A,B,LABEL, got "{spec}".')
    given = [table.find_columns(part) for part in parts]
    if len(set(given)) < len(given) or any(len(label) > 1 for label in given[2:]):
        raise AnasError(f'--columns takes two different texts and one label column, got "{spec}".')
    return given


def _texts_by_name(table: Table) -> list[int] | None:
    sides: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for position, name in enumerate(table.header or ()):
        if found := names.text_name(name):
            sides[found[0]][found[1]].append(position)
    couples = [left + right for left, right in sides.values() if left and right]
    # "q1" and "q2" may be ids beside the texts themselves.
    worded = [couple for couple in couples if all(_mean_words(table, position) > 0.5 for position in couple)]
    if not worded and couples and len(_wordy(table, TEXT_LENGTHS[0])) > 1:
        return None
    positions = [position for couple in worded or couples for position in couple]
    if len(positions) > 2:
        raise _unclear(table, f"has more than two text columns ({_list(table, positions)})")
    return positions or None


def _texts_by_content(table: Table, options: ReadOptions) -> list[int]:
    # Beside a "question1" whose partner is missing, a column of short words is no stand-in for it.
    has_half = any(names.text_name(name) for name in table.header or ())
    for length in TEXT_LENGTHS[:1] if has_half else TEXT_LENGTHS:
        positions = [each for each in _wordy(table, length) if not _holds_grades(table.column(each), options)]
        if len(positions) == 2:
            return positions
        if len(positions) > 2 and (table.header is not None or table.width > 3 or length > 1):
            raise _unclear(table, f"has more than two text columns ({_list(table, positions)})")
    if table.header is None and table.width in (2, 3) and not table.grid.hand_made:
        return [0, 1]
    if table.width < 2 and table.grid.delimiter:
        raise AnasError(f"{table.name} has one column, and pairs need two. Is --delimiter needed?")
    raise _unclear(table, "has no two text columns that I can find")


def _wordy(table: Table, length: float) -> list[int]:
    return [
        position
        for position in range(table.width)
        if _mean_words(table, position) >= length
        and not _is_binary(table.column(position))
        and not _is_split(table, position)
        and not any(_is_named(table, position, pattern) for pattern in names.CLASS_NAMES[:2])
    ]


def _find_label(table: Table, positions: list[int], options: ReadOptions) -> int | None:
    patterns = [*names.CLASS_NAMES, names.SCORE_NAME]
    if options.positive_at is not None or options.task == "graded":
        patterns.insert(0, patterns.pop())
    by_name = ([p for p in positions if _is_named(table, p, pattern)] for pattern in patterns)
    values = {
        position: [value for value in table.column(position) if not is_missing(value)]
        for position in positions
        if not _is_named(table, position, names.NOT_A_LABEL)
    }
    by_content = (
        [position for position, column in values.items() if column and test(column)]
        for test in _label_tests(table, options)
    )
    for found in (*by_name, *by_content):
        if len(found) > 1:
            raise _unclear(table, f"has several columns that could be the label ({_list(table, found)})")
        if found:
            return found[0]
    return None


def _label_tests(table: Table, options: ReadOptions) -> list[Callable[[list[str]], bool]]:
    """What a label column looks like, most telling first."""
    if options.grades:
        return [lambda values: _holds_grades(values, options)]
    if options.positive_at is not None or options.task == "graded":
        return [_has_fractions, _is_graded, _is_numeric]
    positive = options.positive
    if positive is not None:
        return [lambda values: _is_classes(values) and any(same_label(value, positive) for value in values)]
    if table.header is not None:
        return [_has_both_labels, _is_binary]  # A file sorted by label starts with one class.
    # With no names to go by, a likely column is taken, so that the error for its values names the way out.
    last_resorts = [_is_classes] if table.width == 3 else []
    return [_has_both_labels, _has_fractions, _is_binary, _is_graded, *last_resorts]


def _holds_grades(values: list[str], options: ReadOptions) -> bool:
    return sum(same_label(value, word) for value in values for word in options.grade_words) > len(values) / 2


def _is_binary(values: list[str]) -> bool:
    unknown = [value for value in values if known_label(value) is None and not is_missing(value)]
    # Row numbers also begin with 0 and 1, so stray numbers are allowed for less than stray words.
    allowed = 0.05 if any(as_number(value) is not None for value in unknown) else 0.34
    return bool(values) and len(unknown) <= allowed * len(values)


def _has_both_labels(values: list[str]) -> bool:
    return _is_binary(values) and {0, 1} <= set(map(known_label, values))


def _is_numeric(values: list[str]) -> bool:
    return sum(as_number(value) is not None for value in values) > len(values) / 2


def _has_fractions(values: list[str]) -> bool:
    return _is_numeric(values) and any((as_number(value) or 0) % 1 for value in values)


def _is_graded(values: list[str]) -> bool:
    small = all(abs(as_number(value) or 0) <= MAX_GRADE for value in values)
    return _is_numeric(values) and small and 1 < len(set(values)) < len(values)


def _is_classes(values: list[str]) -> bool:
    return len(set(values)) <= max(2, min(MAX_GRADE, len(values) - 1))


def _is_split(table: Table, position: int) -> bool:
    if table.header is not None and not _is_named(table, position, names.SPLIT_NAME):
        return False
    values = table.column(position)
    known = sum(value.strip().lower() in names.SPLITS for value in values)
    return known > len(values) / 2 or (table.header is not None and not values)


def _is_named(table: Table, position: int, pattern: re.Pattern[str]) -> bool:
    return table.header is not None and bool(pattern.fullmatch(plain_name(table.header[position])))


def _mean_words(table: Table, position: int) -> float:
    return fmean([count_words(cell[:200]) for cell in table.column(position)] or [0])


def _list(table: Table, positions: Iterable[int]) -> str:
    return ", ".join(table.column_name(position)[:40] for position in positions)


def _unclear(table: Table, trouble: str) -> AnasError:
    return AnasError(f"{table.name} {trouble}. Choose with --columns A,B,LABEL. {table.list_columns()}")
