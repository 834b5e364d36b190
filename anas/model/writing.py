"""Writing a model folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from anas.blueprint import Blueprint
from anas.features.featurizer import Featurizer
from anas.files import replacing
from anas.model.manifest import Manifest, Member


def write_model(
    folder: Path,
    featurizer: Featurizer,
    networks: Sequence[tuple[Blueprint, float, Mapping[str, bytes]]],
    intercept: float,
    threshold: float,
) -> None:
    """Each of `networks` is a blueprint, its weight in the ensemble, and its exported files by suffix."""
    with replacing(folder) as scratch:
        scratch.mkdir()
        featurizer.save(scratch)
        members = []
        for number, (blueprint, weight, files) in enumerate(networks, 1):
            members.append(Member(name=f"member-{number}", weight=weight, blueprint=blueprint.to_dict()))
            for suffix, content in files.items():
                (scratch / f"{members[-1].name}{suffix}").write_bytes(content)
        needed = sorted(file for file in scratch.iterdir() if file.suffix != ".keras")
        sizes = {file.name: file.stat().st_size for file in needed}
        Manifest(members=members, intercept=intercept, threshold=threshold, sizes=sizes).save(scratch)
