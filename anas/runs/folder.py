"""The run folder: where each part lies, and who may write there."""

import csv
import json
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from anas.errors import AnasError
from anas.runs.checkpoints import Checkpoints
from anas.tools.files import SCRATCH_PREFIX, replacing, write_json

FORMAT = 3
_LOCK_FILE = ".lock"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings = path / "settings.json"
        self.space = path / "space.json"
        self.journal = path / "journal.jsonl"
        self.trials = path / "trials.csv"
        self.summary = path / "summary.json"
        self.answers = path / "answers.json"
        self.report = path / "report.html"
        self.best = path / "best.json"
        self.model = path / "model"
        self.finalists = path / "finalists"
        self.corpus = path / f"{SCRATCH_PREFIX}corpus"
        self.checkpoints = Checkpoints(path / "checkpoints")

    @classmethod
    def choose(cls, out: Path | None, *, resume: bool = False) -> "RunFolder":
        """`out`, or a new name under runs/. Nothing is written yet."""
        if out is None:
            if resume:
                raise AnasError("--resume needs --out, the folder of the run.")
            out = Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
        folder = cls(out)
        folder._refuse_to_overwrite(resume)
        return folder

    @contextmanager
    def locked(self, *, resume: bool = False) -> Iterator[None]:
        """Own the folder. The system releases the lock of a process that dies."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / _LOCK_FILE).acquire(blocking=False)
        except Timeout:
            raise AnasError(f"another search is running in {self.path}.") from None
        with held:
            self._refuse_to_overwrite(resume)
            self._sweep()
            try:
                yield
            finally:
                self._sweep()

    def read_settings(self) -> dict[str, Any] | None:
        if not self.settings.exists():
            return None
        try:
            settings: dict[str, Any] = json.loads(self.settings.read_bytes())
            version = settings.pop("format")
        except (ValueError, KeyError, TypeError, AttributeError):
            raise AnasError(f"{self.settings} is not the settings file of a run.") from None
        if version > FORMAT:
            raise AnasError(
                f"{self.path} has run format {version}, and this anas reads up to {FORMAT}. Upgrade anas."
            )
        return settings

    def read_summary(self) -> dict[str, Any] | None:
        """None until the run is finished."""
        if not self.summary.exists():
            return None
        try:
            return {**json.loads(self.summary.read_bytes()), "run": str(self.path)}
        except (ValueError, TypeError):
            raise AnasError(
                f"{self.summary} is damaged. Remove it, and run the search with --resume."
            ) from None

    def read_answers(self) -> dict[str, Any] | None:
        try:
            return dict(json.loads(self.answers.read_bytes())) if self.answers.exists() else None
        except (ValueError, TypeError) as error:
            raise AnasError(f"{self.answers} is damaged: {error}.") from None

    def write_settings(self, settings: Mapping[str, Any]) -> None:
        write_json(self.settings, {"format": FORMAT, **settings})

    def write_trials(self, rows: Sequence[Mapping[str, Any]]) -> None:
        with replacing(self.trials) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            table = csv.DictWriter(file, list(rows[0]) if rows else [])
            table.writeheader()
            table.writerows(rows)

    def _refuse_to_overwrite(self, resume: bool) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise AnasError(f"{self.path} is a file. --out takes a folder.")
        if self.settings.exists():
            if not resume:
                raise AnasError(
                    f"{self.path} already holds a run, which is never overwritten. "
                    "Choose another --out, or carry on a search with --resume."
                )
        elif any(not entry.name.startswith((".", "lost+found")) for entry in self.path.glob("*")):
            raise AnasError(f"{self.path} holds other files. --out takes a new or empty folder.")

    def _sweep(self) -> None:
        for pattern in (f"{SCRATCH_PREFIX}*", f"checkpoints/{SCRATCH_PREFIX}*"):
            for leftover in self.path.glob(pattern):
                shutil.rmtree(leftover, ignore_errors=True)
