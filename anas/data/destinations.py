"""Whether a file that the user names may be written."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from anas.data.unpack import STANDARD_INPUT
from anas.errors import AnasError
from anas.tools.files import check_writable

_STORED_SUFFIXES = (".keras", ".npy", ".npz", ".onnx", ".safetensors")
_RUN_FILES = (
    *("answers.json", "best.json", "journal.jsonl", "settings.json", "space.json", "summary.json"),
    *("trials.csv", "frontier.json"),
)


def check_destination(path: Path, *sources: object, option: str = "--output") -> None:
    """Refuse, before any work, a file that cannot be written, or whose loss nobody can have meant."""
    if not path.parent.is_dir():
        raise AnasError(f"{option}: there is no folder {path.parent}.")
    if path.exists() and not path.is_file():
        raise AnasError(f"{option}: {path} is not a regular file.")
    if any(_is_same_file(path, source) for source in sources):
        raise AnasError(f"{option}: {path} is the input, which anas never writes over. Choose another name.")
    if path.exists() and _is_stored_by_anas(path.resolve()):
        raise AnasError(f"{option}: {path} is part of a model, a run or an index. Choose another name.")
    try:
        check_writable(path)
    except OSError as error:
        raise AnasError(f"{option}: can't write {path}: {error.strerror}.") from None


def _is_same_file(path: Path, source: object) -> bool:
    with suppress(OSError):
        if source == STANDARD_INPUT:
            return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
        return isinstance(source, str | Path) and path.samefile(source)
    return False


def _is_stored_by_anas(path: Path) -> bool:
    if path.suffix in _STORED_SUFFIXES or path.name == "index.zip":
        return True
    folders = path.parents[:2]
    if path.name in _RUN_FILES and any((folder / "journal.jsonl").exists() for folder in folders):
        return any((folder / "settings.json").exists() for folder in folders)
    for manifest in filter(Path.is_file, (folder / "manifest.json" for folder in folders)):
        content = manifest.read_bytes()
        name = path.relative_to(manifest.parent).as_posix()
        if b'"members"' in content and (path == manifest or os.fsencode(f'"{name}"') in content):
            return True
    return False
