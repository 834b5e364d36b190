"""Measure a model on labelled pairs."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from anas.data.pairs import ReadOptions, read_pairs
from anas.data.sources import locate_data
from anas.errors import AnasError
from anas.model.matcher import load
from anas.tasks.binary import Binary
from anas.tasks.graded import Graded


def evaluate(model: Path, data: str, options: ReadOptions) -> dict[str, Any]:
    matcher = load(model)
    task = matcher.task if matcher.scale and not options.names_duplicates else Binary()
    if isinstance(task, Graded):
        options = replace(options, task=task.name, grades=task.grades or None)
    pairs = read_pairs(locate_data(data), options)
    if pairs.labels is None:
        raise AnasError(
            "The pairs have no labels to compare with. Name their column with --columns A,B,LABEL, "
            "or score unlabelled pairs with `anas predict`."
        )
    probabilities = matcher.predict_proba(pairs.texts())[:, 1]
    return task.figures(pairs, probabilities, matcher.threshold)
