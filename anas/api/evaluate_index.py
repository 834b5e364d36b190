"""Measure an index on known groups or links."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from anas.data.options import TextOptions
from anas.data.tables.cells import count_words
from anas.data.tables.table import open_table
from anas.data.texts import read_texts
from anas.data.unpack import STANDARD_INPUT
from anas.index.cases import group_cases, link_cases
from anas.index.evaluation import evaluate_index
from anas.index.folder import IndexFolder, Version
from anas.index.updating import UpdateRequest, update

log = logging.getLogger(__name__)

FEW_QUERIES = 30


def evaluate(path: Path, data: str, reading: TextOptions, group: str | None, *, save: bool) -> dict[str, Any]:
    """`data` has texts with their groups, or else pairs of the index's ids."""
    folder = IndexFolder(path)

    def measure(version: Version) -> dict[str, Any]:
        options = replace(reading, not_text=[group or "", *version.settings.other_columns])
        if group:
            return evaluate_index(version, group_cases(version, read_texts(data, options), data, group))
        column = version.settings.group_column
        if column and _has_texts(data, reading):
            return evaluate_index(version, group_cases(version, read_texts(data, options), data, column))
        return evaluate_index(version, link_cases(version, data))

    result = folder.read(measure)
    if result["queries"] < FEW_QUERIES:
        log.warning(f"With fewer than {FEW_QUERIES} known matches, these figures are rough.")
    if save:
        tuned = result.get("tuned", result)
        settings = {"threshold": tuned["threshold"], "scores_by_similarity": False}
        if "model_say" in tuned:
            settings["model_influence"] = tuned["model_say"]
        update(folder, UpdateRequest(settings=settings))
    return result


def _has_texts(data: str, reading: TextOptions) -> bool:
    """Standard input can be read only once, and is taken to have them."""
    if data == STANDARD_INPUT:
        return True
    with open_table(data, encoding=reading.encoding, delimiter=reading.delimiter) as table:
        return any(count_words(cell) > 1 for cells in table.sample[table.header is None :] for cell in cells)
