"""Files and folders that are written whole or not at all."""

import ctypes
import errno
import hashlib
import json
import os
import secrets
import shutil
import signal
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import current_thread, main_thread

from anas.errors import AnasError

SCRATCH_PREFIX = ".partial-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path; the file or folder written there becomes `path` if the block succeeds.

    What was at `path` passes on its mode. An error in writing names `path`.
    """
    target = path.resolve()
    # An empty folder is filled where it stands, since it may be a mount point or somebody's current folder.
    in_place = is_empty_folder(target)
    with _scratch_folder(path, target if in_place else target.parent) as folder:
        scratch = folder / (path.name or target.name)
        yield scratch
        for file in filter(Path.is_file, [scratch, *scratch.rglob("*")]):
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        if in_place and scratch.is_dir():
            _move_entries(scratch, target)
            return
        _pass_on_modes(target, scratch)
        if scratch.is_dir() and target.is_dir():
            _exchange(scratch, target)
        else:
            scratch.replace(target)
        _sync_folder(target.parent)


def check_writable(path: Path) -> None:
    """Refuse now what `replacing(path)` would refuse after the work. Missing folders count as made."""
    target = path.resolve()
    with _scratch_folder(path, next(place for place in (target, *target.parents) if place.is_dir())):
        pass


def remove_leftovers(path: Path) -> None:
    """What killed processes left of their writes to the file `path`. None may be under way."""
    for leftover in path.resolve().parent.glob(f"{_scratch_stem(path)}*"):
        shutil.rmtree(leftover, ignore_errors=True)


def is_empty_folder(path: Path) -> bool:
    """A newly formatted volume counts, as does a folder with only the remains of an interrupted write."""
    return path.is_dir() and all(
        entry.name == "lost+found" or entry.name.startswith(SCRATCH_PREFIX) for entry in path.iterdir()
    )


def write_json(path: Path, content: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _scratch_stem(path: Path) -> str:
    return f"{SCRATCH_PREFIX}{zlib.crc32(os.fsencode(path.resolve().name)):08x}-"


@contextmanager
def _scratch_folder(path: Path, place: Path) -> Iterator[Path]:
    # A rename ignores a file's mode, and so does the superuser.
    if path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise AnasError(f"{path} is read-only. Make it writable, or choose another name.")
    folder = place / f"{_scratch_stem(path)}{secrets.token_hex(4)}"
    try:
        with _sigterm_unwinds():
            # Private on Unix. Given exactly 0o700, as by mkdtemp, Windows keeps the result private for good.
            folder.mkdir(0o1700)
            yield folder
    except OSError as error:
        if error.errno in _NO_ROOM or str(error.filename).startswith(str(folder)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        # NumPy reports a short write with no error number.
        if error.errno is None and shutil.disk_usage(place).free < 1 << 20:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path)) from None
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _sigterm_unwinds() -> Iterator[None]:
    """By default SIGTERM ends a process with no cleaning up. A program's own handler is left alone."""
    if current_thread() is not main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _sync_folder(folder: Path) -> None:
    """So that a rename outlasts a power cut. Windows and some file systems have no way to do it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _pass_on_modes(old: Path, new: Path) -> None:
    if not old.exists() or old.is_dir() != new.is_dir():
        return
    for entry in new.iterdir() if new.is_dir() else ():
        _pass_on_modes(old / entry.name, entry)
    status = old.stat()
    # Only the superuser may give a file away, and some file systems have no modes.
    for owner in ((-1, status.st_gid), (status.st_uid, -1)) if sys.platform != "win32" else ():
        with suppress(OSError):
            os.chown(new, *owner)
    with suppress(OSError):
        shutil.copymode(old, new)


def _move_entries(source: Path, target: Path) -> None:
    entries = sorted(source.iterdir())
    try:
        for entry in entries:
            entry.rename(target / entry.name)
    except BaseException:
        for entry in entries:
            if not entry.exists():
                (target / entry.name).rename(entry)
        raise


def _exchange(new: Path, old: Path) -> None:
    """In one step on Linux. Elsewhere it takes two renames, and an interruption between them is undone."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if rename and rename(_AT_FDCWD, bytes(new), _AT_FDCWD, bytes(old), _RENAME_EXCHANGE) == 0:
        return
    aside = new.with_name(f"{new.name}.old")
    try:
        old.rename(aside)
        new.rename(old)
    finally:
        if not old.exists():
            aside.rename(old)
