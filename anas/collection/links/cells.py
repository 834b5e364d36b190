"""The ids in a link cell, however a tracker or a spreadsheet has spelt them."""

import re
from collections.abc import Container

from anas.data.labels import is_missing

_BETWEEN_IDS = re.compile(r"""[\s,;|\[\](){}'"]+""")
# An address before an id, a # before it, and the .0 that pandas adds in a column with blanks.
_AROUND_ID = re.compile(r"^https?://\S*[/=]|^#|(?<=\d)\.0$")
# People mistype the case of "HADOOP-12", but in an id that a machine drew, case tells two apart.
_OPAQUE_ID = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]{12,}")


def plain_id(cell: str) -> str:
    """The same for "12", "#12", "12.0" and "https://tracker.example/issues/12"."""
    id = _AROUND_ID.sub("", cell.strip())
    return id if _OPAQUE_ID.fullmatch(id) else id.casefold()


def is_unset(cell: str) -> bool:
    return is_missing(cell) or cell.strip().lower() in ("none", "-", "?", "[]", "-1", "-1.0")


def ids_in(cell: str, known: Container[str]) -> list[str]:
    """A cell holds one id or a list. An id that is `known` may have spaces and commas in it."""
    if (whole := plain_id(cell)) in known:
        return [whole]
    ids = map(plain_id, _BETWEEN_IDS.split(cell))
    # Some databases write 0 for no link.
    return [id for id in ids if id in known or not (is_unset(id) or id == "0")]
