"""A small, repeatable `anas search` in a real process, for tests and benchmarks that disturb it."""

import csv
import json
import os
import subprocess
import sys
import time
from collections import Counter

import psutil

SMALL_SPACE = {
    "base": "paper",
    "blocks": [0, 1],
    "units": {"low": 32, "high": 96},
    "dropout": 0.05,
    "batch_size": 64,
    "learning_rate": {"low": 0.001, "high": 0.01},
}
PATIENCE = 300


class Search:
    def __init__(self, folder, data, *, candidates=8, epochs=8):
        folder.mkdir(parents=True, exist_ok=True)
        space = folder / "space.json"
        space.write_text(json.dumps(SMALL_SPACE))
        self.run = folder / "run"
        self.arguments = ["search", "--data", data, "--space", space, "--out", self.run, "--json"]
        self.arguments += ["--candidates", candidates, "--epochs", epochs, "--workers", 1, "--time", "none"]

    def start(self, *more):
        """Later options replace earlier ones."""
        return psutil.Popen(
            [sys.executable, "-m", "anas", *map(str, [*self.arguments, *more])],
            env=os.environ | {"ANAS_OFFLINE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def finish(self, *more):
        return self.outcome(self.start(*more))

    def outcome(self, process, code=0):
        """Wait for the end; the summary, or None, and what was said on standard error."""
        printed, said = process.communicate(timeout=PATIENCE)
        assert process.returncode == code, said
        assert "Traceback" not in said
        return json.loads(printed) if printed else None, said

    def events(self, kind):
        journal = self.run / "journal.jsonl"
        lines = journal.read_text().split("\n")[:-1] if journal.exists() else []
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    def wait_for_results(self, process, count):
        deadline = time.monotonic() + PATIENCE
        # Once the table of trials is written, no further result will come.
        table = self.run / "trials.csv"
        while len(self.events("finish")) < count and process.poll() is None and not table.exists():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def kill_at_random(self, random):
        """Resume, and kill -9 a moment after up to three more results; returns whether it was in time."""
        before = self.events("finish")
        process = self.start("--resume")
        self.wait_for_results(process, len(before) + random.randrange(4))
        time.sleep(
            random.uniform(0, 0.4) if len(self.events("finish")) > len(before) else random.uniform(0, 6)
        )
        in_time = process.poll() is None
        if in_time:
            workers = process.children(recursive=True)
            process.kill()
            assert all(has_ended(worker) for worker in workers)
        process.communicate()
        assert self.events("finish")[: len(before)] == before
        return in_time

    def record(self):
        """All that a search decided and measured, without the times."""
        assert max(Counter(event["trial"] for event in self.events("finish")).values()) == 1
        rows = csv.DictReader((self.run / "trials.csv").read_text().splitlines())
        summary = json.loads((self.run / "summary.json").read_text())
        return {
            "results": [(event["trial"], event["score"]) for event in self.events("finish")],
            "candidates": [row | {"seconds": None} for row in rows],
            "summary": summary | dict.fromkeys(["run", "seconds", "strategy_seconds", "frontier"]),
        }


def has_ended(process):
    deadline = time.monotonic() + 60
    try:
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        pass
    return True
