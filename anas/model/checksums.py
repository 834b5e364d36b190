"""Checksums of a model's files. XXH3 is about as quick as reading them, which SHA-256 is not."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from xxhash import xxh3_64

from anas.errors import AnasError


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_64).hexdigest()


def check_files(folder: Path, checksums: Mapping[str, str]) -> None:
    for name, expected in checksums.items():
        if checksum(folder / name) != expected:
            raise AnasError(
                f"the model in {folder} is damaged, or is being replaced: {name} does not match its checksum."
            )
