"""Timing a model's members on each device of this machine."""

import logging
import os
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from anas.errors import AnasError
from anas.families.base import Family
from anas.families.networks.words import PAPER_EPOCHS
from anas.runs.jobs import Budget, Training
from anas.speed.member import MemberTimes, time_member
from anas.speed.process import CallError, KerasProcess, keras_process
from anas.tools.notices import step
from anas.training.loading import device_names
from anas.training.recipe import batch_for
from anas.workers.gpus import NO_GPU

log = logging.getLogger(__name__)


def whole_training(member: Family, pairs: int, epochs: int | None, *, as_in_a_search: bool) -> Training:
    """The job that `anas train` would give it, on so many pairs."""
    budget = (epochs or member.recipe.epochs or PAPER_EPOCHS) * pairs
    batch_size = min(member.recipe.batch_size, batch_for(budget)) if as_in_a_search else None
    return Training(candidate=member.candidate, budget=Budget(pairs=budget, batch_size=batch_size), seed=0)


@dataclass(frozen=True, kw_only=True)
class Trainings:
    """What is timed on each device."""

    members: Sequence[Family]
    jobs: Sequence[Training]
    """One for each member."""
    data: Path
    """The saved corpus, with the user's own families."""
    repeats: int
    seconds: float
    """On each device, for all members."""
    exports: bool
    """Whether the CPU exports what it has trained."""

    def time_on_each_device(self) -> tuple[dict[str, list[MemberTimes]], dict[str, str]]:
        """The times by device, the CPU first, and the error of each device on which training failed."""
        times: dict[str, list[MemberTimes]] = {}
        failures = {}
        with closing(_processes()) as processes:
            for device, process in processes:
                try:
                    times[device] = self._time_on(device, process, exports=self.exports and not times)
                except CallError as error:
                    if not times:
                        raise AnasError(f"training failed on {device}: {error}") from None
                    log.warning(f"Leaving out {device}, where training failed: {error}")
                    failures[device] = str(error)
        return times, failures

    def _time_on(self, device: str, process: KerasProcess, *, exports: bool) -> list[MemberTimes]:
        seconds = self.seconds / len(self.jobs)
        timer = partial(time_member, repeats=self.repeats, seconds=seconds, exports=exports)
        times = []
        for number, (member, job) in enumerate(zip(self.members, self.jobs, strict=True), 1):
            with step(f"Timing member {number} of {len(self.jobs)} ({member.name}) on {device}"):
                times.append(process.call(partial(timer, job, self.data, device)))
        return times


def _processes() -> Generator[tuple[str, KerasProcess], None, None]:
    """Each device in turn, the CPU first, with a process that lasts until the next one is asked for."""
    with keras_process(os.environ) as process:
        with step("Looking for devices"):
            devices = process.call(device_names)
        if len(devices) == 1:
            yield devices[0], process
            return
    for device in devices:
        # A process that sees a GPU would train the GPU's way.
        with keras_process(os.environ | NO_GPU if device.startswith("cpu") else os.environ) as process:
            yield device, process
