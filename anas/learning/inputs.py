"""From the labelled pairs and the options that a user gives, to the settings of a dataset."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from anas.data.options import ReadOptions
from anas.data.pairs import Pairs, read_pairs
from anas.data.sources import locate_data
from anas.dataset.dataset import DataSettings, like
from anas.errors import AnasError
from anas.model.voting import checked_pairs
from anas.options.learning import RunOptions, SplitOptions


def split_data_settings(source: str | Pairs, options: SplitOptions) -> DataSettings:
    """How the pairs are read and split."""
    return DataSettings(
        data=source,
        reading=options.reading,
        validation=as_part(options.validation, source, options.reading),
        test=as_part(options.test, source, options.reading),
        split=options.split,
        seed=int(options.seed),
    )


def run_data_settings(source: str | Pairs, options: RunOptions) -> DataSettings:
    """How the pairs of a search or a training are read, split and turned into numbers."""
    return replace(
        split_data_settings(source, options),
        embeddings=os.fspath(options.embeddings),
        encoder=os.fspath(options.encoder or "none"),
        max_tokens=options.max_tokens and int(options.max_tokens),
    )


def as_source(pairs: Any, labels: Any, groups: Any, reading: ReadOptions) -> str | Pairs:
    """The pairs, or the name of their file, which the run then records."""
    is_named = isinstance(pairs, str | os.PathLike)
    if is_named and labels is not None:
        raise AnasError(
            "labels go with pairs in a list or a DataFrame. Name a file's label column with columns=."
        )
    if is_named and groups is None:
        return str(os.fspath(pairs))
    if isinstance(groups, str):
        if groups not in getattr(pairs, "columns", ()):
            raise AnasError(
                f'groups takes a value for each pair, or a column of a DataFrame, but is "{groups}".'
            )
        pairs, groups = pairs.drop(columns=groups), pairs[groups]
    found = as_pairs(pairs, labels, reading)
    if groups is None:
        return found
    values = _column(groups)
    _check_length(len(found), values, "groups")
    return replace(found, groups=np.unique(np.array(values, str), return_inverse=True)[1])


def as_pairs(pairs: Any, labels: Any, reading: ReadOptions) -> Pairs:
    if labels is None:
        return read_pairs(
            locate_data(os.fspath(pairs)) if isinstance(pairs, str | os.PathLike) else pairs, reading
        )
    rows = list(checked_pairs(pairs))
    values = _column(labels)
    _check_length(len(rows), values, "labels")
    records = [{"text1": a, "text2": b, "label": value} for (a, b), value in zip(rows, values, strict=True)]
    return read_pairs(records, replace(reading, columns=None))


def as_part(part: Any, data: str | Pairs, reading: ReadOptions) -> str | Pairs | None:
    """Validation or test pairs, which may also be a tuple of pairs and labels."""
    if part is None:
        return None
    pairs, labels = part if isinstance(part, tuple) and len(part) == 2 else (part, None)
    return as_source(pairs, labels, None, like(data, reading) if isinstance(data, Pairs) else reading)


def _column(values: Any) -> list[Any]:
    return list(np.asarray(values if hasattr(values, "__len__") else list(values), object).ravel())


def _check_length(pairs: int, values: list[Any], name: str) -> None:
    if len(values) != pairs:
        raise AnasError(f"there are {pairs:,} pairs but {len(values):,} {name}.")
