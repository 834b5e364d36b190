"""Writing a model folder."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from anas.model.checksums import checksum
from anas.model.manifest import Manifest
from anas.tools.files import replacing


def write_model(
    folder: Path, manifest: Manifest, members: Path, save_features: Callable[[Path], None]
) -> None:
    """`members` holds the members' files; `save_features` writes what turns texts into their inputs."""
    with replacing(folder) as scratch:
        scratch.mkdir()
        save_features(scratch)
        for file in manifest.files_in(members):
            shutil.copyfile(file, scratch / file.name)
        needed = sorted(file for file in scratch.iterdir() if file.suffix != ".keras")
        sizes = {file.name: file.stat().st_size for file in needed}
        replace(manifest, sizes=sizes, checksums={file.name: checksum(file) for file in needed}).save(scratch)
