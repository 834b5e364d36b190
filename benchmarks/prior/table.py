"""The recorded table: for each data set at each size, every candidate's cost and held-out answers."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from anas.dataset.corpus import DataProfile
from anas.runs.candidate import Candidate
from anas.search.space_files import load_space
from benchmarks.common import RESULTS

FOLDER = RESULTS / "candidates"
SPACE = load_space("wide", only=["features", "trees", "words"])
STEPS_A_LOGIT = 12
"""Logits are stored as single bytes."""


@dataclass(frozen=True, eq=False)
class Recording:
    """One data set at one size. Its arrays have a row for each of `candidates()`."""

    name: str
    source: str
    data: DataProfile
    seconds: np.ndarray
    logits: np.ndarray
    """All zeros for a candidate that failed."""
    targets: np.ndarray


@cache
def candidates():
    return [Candidate.from_dict(each) for each in json.loads((FOLDER / "blueprints.json").read_text())]


def store(name, source, data, targets, outcomes):
    seconds, logits = zip(*outcomes, strict=True)
    np.savez_compressed(
        FOLDER / f"{name}.npz",
        about=json.dumps({"source": source, "data": vars(data)}),
        seconds=np.round(seconds, 3),
        logits=np.rint(STEPS_A_LOGIT * np.array(logits)).clip(-127, 127).astype(np.int8),
        targets=targets,
    )


@cache
def recordings():
    def read(path):
        with np.load(path) as saved:
            about = json.loads(saved["about"].item())
            arrays = saved["seconds"], saved["logits"] / STEPS_A_LOGIT, saved["targets"].astype(float)
        return Recording(path.stem, about["source"], DataProfile(**about["data"]), *arrays)

    return [read(path) for path in sorted(FOLDER.glob("*.npz"))]
