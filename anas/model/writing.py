"""Writing a model folder."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from anas.model.manifest import SUFFIXES, Manifest
from anas.tools.files import replacing


def write_model(
    folder: Path, manifest: Manifest, networks: Path, save_features: Callable[[Path], None]
) -> None:
    """`networks` holds the members' files; `save_features` writes what turns texts into their inputs."""
    with replacing(folder) as scratch:
        scratch.mkdir()
        save_features(scratch)
        for member in manifest.members:
            for name in (f"{member.name}{suffix}" for suffix in SUFFIXES):
                if not name.endswith(".onnx") or (networks / name).exists():
                    shutil.copyfile(networks / name, scratch / name)
        needed = sorted(file for file in scratch.iterdir() if file.suffix != ".keras")
        replace(manifest, sizes={file.name: file.stat().st_size for file in needed}).save(scratch)
