"""The index folder: one archive, and the copy of a model that the archive names.

A model's copy is complete before an archive names it, and is never changed. Renaming the new archive
over the old one therefore replaces the whole index in one step.
"""

import hashlib
import json
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from anas.collection.retrievers.postings import Postings
from anas.errors import AnasError
from anas.tools.files import SCRATCH_PREFIX, replacing

FORMAT = 1
ARCHIVE_FILE = "index.zip"
LOCK_FILE = ".lock"
_MODEL_NAME = re.compile(r"model-[0-9a-f]{16}")
_ARRAYS = ("starts", "rows", "weights")


@dataclass(frozen=True, eq=False)
class Contents:
    ids: list[str]
    texts: list[str]
    postings: Postings
    model: str | None
    """The name of the model's folder, beside the archive."""


def read(folder: Path) -> Contents:
    if not (folder / ARCHIVE_FILE).is_file():
        cause = f"it has no {ARCHIVE_FILE}" if folder.is_dir() else "there is no such folder"
        raise AnasError(f"{folder} is not an index: {cause}. Make one with anas index --data FILE --out DIR.")
    with (folder / ARCHIVE_FILE).open("rb") as file:
        try:
            return _unpack(zipfile.ZipFile(file), folder)
        except AnasError:
            raise
        except Exception as error:  # zipfile and NumPy have a dozen ways to refuse damaged bytes.
            raise AnasError(
                f"the index in {folder} is damaged: {error}. Delete it and make it again with anas index."
            ) from None


def _unpack(archive: zipfile.ZipFile, folder: Path) -> Contents:
    manifest = json.loads(archive.read("index.json"))
    if manifest["format"] > FORMAT:
        raise AnasError(
            f"{folder} has index format {manifest['format']}, and this anas reads up to {FORMAT}. "
            "Upgrade anas."
        )
    ids, texts, terms = (json.loads(archive.read(f"{name}.json")) for name in ("ids", "texts", "terms"))
    starts, rows, weights = (np.lib.format.read_array(archive.open(f"{name}.npy")) for name in _ARRAYS)
    sizes_agree = len(ids) == len(texts) and len(starts) == len(terms) + 1
    if not (sizes_agree and starts[-1] == len(rows) == len(weights) and rows.max(initial=-1) < len(ids)):
        raise ValueError("its parts do not fit together")
    if (model := manifest["model"]) is not None and not _MODEL_NAME.fullmatch(model):
        raise ValueError(f"{model!r} is not the name of a model's copy")
    numbers = {term: number for number, term in enumerate(terms)}
    return Contents(ids, texts, Postings(len(ids), numbers, starts, rows, weights), model)


@contextmanager
def updating(folder: Path) -> Iterator[Contents | None]:
    """Keep other writers waiting, and yield what the index holds so far."""
    from filelock import FileLock

    if folder.exists() and not _is_or_may_become_an_index(folder):
        raise AnasError(f"{folder} exists and is not an index. Name an index, or a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK_FILE):
        yield read(folder) if (folder / ARCHIVE_FILE).exists() else None


def keep_model(folder: Path, model: Path) -> str:
    """Copy a model folder into the index, and return the name of the copy."""
    files, digest = sorted(file for file in model.iterdir() if file.is_file()), hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    name = f"model-{digest.hexdigest()[:16]}"
    # A copy that is already there is made again, which mends one that was damaged.
    with replacing(folder / name) as copy:
        copy.mkdir()
        for file in files:
            shutil.copyfile(file, copy / file.name)
    return name


def write(folder: Path, contents: Contents) -> None:
    documents = {
        "index": {"format": FORMAT, "model": contents.model},
        "ids": contents.ids,
        "texts": contents.texts,
        "terms": list(contents.postings.terms),
    }
    with replacing(folder / ARCHIVE_FILE) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, document in documents.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.json"), json.dumps(document))
        for name in _ARRAYS:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, getattr(contents.postings, name))
    for path in folder.iterdir():
        if _is_leftover(path) and path.name != contents.model:
            shutil.rmtree(path, ignore_errors=True)


def _is_leftover(path: Path) -> bool:
    return path.name.startswith(SCRATCH_PREFIX) or bool(_MODEL_NAME.fullmatch(path.name))


def _is_or_may_become_an_index(folder: Path) -> bool:
    """The archive is looked for last, since another writer may be adding it."""
    if not folder.is_dir():
        return False
    is_empty = all(path.name == LOCK_FILE or _is_leftover(path) for path in folder.iterdir())
    return is_empty or (folder / ARCHIVE_FILE).exists()
