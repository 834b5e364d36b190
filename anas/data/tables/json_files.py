"""JSON documents and JSON Lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse, islice
from typing import Any, TypeGuard

from anas.data.tables.cells import MAX_ROW_CHARACTERS, Grid, is_ornament
from anas.data.tables.records import columns_to_records, records_grid
from anas.data.tables.text import Text
from anas.errors import AnasError

MAX_NESTING = 32

# A bracket alone is not enough: a CSV file may start with "[Bug] It crashes".
_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*([\[{"]|\]\s*$|-?\d+\s*,\s*["\d]))')
_DECODER = json.JSONDecoder(strict=False)
_ERROR_KEYS = {"error", "errors", "message", "detail"}


def is_json(text: Text) -> bool:
    return bool(_OPENING.match("".join(islice(filterfalse(_is_remark, text.lines(256)), 64))))


def json_grid(text: Text) -> Grid:
    if _has_a_record_a_line(text):
        grid = records_grid("JSON Lines", lambda: _line_records(text), text.name, "line")
    else:
        records = _find_records(_parse_document(text), text.name)
        grid = records_grid("JSON", lambda: enumerate(records, 1), text.name, "record")
    # Lists, unlike objects, may begin with a header.
    return replace(grid, encoding=text.encoding, hand_made=grid.names is None)


def _is_remark(line: str) -> bool:
    return line.startswith(("#", "//")) or is_ornament(line)


def _has_a_record_a_line(text: Text) -> bool:
    lines = list(islice((line for line in text.lines() if line.strip() and not _is_remark(line)), 2))
    if len(lines) < 2 or len(lines[0]) > MAX_ROW_CHARACTERS:
        return False
    try:
        _parse(lines[0], f"{text.name}, line 1")
    except ValueError:
        return all(line.startswith('{"') for line in lines)
    return True


def _line_records(text: Text) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.lines(), 1):
        place = f"{text.name}, line {number}"
        if len(line) > MAX_ROW_CHARACTERS:
            raise AnasError(f"{place} is longer than the limit of {MAX_ROW_CHARACTERS:,} characters.")
        if line.isspace() or _is_remark(line):
            continue
        try:
            # Joined files leave byte-order marks inside, and lines cut from an array keep their commas.
            yield number, _parse(line.strip("\ufeff,\r\n"), place)
        except ValueError:
            yield number, line.strip()


def _parse_document(text: Text) -> Any:
    try:
        return _parse("".join("\n" if is_ornament(line) else line for line in text.lines()), text.name)
    except ValueError as error:
        raise AnasError(f"{text.name} is JSON that is cut short or malformed. {error}.") from None


def _parse(source: str, place: str) -> Any:
    too_deep = f"{place}: the JSON is nested deeper than the limit of {MAX_NESTING} levels."
    try:
        value = _DECODER.decode(source)
    except RecursionError:
        raise AnasError(too_deep) from None
    if source.count("[") + source.count("{") > MAX_NESTING and _depth(value) > MAX_NESTING:
        raise AnasError(too_deep)
    return value


def _depth(value: Any) -> int:
    depth = 0
    level = [value]
    while containers := [item for item in level if isinstance(item, list | dict)]:
        level = [
            inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)
        ]
        depth += 1
    return depth


def _find_records(document: Any, name: str) -> list[Any]:
    """The records of an array, of an object that wraps one, or of any orientation that pandas writes."""
    if isinstance(document, list):
        return document if _is_record_list(document) or not document else [document]
    if isinstance(document.get("columns"), list) and _is_record_list(rows := document.get("data")):
        keys = [str(column) for column in document["columns"]]
        return [dict(zip(keys, row, strict=False)) if isinstance(row, list) else row for row in rows]
    lists = {key: value for key, value in document.items() if _is_record_list(value)}
    if len(lists) == 1:
        return list(*lists.values())
    if len(lists) > 1:
        raise AnasError(f"{name} holds several tables ({', '.join(lists)}). Save the one to read by itself.")
    if document.keys() & _ERROR_KEYS and len(document) <= 3 and "label" not in document:
        raise AnasError(f"{name} is a server's error reply, not data: {json.dumps(document)[:200]}")
    values = list(document.values())
    if all(isinstance(value, list) for value in values):
        return columns_to_records(document, name)
    if not all(isinstance(value, dict) for value in values):
        return [document]
    if all(key.isdigit() for key in values[0]):
        return [{key: column.get(index) for key, column in document.items()} for index in values[0]]
    return values


def _is_record_list(value: Any) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and bool(value) and isinstance(value[0], list | dict)
