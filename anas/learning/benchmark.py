"""A benchmark from end to end: the model, the pairs, each device, and the saved model's answers."""

import platform
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from anas.data import catalogue, hub
from anas.dataset.dataset import Dataset, DataSettings
from anas.dataset.encoding import Encoded
from anas.errors import AnasError
from anas.families.config import Config, load_config
from anas.families.exported import open_export
from anas.families.networks.families import WordNetwork
from anas.features.featurizer import Featurizer
from anas.learning.plugins import families_with
from anas.learning.run_data import data_of_run
from anas.model.manifest import Manifest
from anas.model.matcher import load
from anas.model.voting import Voter
from anas.report import published
from anas.runs.folder import RunFolder
from anas.speed.devices import Trainings, whole_training
from anas.speed.figures import device_figures, with_speed_ups
from anas.speed.prediction import PAIRS_NEEDED, time_saved_model
from anas.speed.verdict import verdict
from anas.tools.clock import Stopwatch
from anas.tools.notices import step
from anas.training.loading import backend_name
from anas.workers.gpus import gpu_names
from anas.workers.hardware import processor_name, usable_cores


def run_benchmark(
    data: DataSettings,
    *,
    config: str,
    plugins: Sequence[Path],
    epochs: int | None,
    repeats: int,
    seconds: float,
) -> dict[str, Any]:
    """Train each member afresh on each device for a while, and return what `anas benchmark --json` prints."""
    backend = backend_name()
    if find_spec(backend) is None:
        line = "Run: pip install jax" if backend == "jax" else "In your clone of anas, run: pip install ."
        raise AnasError(f"this needs {backend}, which is not installed. {line}")
    families = families_with(plugins)
    found = load_config(config, families)
    data = data if data.data else _data_of(config, data)
    # Here, since a device's process shows nothing of a download.
    for name in (name for member in found.members for name in member.downloads):
        hub.locate_model(name, catalogue.Form.WEIGHTS)
    with step("Reading the pairs"):
        dataset = Dataset.read(data, Stopwatch())
        encoded = _encode(dataset, found)
    pairs = len(encoded.corpus.train)
    jobs = [whole_training(each, pairs, epochs, as_in_a_search=bool(found.model)) for each in found.members]

    with tempfile.TemporaryDirectory() as folder:
        encoded.corpus.save(Path(folder))
        if families.own:
            families.share(Path(folder))
        trainings = Trainings(
            members=found.members,
            jobs=jobs,
            data=Path(folder),
            repeats=repeats,
            seconds=seconds,
            exports=not found.model,
        )
        times, failures = trainings.time_on_each_device()
    devices = with_speed_ups([device_figures(name, members) for name, members in times.items()])

    with step("Timing the saved model"):
        model = _saved_model(found, next(iter(times.values()))[0].files, encoded.featurizer)
        some = dataset.pairs.take(np.random.default_rng(0).permutation(len(dataset.pairs))[:PAIRS_NEEDED])
        prediction = time_saved_model(model, some.texts()) if model else None

    members = [
        {
            "family": member.name,
            "description": member.describe(),
            "epochs": job.budget.pairs // pairs,
            "blueprint": member.candidate.to_dict(),
        }
        for member, job in zip(found.members, jobs, strict=True)
    ]
    is_the_papers = found.members == [WordNetwork()] and published.is_quora(dataset.provenance())
    gpus = gpu_names()
    return {
        "config": config,
        "data": data.data if isinstance(data.data, str) else data.name,
        "pairs": pairs,
        "members": members,
        "epochs": members[0]["epochs"],
        "blueprint": members[0]["blueprint"],
        "devices": devices,
        "saved_model": prediction,
        "published_epoch_seconds": published.EPOCH_SECONDS if is_the_papers else None,
        "hardware": {"processor": processor_name(), "cores": usable_cores(), "gpus": gpus},
        "backend": backend,
        "versions": {"python": platform.python_version(), **{p: version(p) for p in ("keras", backend)}},
        "verdict": verdict(devices, failures, gpus, backend),
    }


def _data_of(config: str, data: DataSettings) -> DataSettings:
    """That of the run which `config` is, or lies in."""
    for folder in (Path(config), Path(config).parent) if Path(config).exists() else ():
        if settings := RunFolder(folder).read_settings():
            return replace(data_of_run(settings, data), embeddings=data.embeddings)
    raise AnasError("Give the pairs with --data, or a run with --config.")


def _encode(dataset: Dataset, config: Config) -> Encoded:
    """Without a frozen sentence encoder, whose work is done once and is no part of an epoch."""
    if not config.model:
        needs_glove = isinstance(config.members[0], WordNetwork)
        return dataset.encode(Stopwatch(), wide=config.wide, needs_glove=needs_glove)
    own = Featurizer.load(config.model)
    dataset = replace(dataset, settings=replace(dataset.settings, max_tokens=own.max_tokens))
    encoded = dataset.encode(Stopwatch(), wide=config.wide, needs_glove=False)
    if dataset.settings.embeddings != "auto":
        return encoded
    # Only the size of the vectors bears on the time, so none are downloaded.
    table = np.resize(encoded.corpus.table, (len(encoded.corpus.table), own.table.shape[1]))
    return replace(encoded, corpus=replace(encoded.corpus, table=table))


def _saved_model(config: Config, files: dict[str, bytes], featurizer: Featurizer) -> Voter | None:
    """The model itself, or a blueprint's export. None where JAX could write no ONNX graph."""
    if config.model:
        return None if Manifest.load(config.model).lacking_graphs else load(config.model)
    return open_export(config.members[0], files, featurizer) if ".onnx" in files else None
