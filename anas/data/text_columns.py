"""Which columns of a table say what a row is, where the user has named none."""

import re
from collections.abc import Collection
from statistics import fmean

from anas.data.tables.cells import count_words, plain_name
from anas.data.tables.table import Table
from anas.errors import AnasError

# Most telling first.
ID_NAMES = (
    "id",
    "(issue|ticket)?key",
    "(issue|ticket|bug|question|q|post|case|doc)id",
    "(issue|ticket)?number",
    "iid",
)
TITLE_NAMES = ("text|question(text)?|sentence", "(fields)?summary|title|subject|shortdesc(ription)?")
BODY_NAMES = ("(fields)?description|body", "content|message|details")
RECORD_NAMES = (
    "(first|last|sur|full|company|business|product|customer|display)?name|(customer|product|item|record|user)(id)?"
    "|company|organi[sz]ation|vendor|supplier|brand|category|sku|code|address|street|city|town|country|zip"
    "|postcode|phone|email|authors?|artist|album|venue|year|price"
)
"""They help to tell a header from a row."""
# Mean words in a cell: sentences first, then phrases, then single words.
TEXT_LENGTHS = (3.0, 1.5, 0.5)
FEWEST_TO_TELL_A_FLAG = 20

_MESSAGE = re.compile(
    "text|question(text)?|sentence|subject|shortdesc(ription)?|fieldssummary|body|content|message"
    "|assignees?|assignedto|reporter|priority|resolution|severity|milestone|(issue|ticket|bug)(id|key)"
)
_BOOKKEEPING = re.compile(
    "status|(created|updated|modified|edited|closed|entered)(by|at|on)?|owner|source|origin|file(name)?|split"
    "|labels?|tags?|intent|class|cluster|group|duplicateof|score|similarity|keptapartfrom|differsin"
    "|index|row|uuid|guid|hash|slug|unnamed\\d*"
)
_REASONS = {"reason", "conflicts", "mergedids"}
"""Bookkeeping in a table that `anas dedupe` wrote. In any other, a reason may say what a row is."""
_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|key))|.*[a-z](Id|ID)")
_IDENTIFYING = re.compile(
    ".*(phone|mobile|fax|mail|zip|postcode|postal|birth|year|isbn|issn|barcode|model|partn|serial|website).*"
    "|(house|street|tax|vat)(no|nr|number)|tel|telefon|plz|dob|born|release(d|date)|ean|upc|gtin|mpn|doi|ssn|vat"
    "|size|volume|pages|edition|version"
)
_CALENDAR_WORD = re.compile(
    r"(?i)(?<![a-z])((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*"
    r"|[ap]m|t|z|st|nd|rd|th|utc|gmt|[a-z]{1,2}[sd]t|cet)(?![a-z])"
)
_MACHINE_MADE = re.compile(r"https?://\S+|[!-~]*\d[!-~]*")


def named(table: Table, patterns: tuple[str, ...]) -> int | None:
    """The first column whose plain name fits the first of the patterns that any fits."""
    names = list(enumerate(map(plain_name, table.header or ())))
    return next((p for pattern in patterns for p, name in names if re.fullmatch(pattern, name)), None)


def describing_columns(table: Table, taken: Collection[int]) -> tuple[int, ...]:
    """All but ids, counters, timestamps and bookkeeping. Of a message, only its title and body."""
    names = set(map(plain_name, table.header or ()))
    is_ticket = "summary" in names and not names & {"name", "title"}
    if (is_ticket or any(map(_MESSAGE.fullmatch, names))) and (found := _title_and_body(table)):
        return found
    if names & {"duplicateof", "mergedids"}:
        taken = {*taken, *(p for p in range(table.width) if plain_name(table.column_name(p)) in _REASONS)}
    found = tuple(p for p in range(table.width) if p not in taken and _describes(table, p))
    return found or prose_columns(table, taken)


def prose_columns(table: Table, taken: Collection[int]) -> tuple[int, ...]:
    """A title and a body by their names, or else the one column of the longest texts."""
    if found := _title_and_body(table):
        return found
    words = {
        position: fmean([count_words(cell[:200]) for cell in table.column(position)] or [0])
        for position in range(table.width)
        if position not in taken
    }
    wordy = (tuple(p for p, mean in words.items() if mean >= length) for length in TEXT_LENGTHS)
    found = next(filter(None, wordy), tuple(words))
    if len(found) != 1:
        raise AnasError(
            f"{table.name}: I can't tell which column holds the text. Choose with --text COLUMN, "
            f"or join two as in --text subject+body. {table.list_columns()}"
        )
    return found


def _title_and_body(table: Table) -> tuple[int, ...]:
    found = (named(table, TITLE_NAMES), named(table, BODY_NAMES))
    return tuple(position for position in found if position is not None)


def _describes(table: Table, position: int) -> bool:
    name = table.column_name(position)
    plain = plain_name(name)
    if any(re.fullmatch(pattern, plain) for pattern in (*TITLE_NAMES, *BODY_NAMES, "name")):
        return True
    if _BOOKKEEPING.fullmatch(plain) or _ID_NAME.fullmatch(name):
        return False
    cells = [cell.strip()[:200] for cell in table.column(position)]
    if len(cells) >= FEWEST_TO_TELL_A_FLAG and len(set(cells)) <= 2 and max(map(count_words, cells)) <= 1:
        return False
    return bool(_IDENTIFYING.fullmatch(plain)) or sum(map(_has_words, cells)) > len(cells) / 2


def _has_words(cell: str) -> bool:
    """A number, a date, an address on the web and a code such as T-12 have none."""
    if _MACHINE_MADE.fullmatch(cell):
        return False
    has_digits = any(map(str.isdigit, cell))
    return any(map(str.isalpha, _CALENDAR_WORD.sub("", cell) if has_digits else cell))
