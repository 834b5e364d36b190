"""The machine's GPUs, and the environment that gives a process one of them or none."""

import logging
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import takewhile

from anas.errors import AnasError
from anas.tools.installation import cuda_install_line

log = logging.getLogger(__name__)

DEVICES = ("auto", "cpu", "gpu")
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1", "JAX_PLATFORMS": "cpu"}
PROBE_SECONDS = 180
# A listed GPU may still lack kernels, cuBLAS, cuDNN or free memory, so each probe computes on it.
_PROBES = {
    "tensorflow": """
import tensorflow as tf
assert tf.config.list_physical_devices("GPU"), "no GPU is listed"
tf.config.set_soft_device_placement(False)
with tf.device("GPU:0"):
    x = tf.random.normal((2, 8, 8))
    tf.nn.conv1d(tf.sigmoid(x @ x), x, 1, "SAME").numpy()
""",
    "jax": """
import jax
x = jax.device_put(jax.numpy.ones((8, 8)), jax.devices("gpu")[0])
jax.nn.sigmoid(x @ x).block_until_ready()
""",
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
    # In other processes, since this one may never import the backend.
    with ThreadPoolExecutor() as pool:
        failures = dict(zip(gpus, pool.map(partial(_probe, backend), gpus), strict=True))
    working = [gpu for gpu in gpus if failures[gpu] is None]
    if gpus and not working:
        trouble = (
            f"{backend} cannot use the GPU ({failures[gpus[0]]}). "
            f"It needs Linux and its CUDA libraries: {cuda_install_line(backend)}."
        )
        if device == "gpu":
            raise AnasError(f"--device gpu: {trouble}")
        log.warning(f"Going on with the CPU, since {trouble}")
    for gpu in gpus if working else ():
        if failures[gpu] is not None:
            log.warning(f"Going on without the GPU {gpu}, on which {backend} fails ({failures[gpu]}).")
    return working


def _probe(backend: str, gpu: str) -> str | None:
    """Why a first computation on the GPU fails, if it does."""
    environment = {**os.environ, **gpu_environment(gpu), "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    command = [sys.executable, "-c", _PROBES[backend]]
    try:
        done = subprocess.run(command, env=environment, capture_output=True, timeout=PROBE_SECONDS)
    except subprocess.TimeoutExpired:
        return f"no answer in {PROBE_SECONDS} s"
    lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit status {done.returncode}"]
    causes = [line for line in lines if re.match(r"[\w.]+Error\b", line)] or lines
    return causes[-1][:300] if done.returncode else None


def _ask_the_driver(field: str) -> list[str]:
    command = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader"]
    try:
        return subprocess.run(
            command, capture_output=True, check=True, text=True, timeout=30
        ).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return []


def _visible_gpus() -> list[str]:
    present = _ask_the_driver("uuid")
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is None or not present:
        return present
    # CUDA reads the list up to the first entry that names no device, such as -1.
    valid = [str(index) for index in range(len(present))]
    names = (name.strip() for name in chosen.split(","))
    return list(takewhile(lambda name: name in valid or name.startswith(("GPU-", "MIG-")), names))
