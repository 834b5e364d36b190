"""The run that a search goes on from: what it learned, its weights, and its model as the one to beat."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from anas.ensemble.held_out import HELD_OUT_FILE, LearnedPairs
from anas.ensemble.judging import Answers
from anas.errors import AnasError
from anas.model.manifest import MANIFEST_FILE, Manifest
from anas.model.matcher import load
from anas.runs.candidate import Candidate
from anas.runs.folder import RunFolder
from anas.runs.journal import Journal
from anas.tools.files import replacing

_MODEL_SUMMARY_KEYS = ("best", "description", "families", "members", "training", "threshold", "frontier")


class EarlierRun:
    """The finished run that `--from` names."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.run = RunFolder(path)
        summary = self.run.read_summary() if self.run.read_settings() else None
        if summary is None:
            raise AnasError(f"--from takes the run folder of a finished search, which {path} is not.")
        if not (path / HELD_OUT_FILE).exists():
            raise AnasError(
                f"{path} has no {HELD_OUT_FILE}, so the pairs that its model learned cannot be told from "
                "new ones. Search afresh on all labels."
            )
        self._summary = summary
        self.learned = LearnedPairs(path)
        self.model = load(self.run.model)
        self.task = self.model.task

    @property
    def digest(self) -> str:
        return xxh3_64_hexdigest((self.run.model / MANIFEST_FILE).read_bytes())

    def has_learned(self, pairs: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
        return self.learned.find(pairs)[1]

    def checkpoints(self) -> dict[Candidate, bytes]:
        """The latest weights of the model's members, the leading one first."""
        trials = {trial.candidate: trial for trial in Journal(self.run.journal).settled}
        checkpoints = {}
        for member in Manifest.load(self.run.model).members:
            trial = trials.get(Candidate.from_dict(member.blueprint))
            if trial and (checkpoint := self.run.checkpoints.latest(trial)):
                checkpoints[trial.candidate] = checkpoint
        return checkpoints

    def compare(self, new: Sequence[Answers]) -> dict[str, Any]:
        """Compare its score with a new model's, which gave these answers before it had learned the pairs."""
        pairs = [pair for each in new for pair in each.pairs.texts()]
        _, query_numbers = np.unique(np.array([left for left, _ in pairs], object), return_inverse=True)
        targets = np.concatenate([self.task.targets(each.pairs) for each in new])
        old_score, _ = self.task.validation(query_numbers, targets, self.model.predict_proba(pairs)[:, 1])
        new_shares = np.concatenate([each.shares for each in new])
        new_score, _ = self.task.validation(query_numbers, targets, new_shares)
        return {
            "pairs": len(pairs),
            "earlier": old_score,
            "new": new_score,
            "delivered": "earlier" if old_score > new_score else "new",
        }

    def copy_to(self, run: RunFolder) -> dict[str, Any]:
        """Make its model that of another run, and return what a summary says of it."""
        for source, target in ((self.run.finalists, run.finalists), (self.run.model, run.model)):
            with replacing(target) as scratch:
                shutil.copytree(source, scratch)
        shutil.copyfile(self.run.best, run.best)
        return {key: self._summary[key] for key in _MODEL_SUMMARY_KEYS}
