"""Telling one stored model or encoder from another."""

import hashlib
from pathlib import Path

from anas.tools.files import sha256


def folder_digest(folder: Path) -> str:
    """Indexes name their copies by it, from format 1 on."""
    digests = (bytes.fromhex(sha256(file)) for file in sorted(folder.rglob("*")) if file.is_file())
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]
