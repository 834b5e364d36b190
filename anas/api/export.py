"""`anas export`: a model for use where anas is not installed."""

import json
import os
from functools import partial
from pathlib import Path

import numpy as np

from anas.ensemble.frontier import frontier_manifest
from anas.errors import AnasError
from anas.families.base import Family
from anas.families.registry import Families
from anas.families.transformers.untrained import UntrainedEncoder
from anas.features.feeder import Feeder
from anas.model.exporting import write_export
from anas.model.manifest import Manifest, Member
from anas.model.matcher import opening
from anas.model.sentence_transformer import write_sentence_transformer
from anas.model.transformer_scorer import SETTINGS
from anas.runs.folder import RunFolder
from anas.training.loading import warm_up


def export(model: Path, out: Path, frontier: int | None) -> None:
    """Write a model folder with the code that feeds its members. `frontier` picks one of a run's models."""
    with opening(model) as folder:
        manifest, members = _chosen(model, folder, frontier)
        write_export(
            out, manifest, model=folder, members=members, complete=partial(_add_graphs, manifest, members)
        )


def export_sentence_transformer(model: Path, out: Path, frontier: int | None) -> float:
    """Write a model's fine-tuned bi-encoder as a folder that Sentence Transformers loads.

    Returns the least cosine at which two texts are duplicates.
    """
    with opening(model) as folder:
        manifest, members = _chosen(model, folder, frontier)
        member = _fine_tuned_bi_encoder(manifest, members)
        return write_sentence_transformer(out, manifest, member, model=folder, members=members)


def _chosen(model: Path, folder: Path, frontier: int | None) -> tuple[Manifest, Path]:
    """The manifest to export, and the folder of its members' files."""
    if frontier is None:
        return Manifest.load(folder), folder
    members = RunFolder(model).finalists
    return frontier_manifest(members, frontier), members


def _fine_tuned_bi_encoder(manifest: Manifest, members: Path) -> Member:
    advice = ""
    for member in manifest.members:
        if member.blueprint["family"] == UntrainedEncoder.name:
            advice = f" Its encoder is {member.blueprint['model']} as published, which needs no export."
        elif member.scorer == "transformer" and _layout(members, member) == "alone":
            return member
    families = ", ".join(dict.fromkeys(member.blueprint["family"] for member in manifest.members))
    raise AnasError(
        f"--format sentence-transformers needs a fine-tuned bi-encoder, and this model has only {families}."
        f"{advice} Search with --families bi-encoder for one."
    )


def _layout(members: Path, member: Member) -> str:
    return str(json.loads((members / (member.name + SETTINGS)).read_bytes())["reading"]["layout"])


def _add_graphs(manifest: Manifest, members: Path, target: Path) -> None:
    """Those that JAX could not write. Each is checked on texts of the model's own vocabulary."""
    lacking = [member for member in manifest.parts if not (members / f"{member.name}.onnx").exists()]
    if not lacking:
        return
    os.environ["KERAS_BACKEND"] = "tensorflow"
    warm_up()
    import anas.families.keras_classes  # noqa: F401

    feeder = Feeder.load(target)
    random = np.random.default_rng(0)
    texts = [
        " ".join(random.choice(feeder.featurizer.words[:1000], size)) for size in random.integers(1, 20, 128)
    ]
    prepared = feeder.prepare(list(zip(texts[::2], texts[1::2], strict=True)))
    for member in lacking:
        family = Families().get(member.blueprint["family"], Family)
        (target / f"{member.name}.onnx").write_bytes(family.missing_graph(members / member.name, prepared))
