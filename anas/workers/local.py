"""Workers on this machine."""

from functools import partial

from anas.tools.wording import counted
from anas.workers import hardware
from anas.workers.contract import Routine
from anas.workers.gpus import choose_gpus
from anas.workers.pool import Workers
from anas.workers.process import WorkerProcess


class LocalWorkers(Workers):
    def __init__(self, *, count: int | None, device: str, routine: Routine) -> None:
        super().__init__(check_seconds=0.1)
        gpus = choose_gpus(device)
        cores = hardware.usable_cores()
        count = count or hardware.default_count(cores=cores, memory=hardware.usable_memory(), gpus=len(gpus))
        self._place = counted(min(count, len(gpus)), "GPU") if gpus else "the CPU"
        # Under the lock, so that a worker that fails at once is not taken for the last one.
        with self._lock:
            for index in range(count):
                environment = hardware.worker_environment(
                    threads=max(1, cores // count), gpu=gpus[index % len(gpus)] if gpus else None
                )
                self._enlist(f"worker {index + 1}", partial(WorkerProcess, routine, environment))

    @property
    def description(self) -> str:
        return f"{counted(self.size, 'worker')} on {self._place}"
