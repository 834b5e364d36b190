"""Checks on the texts, ids and models that a Python caller hands over."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real

from anas.errors import AnasError
from anas.model.matcher import Matcher, load

Model = Matcher | str | os.PathLike[str]

_MISSING = ("None", "nan", "<NA>", "NaT")


def as_texts(texts: Iterable[str | None]) -> list[str]:
    """Stripped, with an empty text for None and for the missing values of pandas."""
    found = []
    for text in _as_list(texts, "texts"):
        if not isinstance(text, str) and str(text) not in _MISSING:
            raise AnasError(f"expected texts, but one is {text!r:.80}.")
        found.append(text.strip() if isinstance(text, str) else "")
    return found


def as_ids(ids: Iterable[str | int], count: int | None = None) -> list[str]:
    found = _as_list(ids, "ids")
    if count is not None and len(found) != count:
        raise AnasError(f"expected an id for each of {count:,} texts, got {len(found):,}.")
    for id in found:
        if not isinstance(id, str | Integral) or not str(id).strip():
            raise AnasError(f"expected ids that are text or whole numbers, but one is {id!r:.80}.")
    return [str(id).strip() for id in found]


def as_labels(values: Iterable[object], count: int | None = None) -> list[str]:
    """Groups or the cells of a column, with an empty text for a missing value."""
    found = _as_list(values, "values")
    if count is not None and len(found) != count:
        raise AnasError(f"expected a value for each of {count:,} texts, got {len(found):,}.")
    return [str(each).strip() if isinstance(each, str) or str(each) not in _MISSING else "" for each in found]


def _as_list(values: Iterable[object], name: str) -> list[object]:
    # These can be iterated too, but would give letters, keys or column names.
    misleading = isinstance(values, str | bytes | Mapping) or getattr(values, "ndim", 1) != 1
    if misleading or not isinstance(values, Iterable):
        raise AnasError(f"expected a list or one column of {name}, got {type(values).__name__}.")
    return list(values)


def as_matcher(model: Model | None) -> Matcher | None:
    if isinstance(model, str | os.PathLike):
        return load(model)
    if model is not None and not hasattr(model, "predict_proba"):
        raise AnasError(f"expected a model's folder or what anas.load returns, got {model!r:.80}.")
    return model


def duplicate_threshold(threshold: float | None, matcher: Matcher | None) -> float | None:
    """From 0 to 1, for one that was given on the scale of a graded model."""
    if matcher and matcher.scale and isinstance(threshold, Real):
        return matcher.task.to_share(float(threshold))
    check_threshold(threshold)
    return threshold


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= float(threshold) <= 1):
        raise AnasError(f"the threshold is a score from 0 to 1, got {threshold!r:.80}.")
