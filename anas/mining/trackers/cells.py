"""The tickets that a link cell names, however a tracker or a spreadsheet has spelt them."""

import ast
import json
import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from anas.data.labels import is_missing
from anas.data.tables.cells import plain_name

_BETWEEN_CLAUSES = re.compile(r"[,;|\n]")
_BETWEEN_IDS = re.compile(r"""[\s\[\](){}'"]+""")
# An address, owner/project# or # before an id, and the .0 that pandas adds in a column with blanks.
_SPELLING = re.compile(
    r"(?:https?://(?:www\.|api\.)?(?P<address>\S*)[/=]|(?P<path>[\w.-]+(?:/[\w.-]+)+)#|#)?"
    r"(?P<id>.*?)(?:(?<=\d)\.0)?",
    re.DOTALL,
)
_ROUTES = {"", "-", "repos", "issues", "pull", "pulls", "work_items", "merge_requests"}
# People mistype the case of "HADOOP-12", but in an id that a machine drew, case tells two apart.
_OPAQUE_ID = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]{12,}")

_DUPLICATE = re.compile(r"(?i)dupli|\bdupe?s?\b|doublon|дубл|重[複复]|중복")
_OTHER_TYPE = re.compile(
    r"(?i)(?<![^\W_])(blo[cq]k?|rela[tc]|pr[eé]c[eé]d|follow|cop[iy]|clon|depend|caus|parent|child|sub-?task"
    r"|beziehung|li[eé]\b|linked|not\b|non\b|no dup|связ|блок)"
)
TYPE_NAME = re.compile("(issue)?(link|relation)?(type|kind)(id|name)?|relation")
_ENDS = ("inwardIssue", "outwardIssue", "issue")
_ID_KEYS = ("key", "web_url", "html_url", "iid", "number", "id")


class TicketReference(NamedTuple):
    id: str
    project: str = ""
    """Empty where the spelling names none. Some trackers number each project's tickets from 1."""

    def __str__(self) -> str:
        return f"{self.project}#{self.id}" if self.project else self.id


def reference(cell: str) -> TicketReference:
    """The id is the same for "12", "#12", "12.0" and "https://tracker.example/issues/12"."""
    found = _SPELLING.fullmatch(cell.strip().rstrip("/"))
    assert found
    steps = (found["address"] or found["path"] or "").casefold().split("/")
    id = found["id"] if _OPAQUE_ID.fullmatch(found["id"]) else found["id"].casefold()
    return TicketReference(id, "/".join(step for step in steps if step not in _ROUTES))


def is_unset(cell: str) -> bool:
    return is_missing(cell) or cell.strip().lower() in ("none", "-", "?", "[]", "-1", "-1.0")


def means_duplicate(link_type: str) -> bool | None:
    """None for words that name no known type of link."""
    if _OTHER_TYPE.search(link_type):
        return False
    return True if _DUPLICATE.search(link_type) else None


def duplicates_in(cell: str, known: Container[str], *, untyped: bool = True) -> list[TicketReference]:
    """A cell holds one id, a list, or links with types. An id that is `known` may have spaces and commas.

    `untyped` says whether a link of no stated type is a duplicate.
    """
    whole = reference(cell)
    if whole.id in known:
        return [whole] if untyped else []
    records = _records(cell)
    found = _in_records(records, known, untyped) if records else _in_prose(cell, known, untyped)
    # Some databases write 0 for no link.
    return [each for each in found if each.id in known or not (is_unset(each.id) or each.id == "0")]


def _in_prose(cell: str, known: Container[str], counts: bool) -> Iterator[TicketReference]:
    """As in "12, 34", or Redmine's "Blocks #5, Is duplicate of #7". A type holds until the next one."""
    for clause in _BETWEEN_CLAUSES.split(cell):
        words: list[str] = []
        phrases: list[tuple[bool | None, TicketReference]] = []
        for token in filter(None, _BETWEEN_IDS.split(clause)):
            found = reference(token)
            if found.id in known or any(map(str.isdigit, found.id)):
                phrases.append((means_duplicate(" ".join(words)), found))
                words = []
            else:
                words.append(token)
        trailing = means_duplicate(" ".join(words))
        if not phrases and trailing is None and counts:
            yield from map(reference, words)
        for leading, found in phrases:
            counts = next(each for each in (leading, trailing, counts) if each is not None)
            if counts:
                yield found


def _records(cell: str) -> list[dict[Any, Any]]:
    """The objects of a cell that holds JSON, or Python's spelling of it, which pandas writes."""
    for parse in (json.loads, ast.literal_eval) if re.match(r"\s*\[?\s*\{", cell) else ():
        try:
            value = parse(cell.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
    return []


def _in_records(
    records: list[dict[Any, Any]], known: Container[str], untyped: bool
) -> Iterator[TicketReference]:
    for record in records:
        types = [str(value) for key, value in record.items() if TYPE_NAME.fullmatch(plain_name(str(key)))]
        if not (means_duplicate(" ".join(types)) if types else untyped):
            continue
        if "issue_to_id" in record:  # Redmine names both ends.
            yield from (reference(str(record.get(key))) for key in ("issue_id", "issue_to_id"))
            continue
        ticket = next((record[key] for key in _ENDS if isinstance(record.get(key), dict)), record)
        spellings = [reference(str(ticket[key])) for key in _ID_KEYS if key in ticket]
        yield from ([each for each in spellings if each.id in known] or spellings)[:1]
