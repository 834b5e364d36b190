"""Where the column names and the data start in a table that a person may have laid out."""

from collections.abc import Callable, Sequence
from statistics import median_high

from anas.data.tables.cells import as_number, count_words, plain_name

SEARCHED_ROWS = 50
_SENTENCE_ENDS = tuple(".?!。？！")


def find_header(rows: list[list[str]], is_name: Callable[[str], bool]) -> int | None:
    """The index of the header among the first rows that are not blank, if there is one."""
    filled = [_count_filled(row) for row in rows]
    usual = median_high(filled)
    full = [index for index, count in enumerate(filled[:SEARCHED_ROWS]) if count >= usual] or [0]
    # A title may happen to fill a row, but three full rows are data.
    for index in range(full[:3][-1] + 1):
        if _has_known_names(rows[index], is_name):
            return index
    candidates = [
        index
        for index in range(full[0] + 1)
        if filled[index] >= min(2, usual) and _stands_out(rows[index], rows[index + 1 :], is_name)
    ]
    return max(reversed(candidates), key=filled.__getitem__, default=None)


def count_titles(rows: list[list[str]]) -> int:
    """In a table without a header, the leading rows that hold a single remark."""
    width = median_high(map(len, rows))
    is_title = (_count_filled(row) == 1 and (len(row) < width or width > 2) for row in rows[:SEARCHED_ROWS])
    return next((index for index, title in enumerate(is_title) if not title), 0)


def repeats_header(cells: Sequence[str], header: Sequence[str]) -> bool:
    return list(filter(None, map(plain_name, cells))) == list(filter(None, map(plain_name, header)))


def _count_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _has_known_names(row: list[str], is_name: Callable[[str], bool]) -> bool:
    is_label = (cell.strip().lower() in ("0", "1", "0.0", "1.0", "-1", "true", "false") for cell in row)
    # In "anchor, positive, negative", the other two could also be labels.
    is_led = len(row) > 2 and is_name(row[0]) and all(cell.strip().isidentifier() for cell in row)
    return (sum(map(is_name, row)) > 1 or is_led) and not any(is_label)


def _stands_out(row: list[str], body: list[list[str]], is_name: Callable[[str], bool]) -> bool:
    """Whether `row` is unlike the rows below it, the way that names are unlike values."""
    if [cell for cell in row if cell] in (["0", "1"], ["0", "1", "2"]):  # pandas numbers unnamed columns.
        return True
    body = [other for other in body if other != row]
    over_values = over_sentences = False
    for position, cell in enumerate(row):
        column = [other[position] for other in body if position < len(other) and other[position].strip()]
        # A column of row numbers comes first and may be headed by nothing, or by "#".
        if not column or not (position or plain_name(cell)):
            continue
        is_numeric = _most(column, lambda value: as_number(value) is not None)
        values = set(map(plain_name, column))
        if not count_words(cell):
            if is_numeric or cell.strip():
                return False
        elif plain_name(cell) in values or as_number(cell) is not None:
            return False
        elif _most(column, _is_sentence):
            if _is_sentence(cell):
                return False
            over_sentences = True
        elif is_numeric or len(values) == 2 < len(column) or (_most(column, _is_code) and not _is_code(cell)):
            over_values = True
    # Two short phrases above sentences may as well be a pair, and no pair should be lost.
    named = any(map(is_name, row)) or all(count_words(cell) < 2 for cell in row)
    return over_values or (over_sentences and named) or (len(row) == 1 and is_name(row[0]))


def _is_sentence(cell: str) -> bool:
    return count_words(cell[:200]) > 3 or cell.rstrip().endswith(_SENTENCE_ENDS)


def _is_code(cell: str) -> bool:
    """Such as C001 or T-12."""
    return " " not in cell.strip() and any(map(str.isdigit, cell[:200]))


def _most(values: list[str], test: Callable[[str], bool]) -> bool:
    return sum(map(test, values)) >= 0.7 * len(values)
