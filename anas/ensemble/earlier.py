"""The run that a search goes on from: what it learned, its weights, and its model as the one to beat."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from anas.dataset.dataset import Dataset
from anas.dataset.encoding import Encoded
from anas.ensemble.held_out import HELD_OUT_FILE, LearnedPairs
from anas.ensemble.judging import Answers, answers_by_part
from anas.errors import AnasError
from anas.model.manifest import MANIFEST_FILE, Manifest
from anas.model.matcher import load, opening
from anas.runs.candidate import Candidate
from anas.runs.folder import RunFolder
from anas.runs.journal import Journal
from anas.tasks import task_from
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
        with opening(self.run.model) as folder:
            self.manifest = Manifest.load(folder)
        self.task = task_from(self.manifest.task)

    @property
    def digest(self) -> str:
        return xxh3_64_hexdigest((self.run.model / MANIFEST_FILE).read_bytes())

    def has_learned(self, pairs: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
        return self.learned.find(pairs)[1]

    def checkpoints(self) -> dict[Candidate, bytes]:
        """The latest weights of the model's members, the leading one first."""
        trials = {trial.candidate: trial for trial in Journal(self.run.journal).settled}
        checkpoints = {}
        for member in self.manifest.members:
            trial = trials.get(Candidate.from_dict(member.blueprint))
            if trial and (checkpoint := self.run.checkpoints.latest(trial)):
                checkpoints[trial.candidate] = checkpoint
        return checkpoints

    def answers(self, dataset: Dataset, encoded: Encoded, held_out: int) -> dict[str, Answers]:
        """What its model says of each part of the new data. It gets the first `held_out` validation pairs."""
        model = load(self.run.model)
        corpus = encoded.corpus
        rows = len(corpus.train) + np.arange(min(held_out, len(corpus.validation)))
        validation = Answers.of(model, encoded.written.take(rows))
        return answers_by_part(model, self.manifest, dataset, validation)

    def compare(self, own: Mapping[str, Answers], new: Sequence[Answers]) -> dict[str, Any]:
        """Compare its `own` answers with those that a new model gave before it had learned the pairs."""
        share_of: dict[tuple[str, str], float] = {}
        for part in own.values():
            share_of.update(zip(part.pairs.texts(), part.shares, strict=True))
        pairs = [pair for each in new for pair in each.pairs.texts()]
        common = [row for row, pair in enumerate(pairs) if pair in share_of]
        _, query_numbers = np.unique(np.array([pairs[row][0] for row in common], object), return_inverse=True)
        targets = np.concatenate([self.task.targets(each.pairs) for each in new])[common]
        old_shares = np.array([share_of[pairs[row]] for row in common])
        new_shares = np.concatenate([each.shares for each in new])[common]
        old_score, _ = self.task.validation(query_numbers, targets, old_shares)
        new_score, _ = self.task.validation(query_numbers, targets, new_shares)
        return {
            "pairs": len(common),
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
