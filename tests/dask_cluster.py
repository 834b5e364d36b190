"""A real Dask scheduler and real workers on the loopback interface, for tests and benchmarks.

with DaskCluster(folder) as cluster:
    cluster.add_worker()
    ...  # --cluster {cluster.address}
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil
from distributed import Client

ROOT = Path(__file__).parents[1]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
START_SECONDS = 120


class DaskCluster:
    """`folder` takes the logs and the workers' files. Leaving the context kills every process."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._processes: list[psutil.Popen] = []

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        contact = self._folder / "scheduler.json"
        try:
            self.scheduler = self._start(["scheduler", "--port", "0", "--scheduler-file", str(contact)])
            self._wait_for(self.scheduler, lambda: contact.exists() and contact.read_text().endswith("}"))
        except BaseException:
            self.__exit__()
            raise
        self.address: str = json.loads(contact.read_text())["address"]
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._processes:
            self.kill(process)

    def add_worker(self, *options: str, threads: int = 1, first_on_path: Path | None = None) -> psutil.Popen:
        """Run `dask worker` with any further `options`, and return once it has joined."""
        name = f"worker-{len(self._processes)}"
        arguments = ["worker", self.address, "--name", name, "--nthreads", str(threads), *options]
        worker = self._start([*arguments, "--local-directory", str(self._folder / name)], first_on_path)
        with self.client() as client:
            joined = lambda: client.scheduler_info(n_workers=-1)["workers"].values()  # noqa: E731
            self._wait_for(worker, lambda: any(each["name"] == name for each in joined()))
        return worker

    def client(self) -> Client:
        return Client(self.address, set_as_default=False)

    def kill(self, process: psutil.Popen) -> None:
        """End a process and all that it started, as a power cut would."""
        with suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()

    def _start(self, arguments: list[str], first_on_path: Path | None = None) -> psutil.Popen:
        path = os.pathsep.join(str(entry) for entry in [first_on_path, ROOT] if entry)
        with (self._folder / f"{arguments[0]}-{len(self._processes)}.log").open("wb") as log:
            process = psutil.Popen(
                [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
                cwd=self._folder,
                env=os.environ | {"PYTHONPATH": path},
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self._processes.append(process)
        return process

    def _wait_for(self, process: psutil.Popen, condition) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not condition():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Dask did not start; see the logs in {self._folder}")
            time.sleep(0.1)
