"""Workers on this machine."""

import math
from functools import partial

from anas.tools.cores import multiplies_bfloat16
from anas.tools.wording import counted
from anas.workers import hardware
from anas.workers.contract import Routine
from anas.workers.gpus import choose_gpus
from anas.workers.pool import Workers
from anas.workers.process import WorkerProcess

GPU_SPEED = 50.0
"""A cautious guess. It only decides which candidates are worth starting."""
BFLOAT16_GAIN = 4.0
"""How many times as fast a transformer trains on cores that multiply bfloat16."""
SCALING = 0.7
"""The power of its cores with which one training's speed grows."""


def processor_speed(cores: int) -> float:
    """That of up to so many of this machine's cores, against the one core of a family's `cost`."""
    return hardware.core_speed() * math.pow(min(cores, hardware.usable_cores()), SCALING)


class LocalWorkers(Workers):
    def __init__(self, *, count: int | None, device: str, routine: Routine, cores_each: int = 1) -> None:
        super().__init__(check_seconds=0.1)
        gpus = choose_gpus(device)
        cores = hardware.usable_cores()
        places = cores if gpus else cores // cores_each
        count = count or hardware.default_count(cores=places, memory=hardware.usable_memory(), gpus=len(gpus))
        self._on_gpu = bool(gpus)
        self._place = counted(min(count, len(gpus)), "GPU") if gpus else "the CPU"
        # Under the lock, so that a worker that fails at once is not taken for the last one.
        with self._lock:
            for index in range(count):
                environment = hardware.worker_environment(
                    threads=max(1, cores // count),
                    gpu=gpus[index % len(gpus)] if gpus else None,
                    fine_tunes=cores_each > 1,
                )
                self._enlist(f"worker {index + 1}", partial(WorkerProcess, routine, environment))

    def speed(self, cores_each: int) -> float:
        if self._on_gpu:
            return GPU_SPEED
        return processor_speed(cores_each) * (BFLOAT16_GAIN if multiplies_bfloat16() else 1)

    @property
    def on_gpu(self) -> bool:
        return self._on_gpu

    @property
    def description(self) -> str:
        return f"{counted(self.size, 'worker')} on {self._place}"
