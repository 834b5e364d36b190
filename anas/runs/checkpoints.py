"""The weights of the few trials that may still be delivered."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from anas.runs.jobs import Result
from anas.runs.trials import Trial
from anas.tools.files import replacing


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, trial: Trial, result: Result) -> None:
        assert result.checkpoint is not None and result.logits is not None
        self._folder.mkdir(exist_ok=True)
        with replacing(self._path(trial)) as scratch:
            np.savez(scratch, weights=np.frombuffer(result.checkpoint, np.uint8), logits=result.logits)

    def load(self, trial: Trial) -> Result | None:
        """None where it is missing or fails its checksum."""
        try:
            with self._path(trial).open("rb") as file, np.load(file) as saved:
                return Result(checkpoint=saved["weights"].tobytes(), logits=saved["logits"])
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
            return None

    def keep_only(self, trials: Iterable[Trial]) -> None:
        for path in set(self._folder.glob("*.npz")) - set(map(self._path, trials)):
            path.unlink()

    def _path(self, trial: Trial) -> Path:
        return self._folder / f"trial-{trial.number}.npz"
