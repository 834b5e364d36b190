"""Measure a model on labelled pairs."""

from pathlib import Path
from typing import Any

from anas.data.pairs import ReadOptions, read_pairs
from anas.data.sources import locate_data
from anas.errors import AnasError
from anas.evaluation.metrics import metrics
from anas.model.matcher import load


def evaluate(model: Path, data: str, options: ReadOptions) -> dict[str, Any]:
    matcher = load(model)
    pairs = read_pairs(locate_data(data), options)
    if pairs.labels is None:
        raise AnasError(
            "The pairs have no labels to compare with. Name their column with --columns A,B,LABEL, "
            "or score unlabelled pairs with `anas predict`."
        )
    probabilities = matcher.predict_proba(pairs.texts())[:, 1]
    return metrics(pairs.labels, probabilities, matcher.threshold)
