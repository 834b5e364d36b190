"""Small made-up collections of text as people write it, and the right groups for each."""

import json
from pathlib import Path

from anas.data.texts import TextOptions, read_texts

FOLDER = Path(__file__).parent
CASES = json.loads((FOLDER / "expected.json").read_text())


def texts_of(name):
    return read_texts(FOLDER / f"{name}.csv", TextOptions()).texts


def mistakes(name, row_groups):
    """The rows, from 1, that should share a group and do not, and the pairs that share one and should not."""
    groups, case = [None, *row_groups], CASES[name]
    parted = [rows for rows in case["together"] if len({groups[row] for row in rows}) > 1]
    return parted + [[a, b] for a, b in case["apart"] if groups[a] == groups[b]]
