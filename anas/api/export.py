"""`anas export`: a model folder that can also be used where anas is not installed."""

import os
from functools import partial
from pathlib import Path

import numpy as np

from anas.ensemble.frontier import frontier_manifest
from anas.families.base import Family
from anas.families.registry import Families
from anas.features.feeder import Feeder
from anas.model.exporting import write_export
from anas.model.manifest import Manifest
from anas.model.matcher import opening
from anas.runs.folder import RunFolder
from anas.training.loading import warm_up


def export(model: Path, out: Path, frontier: int | None) -> None:
    with opening(model) as folder:
        manifest, members = Manifest.load(folder), folder
        if frontier is not None:
            members = RunFolder(model).finalists
            manifest = frontier_manifest(members, frontier)
        write_export(
            out, manifest, model=folder, members=members, complete=partial(_add_graphs, manifest, members)
        )


def _add_graphs(manifest: Manifest, members: Path, target: Path) -> None:
    """Those that JAX could not write. Each is checked on texts of the model's own vocabulary."""
    lacking = [member for member in manifest.members if not (members / f"{member.name}.onnx").exists()]
    if not lacking:
        return
    os.environ["KERAS_BACKEND"] = "tensorflow"
    warm_up()
    import anas.families.keras_classes  # noqa: F401

    feeder, random = Feeder.load(target), np.random.default_rng(0)
    texts = [
        " ".join(random.choice(feeder.featurizer.words[:1000], size)) for size in random.integers(1, 20, 128)
    ]
    prepared = feeder.prepare(list(zip(texts[::2], texts[1::2], strict=True)))
    for member in lacking:
        family = Families().get(member.blueprint["family"], Family)
        (target / f"{member.name}.onnx").write_bytes(family.missing_graph(members / member.name, prepared))
