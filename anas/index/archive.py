"""index.zip, which names every other part of an index folder and holds what was learned from its texts.

A part is complete before an archive names it. Renaming a new archive over the old one therefore replaces
the whole index in one step.
"""

import json
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.errors import AnasError
from anas.model.manifest import DEFAULT_INFLUENCE
from anas.retrieval.digests import folder_digest
from anas.tools.files import SCRATCH_PREFIX, check_writable, replacing

FORMAT = 3
ARCHIVE_FILE = "index.zip"
LOCK_FILE = ".lock"
_PART = re.compile(r"(model|encoder)-[0-9a-f]{16}|texts-[0-9a-f]{16}\.sqlite(-journal)?")


@dataclass(frozen=True)
class Settings:
    format: int = FORMAT
    model: str | None = None
    encoder: str | None = None
    database: str | None = None
    """These three name parts beside the archive. The model may be the encoder too."""
    weight_of_meaning: float = 0
    model_influence: float = DEFAULT_INFLUENCE
    threshold: float | None = None
    group_column: str | None = None
    stored_columns: list[str] = field(default_factory=list)
    boilerplate: list[int] = field(default_factory=list)
    preparation_version: int = 1
    lesson: dict[str, float] = field(default_factory=dict)
    """What a label file has taught."""
    encodes_folded: bool = False
    """Its vectors are of texts without case and accents, as in format 2."""
    scores_by_similarity: bool = False
    """Its threshold was saved in format 2, whose scores were no probabilities."""

    @property
    def other_columns(self) -> list[str]:
        """Those of a table that it keeps beside the text."""
        return [*filter(None, [self.group_column]), *self.stored_columns]

    def untuned(self) -> "Settings":
        """Without what was tuned for its model and its encoder, which does not hold for others."""
        return replace(self, threshold=None, lesson={}, scores_by_similarity=False)

    @property
    def parts(self) -> list[str]:
        return [part for part in (self.model, self.encoder, self.database) if part is not None]


def damaged(folder: Path, cause: object) -> AnasError:
    return AnasError(
        f"the index in {folder} is damaged: {cause}. Delete it and make it again with anas index."
    )


def is_index(folder: Path) -> bool:
    return (folder / ARCHIVE_FILE).is_file()


@contextmanager
def reading(folder: Path) -> Iterator[tuple[Settings, zipfile.ZipFile]]:
    if not is_index(folder):
        cause = f"it has no {ARCHIVE_FILE}" if folder.is_dir() else "there is no such folder"
        raise AnasError(f"{folder} is not an index: {cause}. Make one with anas index --data FILE --out DIR.")
    with (folder / ARCHIVE_FILE).open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            yield _settings(json.loads(archive.read("index.json")), folder), archive
        except (AnasError, MemoryError):
            raise
        except Exception as error:  # zipfile and NumPy have a dozen ways to refuse damaged bytes.
            raise damaged(folder, error) from None


def _settings(manifest: dict[str, Any], folder: Path) -> Settings:
    version = manifest["format"]
    if version > FORMAT:
        raise AnasError(
            f"{folder} has index format {version}, and this anas reads up to {FORMAT}. Upgrade anas."
        )
    # Format 2 has the model's influence under the key "model_say".
    renamed = {"model_influence" if key == "model_say" else key: value for key, value in manifest.items()}
    settings = Settings(**renamed)
    if not all(map(_PART.fullmatch, settings.parts)) or (settings.database is None) != (version == 1):
        raise ValueError(f"{settings.parts} are not the names of its parts")
    if version == 2:
        return replace(settings, encodes_folded=True, scores_by_similarity=settings.threshold is not None)
    return settings


def write(folder: Path, settings: Settings, centroids: NDArray[np.float32]) -> None:
    with replacing(folder / ARCHIVE_FILE) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(zipfile.ZipInfo("index.json"), json.dumps(asdict(settings)))
        with archive.open("centroids.npy", "w") as member:
            np.save(member, centroids)


def tidy(folder: Path) -> None:
    """Remove the parts that the archive does not name, and what an interrupted update left."""
    parts = []
    if is_index(folder):
        with reading(folder) as (settings, _):
            parts = settings.parts
    for path in folder.iterdir():
        if _is_ours(path) and path.name.removesuffix("-journal") not in parts:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()


def check_destination(folder: Path) -> None:
    # Another writer may be making the folder and then its archive, so they are looked for in that order.
    if folder.exists() and not (_is_free(folder) or is_index(folder)):
        raise AnasError(f"{folder} exists and is not an index. Name an index, or a new or empty folder.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other writers waiting. The folder stays even after a failure, since they wait on a file in it."""
    from filelock import FileLock

    check_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK_FILE):
        check_writable(folder / ARCHIVE_FILE)
        try:
            yield
        finally:
            tidy(folder)


def keep(folder: Path, kind: str, save: Callable[[Path], object]) -> str:
    """Have `save` make a folder inside the index, and return its name, which is also its checksum."""
    draft = folder / f"{SCRATCH_PREFIX}{kind}"
    shutil.rmtree(draft, ignore_errors=True)
    save(draft)
    name = f"{kind}-{folder_digest(draft)}"
    # A copy that is already there is replaced, which mends one that was damaged.
    with replacing(folder / name) as scratch:
        draft.rename(scratch)
    return name


def checked_part(folder: Path, name: str) -> Path:
    if not name.endswith(folder_digest(folder / name)):
        raise ValueError(f"{name} is missing, or does not have its checksum")
    return folder / name


def _is_free(folder: Path) -> bool:
    return folder.is_dir() and all(
        path.name in (LOCK_FILE, "lost+found") or _is_ours(path) for path in folder.iterdir()
    )


def _is_ours(path: Path) -> bool:
    return path.name.startswith(SCRATCH_PREFIX) or bool(_PART.fullmatch(path.name))
