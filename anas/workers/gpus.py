"""The machine's GPUs, and the environment that gives a process one of them or none."""

import logging
import os
import subprocess
import sys
from itertools import takewhile

from anas.errors import AnasError

log = logging.getLogger(__name__)

DEVICES = ("auto", "cpu", "gpu")
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1", "JAX_PLATFORMS": "cpu"}
_PROBES = {
    "tensorflow": "import tensorflow; assert tensorflow.config.list_physical_devices('GPU')",
    "jax": "import jax; assert jax.devices('gpu')",
}
_INSTALL_LINES = {
    "tensorflow": 'in your clone of anas, pip install ".[gpu]"',
    "jax": 'pip install "jax[cuda]"',
}


def check_device(device: str) -> None:
    if device not in DEVICES:
        raise AnasError(f'--device must be auto, cpu or gpu, but is "{device}".')


def use_device(device: str, backend: str = "tensorflow") -> None:
    """Apply `--device` to this process. Call it before Keras is imported."""
    os.environ.update(gpu_environment(next(iter(choose_gpus(device, backend)), None)))


def gpu_environment(gpu: str | None) -> dict[str, str]:
    # Without growth, the first process on a GPU takes all of its memory.
    return {"CUDA_VISIBLE_DEVICES": gpu, "TF_FORCE_GPU_ALLOW_GROWTH": "true"} if gpu else NO_GPU


def gpu_names() -> list[str]:
    return _ask_the_driver("name")


def choose_gpus(device: str, backend: str = "tensorflow") -> list[str]:
    """The GPUs that `device` asks for, as `CUDA_VISIBLE_DEVICES` names them."""
    check_device(device)
    gpus = [] if device == "cpu" else _visible_gpus()
    if not gpus and device == "gpu":
        raise AnasError(
            "--device gpu: found no NVIDIA GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES, or leave it out."
        )
    # In another process, since this one may never import the backend.
    if gpus and subprocess.run([sys.executable, "-c", _PROBES[backend]], capture_output=True).returncode:
        trouble = (
            f"{backend} cannot use the GPU. It needs Linux and its CUDA libraries: {_INSTALL_LINES[backend]}."
        )
        if device == "gpu":
            raise AnasError(f"--device gpu: {trouble}")
        log.warning(f"Going on with the CPU, since {trouble}")
        return []
    return gpus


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
