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

    def save_refit(self, trial: Trial, checkpoint: bytes) -> None:
        """The weights after they learned the held-out pairs, from which a later search goes on."""
        with replacing(self._refit_path(trial)) as scratch:
            np.savez(scratch, weights=np.frombuffer(checkpoint, np.uint8), logits=np.zeros(0))

    def load(self, trial: Trial) -> Result | None:
        """None where it is missing or fails its checksum."""
        return _read(self._path(trial))

    def latest(self, trial: Trial) -> bytes | None:
        """Its refitted weights, if it has any."""
        saved = _read(self._refit_path(trial)) or self.load(trial)
        return saved.checkpoint if saved else None

    def keep_only(self, trials: Iterable[Trial]) -> None:
        kept = {path for trial in trials for path in (self._path(trial), self._refit_path(trial))}
        for path in set(self._folder.glob("*.npz")) - kept:
            path.unlink()

    def _path(self, trial: Trial) -> Path:
        return self._folder / f"trial-{trial.number}.npz"

    def _refit_path(self, trial: Trial) -> Path:
        return self._folder / f"refit-{trial.number}.npz"


def _read(path: Path) -> Result | None:
    try:
        with path.open("rb") as file, np.load(file) as saved:
            return Result(checkpoint=saved["weights"].tobytes(), logits=saved["logits"])
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
        return None
