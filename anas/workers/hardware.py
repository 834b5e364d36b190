"""What this machine can carry, and the environment that gives a worker its share."""

import os
import platform
import timeit
from pathlib import Path, PurePosixPath

import psutil

from anas.tools.cores import usable_cores as usable_cores
from anas.workers.gpus import gpu_environment

WORKER_BYTES = 1_500_000_000
COORDINATOR_BYTES = 1_000_000_000
USUAL_OPERATIONS_A_SECOND = 5e10
_CGROUP_1 = "memory.limit_in_bytes", "memory.usage_in_bytes", "total_{}_file"
_CGROUP_2 = "memory.max", "memory.current", "{}_file"
_THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


def default_count(*, cores: int, memory: int, gpus: int) -> int:
    """One worker for each GPU, or else for each core, as far as the memory goes."""
    return max(1, min(gpus or cores, cores, (memory - COORDINATOR_BYTES) // WORKER_BYTES))


def worker_environment(*, threads: int, gpu: str | None, fine_tunes: bool = False) -> dict[str, str]:
    """This process's environment, with a worker's share in the variables that libraries read as they load."""
    shares = dict.fromkeys(_THREAD_VARIABLES, str(threads))
    # A transformer runs two parts of a batch at once. With a core for each, sharing operations only costs.
    shares["TF_NUM_INTEROP_THREADS"] = str(min(threads, 2))
    shares["TF_NUM_INTRAOP_THREADS"] = str(1 if fine_tunes and threads == 2 else threads)
    # A search needs one trace for many networks, and the ONNX exporter.
    return {**os.environ, **shares, "KERAS_BACKEND": "tensorflow", **gpu_environment(gpu)}


def core_speed() -> float:
    """Of one core's matrix products, against the core of a family's `cost`."""
    import numpy as np
    from threadpoolctl import threadpool_limits

    matrix = np.ones((384, 384), np.float32)
    with threadpool_limits(1):
        seconds = min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=20))
    return 2 * len(matrix) ** 3 / seconds / USUAL_OPERATIONS_A_SECOND


def usable_memory(root: Path = Path("/")) -> int:
    """Free bytes, within the limit of a container or a batch job."""
    limits = [int(psutil.virtual_memory().available)]
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers not in ("", "memory"):
            continue
        limit_file, usage_file, cache_key = _CGROUP_1 if controllers else _CGROUP_2
        own = PurePosixPath(group.lstrip("/"))
        for level in [own, *own.parents]:
            folder = root / "sys/fs/cgroup" / controllers / level
            limit = _read(folder / limit_file)
            if limit.isdigit():
                figures = dict(line.split() for line in _read(folder / "memory.stat").splitlines())
                # The usage includes cached files, which the kernel drops when it needs room.
                cached = sum(int(figures.get(cache_key.format(kind), 0)) for kind in ("active", "inactive"))
                used = max(0, int(_read(folder / usage_file) or 0) - cached)
                limits.append(max(0, int(limit) - used))
    return min(limits)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8").strip()
    except OSError:
        return ""


def processor_name() -> str:
    lines = (line.partition(":") for line in _read(Path("/proc/cpuinfo")).splitlines())
    names = (name.strip() for key, _, name in lines if key.startswith("model name"))
    return next(names, platform.processor() or platform.machine())
