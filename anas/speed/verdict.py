"""The benchmark's last sentence: how much faster the GPU is, or why none was timed."""

import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from anas.tools.installation import cuda_install_line

_BACKENDS = {"tensorflow": "TensorFlow", "jax": "JAX"}
NOTICEABLE = 1.1


def verdict(
    devices: Sequence[Mapping[str, Any]], failures: Mapping[str, str], gpus: Sequence[str], backend: str
) -> str:
    """One sentence.

    Args:
        devices: The figures of those that were timed, the CPU first.
        failures: The error of each device on which training failed.
        gpus: The names that NVIDIA's driver lists.
    """
    timed = [row for row in devices if not row["device"].startswith("cpu")]
    if timed:
        return _speed_up(devices[0], max(timed, key=lambda row: row["times_the_cpu"]))
    for device, error in failures.items():
        return f"Only the CPU was timed, since training failed on {device}: {error.rstrip('.')}."
    if sys.platform != "linux":
        return f"No GPU was found: {_BACKENDS[backend]} uses NVIDIA's GPUs on Linux only, WSL included."
    if not gpus:
        return (
            "No GPU was found, since nvidia-smi is missing or lists none: "
            f"if this machine has an NVIDIA GPU, install its driver and run {cuda_install_line(backend)}."
        )
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return f"No GPU was found, since CUDA_VISIBLE_DEVICES hides the {gpus[0]}: unset it."
    return (
        f"No GPU was found by {_BACKENDS[backend]}, though the driver lists the {gpus[0]}: "
        f"for the CUDA libraries, run {cuda_install_line(backend)}."
    )


def _speed_up(cpu: Mapping[str, Any], gpu: Mapping[str, Any]) -> str:
    if not gpu["epoch_seconds"]:
        return "This model is not trained, so a GPU saves no training time."
    ratio = gpu["times_the_cpu"]
    epochs = f"an epoch takes {gpu['epoch_seconds']:,.2f} s in place of {cpu['epoch_seconds']:,.2f} s"
    if ratio < NOTICEABLE:
        return f"The GPU is no faster than the CPU for this model: {epochs}."
    return f"The GPU trains this model {ratio:,.1f} times as fast as the CPU: {epochs}."
