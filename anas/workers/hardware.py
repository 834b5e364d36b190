"""What this machine can carry, and the environment that gives a worker its share."""

import os
import platform
import subprocess
import sys
from ctypes.util import find_library
from importlib.metadata import distributions
from itertools import takewhile
from pathlib import Path, PurePosixPath

import psutil

from anas.errors import AnasError

DEVICES = ("auto", "cpu", "gpu")
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1", "JAX_PLATFORMS": "cpu"}
WORKER_BYTES = 1_500_000_000
COORDINATOR_BYTES = 1_000_000_000
_THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
)


def check_device(device: str) -> None:
    if device not in DEVICES:
        raise AnasError(f'--device must be auto, cpu or gpu, but is "{device}".')


def use_device(device: str, backend: str = "tensorflow") -> None:
    """Apply `--device` to this process. Call it before Keras is imported."""
    gpus = choose_gpus(device, backend)
    os.environ.update(_gpu_environment(gpus[0] if gpus else None))


def default_count(*, cores: int, memory: int, gpus: int) -> int:
    """One worker for each GPU, or else for each core, as far as the memory goes."""
    return max(1, min(gpus or cores, cores, (memory - COORDINATOR_BYTES) // WORKER_BYTES))


def worker_environment(*, threads: int, gpu: str | None) -> dict[str, str]:
    """This process's environment, with a worker's share in the variables that libraries read as they load."""
    shares = dict.fromkeys(_THREAD_VARIABLES, str(threads))
    # A search needs one trace for many networks, and the ONNX exporter.
    backend = {"KERAS_BACKEND": "tensorflow", "TF_NUM_INTEROP_THREADS": "1"}
    return {**os.environ, **shares, **backend, **_gpu_environment(gpu)}


def _gpu_environment(gpu: str | None) -> dict[str, str]:
    # Without growth, the first process on a GPU takes all of its memory.
    return {"CUDA_VISIBLE_DEVICES": gpu, "TF_FORCE_GPU_ALLOW_GROWTH": "true"} if gpu else NO_GPU


def usable_cores() -> int:
    """Cores, within this process's affinity and its container's quota."""
    import loky

    return int(loky.cpu_count())


def usable_memory(root: Path = Path("/")) -> int:
    """Free bytes, within the limit of a container or a batch job."""
    limits = [int(psutil.virtual_memory().available)]
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers not in ("", "memory"):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        own = PurePosixPath(group.lstrip("/"))
        for level in [own, *own.parents]:
            if (limit := _read(root / "sys/fs/cgroup" / controllers / level / name)).isdigit():
                limits.append(int(limit))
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


def gpu_names() -> list[str]:
    return _ask_the_driver("name")


def choose_gpus(device: str, backend: str = "tensorflow") -> list[str]:
    """The GPUs that `device` asks for, as `CUDA_VISIBLE_DEVICES` names them."""
    check_device(device)
    if device == "cpu":
        return []
    gpus = _visible_gpus()
    if gpus and (backend == "jax" or _tensorflow_has_cuda()):
        return gpus
    if device == "auto":
        return []
    if gpus:
        raise AnasError(
            "--device gpu: TensorFlow needs Linux and the CUDA libraries to use a GPU. "
            'In your clone of anas, run pip install ".[gpu]", or use --device cpu.'
        )
    raise AnasError(
        "--device gpu: found no NVIDIA GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu."
    )


def _ask_the_driver(field: str) -> list[str]:
    command = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader"]
    try:
        return subprocess.run(
            command, capture_output=True, check=True, text=True, timeout=30
        ).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return []


def _visible_gpus() -> list[str]:
    present, chosen = _ask_the_driver("uuid"), os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is None or not present:
        return present
    # CUDA reads the list up to the first entry that names no device, such as -1.
    valid = [str(index) for index in range(len(present))]
    names = (name.strip() for name in chosen.split(","))
    return list(takewhile(lambda name: name in valid or name.startswith(("GPU-", "MIG-")), names))


def _tensorflow_has_cuda() -> bool:
    """Judged from what is installed, since asking TensorFlow would mean importing it."""
    packages = (package.metadata["Name"] or "" for package in distributions())
    return sys.platform == "linux" and (
        any(name.replace("_", "-").startswith("nvidia-cudnn") for name in packages)
        or find_library("cudnn") is not None
    )
