"""Writing a model folder."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from anas.features.encoder import GRAPH_FILE, TOKENIZER_FILE, SentenceEncoder
from anas.model.card import CARD_FILE, FACTS_FILE
from anas.model.checksums import checksum
from anas.model.manifest import MANIFEST_FILE, Manifest
from anas.tools.files import SCRATCH_PREFIX, replacing

SPARE_PREFIX = "spare-"
_OWN_FILES = (MANIFEST_FILE, CARD_FILE, FACTS_FILE, GRAPH_FILE, TOKENIZER_FILE)


def write_model(
    folder: Path, manifest: Manifest, members: Path, save_features: Callable[[Path], None]
) -> None:
    """Write a model folder, replacing any that is there.

    `members` holds the members' files. `save_features` writes what turns texts into their inputs.
    """
    with replacing(folder) as scratch:
        scratch.mkdir()
        save_features(scratch)
        for file in manifest.files_in(members):
            shutil.copyfile(file, scratch / file.name)
        needed = sorted(file for file in scratch.iterdir() if file.suffix != ".keras")
        sizes = {file.name: file.stat().st_size for file in needed}
        checksums = {file.name: checksum(file) for file in needed}
        replace(manifest, sizes=sizes, checksums=checksums).save(scratch)
        _keep_added_files(folder, scratch)


def save_spare_encoder(encoder: SentenceEncoder, folder: Path) -> None:
    """Save an encoder that only `model.encode` uses.

    Under the usual names it would feed members that trained without it.
    """
    encoder.save(folder)
    for name in (GRAPH_FILE, TOKENIZER_FILE):
        (folder / name).rename(folder / (SPARE_PREFIX + name))


def _keep_added_files(old: Path, new: Path) -> None:
    """Copy the files that a person added to the old model folder, which a longer search replaces."""
    for entry in old.glob("*"):
        is_own = entry.name in _OWN_FILES or entry.name.startswith(
            ("member-", SPARE_PREFIX, SCRATCH_PREFIX, "lost+found")
        )
        if not is_own and not (new / entry.name).exists():
            copy = shutil.copytree if entry.is_dir() else shutil.copy2
            copy(entry, new / entry.name)
