"""The models that a run's finalists can make, and their Pareto frontier of accuracy and speed."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.ensemble.selection import Ensemble
from anas.errors import AnasError
from anas.model.manifest import Manifest
from anas.tools.files import write_json

FRONTIER_FILE = "frontier.json"


@dataclass(frozen=True, kw_only=True, eq=False)
class Option:
    """A model that could be delivered, with its measured quality and latency."""

    ensemble: Ensemble
    manifest: Manifest
    places: list[int]
    """The finalists whose files it needs."""
    decisions: NDArray[np.bool_]
    """Its decision on each pair that judged it. Their labels are `targets`."""
    targets: NDArray[np.float32]
    shares: NDArray[np.float64]
    """Its output for the first pairs of `Corpus.judged`, with NaN where a member has no held-out answer."""
    quality: dict[str, float]
    """The task's headline figure, by its name."""
    latency: float
    """Seconds for one pair, from its texts to its probability."""
    has_student: bool
    """Whether the student is one of its members."""

    def figures(self) -> dict[str, Any]:
        return {
            "members": len(self.manifest.members),
            **self.quality,
            "log_loss": self.ensemble.loss,
            "latency_ms": round(1000 * self.latency, 3),
            "student": self.has_student,
        }


def frontier_of(options: Sequence[Option], chosen: Option) -> list[Option]:
    """The `chosen` option and those that beat every faster one, fastest first.

    Log loss stands for accuracy here, since it is less noisy.
    """
    frontier: list[Option] = []
    for option in sorted(options, key=lambda each: each.latency):
        if option is chosen or all(option.ensemble.loss < faster.ensemble.loss for faster in frontier):
            frontier.append(option)
    return frontier


def save_frontier(folder: Path, frontier: Sequence[Option]) -> None:
    write_json(
        folder / FRONTIER_FILE, [each.figures() | {"manifest": asdict(each.manifest)} for each in frontier]
    )


def frontier_manifest(folder: Path, number: int) -> Manifest:
    if not (folder / FRONTIER_FILE).is_file():
        raise AnasError(
            f"--frontier needs the run folder of a finished search, which {folder.parent} is not."
        )
    entries = json.loads((folder / FRONTIER_FILE).read_bytes())
    if not 1 <= number <= len(entries):
        raise AnasError(f"--frontier takes a number from 1 to {len(entries)} for this run, but is {number}.")
    return Manifest.from_dict(entries[number - 1]["manifest"])
