"""Files that are written whole or not at all."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SCRATCH_PREFIX = ".partial-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path; the file or flat folder written there becomes `path` if the block succeeds."""
    folder = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=path.parent))
    try:
        scratch = folder / path.name
        yield scratch
        for file in scratch.iterdir() if scratch.is_dir() else [scratch]:
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        if scratch.is_dir() and path.is_dir():
            path.rename(folder / f"{path.name}.old")
        scratch.replace(path)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_json(path: Path, content: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
