"""`anas benchmark`: how fast each device of this machine trains a network and answers with it."""

import logging
import os
import platform
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any, TypeVar

from anas.dataset.dataset import Dataset, DataSettings
from anas.errors import AnasError
from anas.families.config import load_config
from anas.families.networks.base import NetworkFamily
from anas.families.networks.words import PAPER_EPOCHS
from anas.families.registry import Families
from anas.tools.clock import Stopwatch
from anas.training.loading import backend_name, device_names, warm_up
from anas.workers.gpus import NO_GPU, choose_gpus, gpu_names
from anas.workers.hardware import processor_name, usable_cores

if TYPE_CHECKING:
    from anas.families.networks.speed import Timings

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")


def benchmark(data: DataSettings, *, config: str, epochs: int | None, repeats: int) -> dict[str, Any]:
    """Times one epoch to warm up and `repeats` more. A longer whole training is projected from those."""
    clock, found = Stopwatch(), load_config(config, Families())
    network = next((each for each in found.members if isinstance(each, NetworkFamily)), None)
    if network is None:
        raise AnasError(f"{config} holds no word network and no feature network, and only those are timed.")
    epochs = epochs or network.epochs or PAPER_EPOCHS
    corpus = Dataset.read(replace(data, encoder="none"), clock).encode(clock, wide=found.wide).corpus
    names, rows = _apart(device_names), []
    if not choose_gpus("auto", backend_name()):
        log.info("Found no GPU to use, so only the CPU is measured.")
    if found.model:
        log.info("Timing the model's first network, without a sentence encoder.")
    with tempfile.TemporaryDirectory() as folder:
        corpus.save(Path(folder))
        for name in names:
            log.info(f"Timing {name}: {1 + repeats} epochs of {len(corpus.train):,} pairs.")
            try:
                timings = _apart(_measure, name, network, Path(folder), 1 + repeats, epochs)
                rows.append(_row(name, timings, epochs))
            except Exception as error:  # Each backend has errors of its own, and a process may be killed.
                if not rows:
                    raise AnasError(f"training failed on {name}: {error}") from None
                log.warning(f"Leaving out {name}, where training failed: {error}")
    cpu, backend = rows[0], backend_name()
    for row in rows:
        row["times_the_cpu"] = round(cpu["epoch_seconds"] / row["epoch_seconds"], 2)
    return {
        "devices": rows,
        "pairs": len(corpus.train),
        "epochs": epochs,
        "blueprint": network.candidate.to_dict(),
        "hardware": {"processor": processor_name(), "cores": usable_cores(), "gpus": gpu_names()},
        "backend": backend,
        "versions": {"python": platform.python_version(), **{p: version(p) for p in ("keras", backend)}},
    }


def _row(device: str, timings: "Timings", epochs: int) -> dict[str, Any]:
    measured, warm = timings.epochs[:epochs], timings.epochs[1:]
    answers = {str(size): [1000 * each for each in seconds] for size, seconds in timings.answers.items()}
    return {
        "device": device.removesuffix(":0"),
        "compile_seconds": round(timings.first_call, 2),
        "epoch_seconds": round(median(warm), 4),
        "epoch_seconds_range": _range(warm),
        "training_seconds": round(sum(measured) + (epochs - len(measured)) * median(warm), 1),
        "training_is_projected": epochs > len(measured),
        "latency_ms": {size: round(median(each), 3) for size, each in answers.items()},
        "latency_ms_range": {size: _range(each) for size, each in answers.items()},
    }


def _range(values: Sequence[float]) -> list[float]:
    return [round(min(values), 4), round(max(values), 4)]


def _apart(function: Callable[..., Answer], *arguments: object) -> Answer:
    """In a new process, so that no device inherits another's memory or compiled code."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _measure(device: str, network: NetworkFamily, data: Path, timed_epochs: int, epochs: int) -> "Timings":
    if device.startswith("cpu"):
        os.environ.update(NO_GPU)
    warm_up()
    from anas.families.networks.speed import measure

    return measure(device, network, data, timed_epochs, epochs)
