"""List the labels that are most likely wrong."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from anas.data.pairs import ReadOptions, read_pairs
from anas.data.sources import locate_data
from anas.data.tables.cells import Typed, score_cell
from anas.data.tables.output import Output
from anas.ensemble.held_out import read_held_out
from anas.errors import AnasError
from anas.labelling.doubts import left_out_probabilities
from anas.model.matcher import load
from anas.retrieval.encoders.choice import EncoderName
from anas.retrieval.progress import parts
from anas.tasks.binary import Binary
from anas.tasks.graded import Graded

log = logging.getLogger(__name__)

NAMES = ["text1", "text2", "label", "doubt", "basis"]
PAIRS_AT_ONCE = 512


def write_doubts(
    model: Path, data: str, options: ReadOptions, output: Output, top: int, encoder: EncoderName
) -> dict[str, int]:
    """Write the most doubted first. Returns how many pairs were read, doubted and written."""
    matcher = load(model)
    source = locate_data(data)
    output.check(source)
    task = matcher.task if matcher.scale and not options.names_duplicates else Binary()
    if isinstance(task, Graded):
        options = replace(options, task=task.name, grades=task.grades or None)
    pairs = read_pairs(source, options)
    if pairs.labels is None:
        raise AnasError(f"{data} has no labels to check. To make some, leave out the model.")
    targets = task.targets(pairs).clip(0, 1)
    labels = pairs.labels if pairs.scores is None else pairs.scores
    probabilities, may_be_learned = read_held_out(model, pairs)
    lacking = np.flatnonzero(np.isnan(probabilities))
    texts = pairs.texts()
    for part in parts(len(lacking), PAIRS_AT_ONCE, "Scoring pairs"):
        probabilities[lacking[part]] = matcher.predict_proba([texts[row] for row in lacking[part]])[:, 1]
    # A model leans towards the labels that it learned, so alone it would pass many wrong ones.
    learned = lacking[may_be_learned[lacking]]
    if len(learned):
        log.info(f"Pairs with no held-out prediction, which a second, cheap model checks: {len(learned):,}.")
        probabilities[learned] = (probabilities + left_out_probabilities(pairs, targets, encoder))[
            learned
        ] / 2
    bases = np.where(np.isin(np.arange(len(pairs)), learned), "two models", "held out").tolist()

    doubts = abs(targets - probabilities)
    order = np.argsort(-doubts, kind="stable")[:top].tolist()
    doubted = int((doubts > 0.5).sum())

    def cells(row: int) -> list[str]:
        label = Typed(f"{labels[row]:g}", labels[row].item())
        return [*texts[row], label, score_cell(float(doubts[row])), bases[row]]

    output.write(NAMES, map(cells, order))
    log.info(f"The model disagrees with {doubted:,} of {len(pairs):,} labels. Listed: {len(order):,}.")
    return {"pairs": len(pairs), "doubted": doubted, "rows": len(order)}
