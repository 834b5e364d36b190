"""The weights of an earlier run, from which some candidates of a search go on."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anas.runs.candidate import Candidate

_FILE = "starts.pickle"


@dataclass(frozen=True, eq=False)
class Starts:
    checkpoints: Mapping[Candidate, bytes] = field(default_factory=dict, repr=False)
    new_rows: NDArray[np.intp] = field(default_factory=lambda: np.zeros(0, np.intp))
    """The training pairs that those weights have not learned."""

    def share(self, folder: Path) -> None:
        """Put them where workers read their data, which lasts only as long as the search."""
        (folder / _FILE).write_bytes(pickle.dumps(self))

    @classmethod
    def shared_in(cls, folder: Path) -> "Starts":
        path = folder / _FILE
        return pickle.loads(path.read_bytes()) if path.exists() else cls()
