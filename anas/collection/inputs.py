"""Checks on the texts and ids that a Python caller hands over."""

from collections.abc import Iterable, Mapping
from numbers import Integral

from anas.errors import AnasError


def as_texts(texts: Iterable[str | None]) -> list[str]:
    """Stripped, with an empty text for None and for the missing values of pandas."""
    found = []
    for text in _as_list(texts, "texts"):
        if not isinstance(text, str) and str(text) not in ("None", "nan", "<NA>"):
            raise AnasError(f"expected texts, but one is {text!r:.80}.")
        found.append(text.strip() if isinstance(text, str) else "")
    return found


def as_ids(ids: Iterable[str | int], count: int) -> list[str]:
    found = _as_list(ids, "ids")
    if len(found) != count:
        raise AnasError(f"expected an id for each of {count:,} texts, got {len(found):,}.")
    for id in found:
        if not isinstance(id, str | Integral) or not str(id).strip():
            raise AnasError(f"expected ids that are text or whole numbers, but one is {id!r:.80}.")
    return [str(id).strip() for id in found]


def _as_list(values: Iterable[object], name: str) -> list[object]:
    # These can be iterated too, but would give letters, keys or column names.
    misleading = isinstance(values, str | bytes | Mapping) or getattr(values, "ndim", 1) != 1
    if misleading or not isinstance(values, Iterable):
        raise AnasError(f"expected a list or one column of {name}, got {type(values).__name__}.")
    return list(values)
