"""The record of a run's decisions and results: one JSON object a line, only ever appended to."""

import json
import math
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from anas.errors import AnasError
from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget, Result, Training
from anas.runs.trials import Trial

_RESULT_FIELDS = (
    "error",
    "traceback",
    "score",
    "steps",
    "pairs_seen",
    "batch_size",
    "seconds",
    "pace",
    "set_up",
    "history",
)


class Journal:
    """A run's state is its lines, applied in order; a new line is applied once it is on the disk.

    A run has one round for each `--time` that it was given.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self.trials: list[Trial] = []
        self.settled: list[Trial] = []
        """The trials that finished or failed, in that order."""
        self.elapsed = 0.0
        self.limit: float | None = None
        """The present round's time limit. Infinite for `--time none`; None before the first round."""
        self.round_start = 0
        """The number of the present round's first trial."""
        self.ended = False

        content = path.read_bytes() if path.exists() else b""
        # What follows the last line break was torn by a kill or a full disk.
        self._size = content.rfind(b"\n") + 1
        for number, line in enumerate(content[: self._size].splitlines(), 1):
            try:
                self._apply(json.loads(line))
            except (ValueError, LookupError, TypeError) as error:
                raise AnasError(f"{path}: line {number} is damaged ({error}).") from None

    def open_round(self, limit: float, elapsed: float) -> None:
        self._append("round", elapsed, limit=None if math.isinf(limit) else limit)

    def start(self, rung: int, job: Training, elapsed: float) -> Trial:
        details = {"blueprint": job.candidate.to_dict(), "budget": asdict(job.budget), "seed": job.seed}
        self._append("start", elapsed, trial=len(self.trials), rung=rung, **details)
        return self.trials[-1]

    def settle(self, trial: Trial, result: Result, elapsed: float) -> None:
        outcome = {name: getattr(result, name) for name in _RESULT_FIELDS}
        self._append("fail" if result.error else "finish", elapsed, trial=trial.number, **outcome)

    def end(self, elapsed: float) -> None:
        self._append("end", elapsed)

    def _append(self, event: str, elapsed: float, **details: object) -> None:
        line = json.dumps({"event": event, "elapsed": round(elapsed, 3), **details}, allow_nan=False)
        with self._path.open("ab") as file:
            file.truncate(self._size)
            written = file.write(f"{line}\n".encode())
            file.flush()
            os.fsync(file.fileno())
        self._size += written
        self._apply(json.loads(line))

    def _apply(self, line: dict[str, Any]) -> None:
        self.elapsed = line["elapsed"]
        self.ended = line["event"] == "end"
        if line["event"] == "round":
            self.limit = line["limit"] or math.inf
            self.round_start = len(self.trials)
        elif line["event"] == "start":
            candidate = Candidate.from_dict(line["blueprint"])
            # A budget of format 2 has a `least_score` too.
            budget = Budget(**{name: each for name, each in line["budget"].items() if name != "least_score"})
            job = Training(candidate=candidate, budget=budget, seed=line["seed"])
            self.trials.append(Trial(number=line["trial"], rung=line["rung"], job=job, started=self.elapsed))
        elif line["event"] in ("finish", "fail"):
            trial = self.trials[line["trial"]]
            trial.result = Result(**{name: line[name] for name in _RESULT_FIELDS if name in line})
            self.settled.append(trial)
