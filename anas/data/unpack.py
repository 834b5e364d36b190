"""A file's content as a stream of bytes, out of whatever it was packed in."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from anas.errors import AnasError

STANDARD_INPUT = "-"
HEAD_BYTES = 1 << 16
MAX_LAYERS = 3
# Text packs to about a third of its size, so only a decompression bomb comes near this ratio.
MAX_UNPACKED_RATIO = 200
ALWAYS_ALLOWED_BYTES = 256 << 20

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_DAMAGE = (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
_IMPOSTORS = {
    rb"(?is)\s*(<\?xml[^>]*>\s*|<!--.{0,999}?-->\s*){0,9}<(!doctype html|html|head|body)\b": (
        "an HTML page, not data. A download may have saved an error or sign-in page: fetch the raw file"
    ),
    rb"\s*<\?xml\b": "an XML document, perhaps a server's error reply, not data that anas reads",
    rb"version https://git-lfs": "a Git LFS pointer, not the data itself. Run `git lfs pull`",
    rb"(\.\./|/)*(\.git/)?annex/objects/": "a git-annex pointer, not the data itself. Run `git annex get`",
    rb"(?i)([45]\d\d:? [a-z ]{1,40}|(entry )?not found|invalid username or password\.)\s*\Z": (
        "a server's error message, not data. Download the file again"
    ),
    rb"%PDF-": "a PDF document, not data that anas reads",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image, not data that anas reads",
    rb"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected Office file. Save it as xlsx or CSV",
    rb"SQLite format 3\x00": "an SQLite database. Export the table as CSV",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|(?s:.{257})ustar[ \x00]": (
        "an archive that anas does not open (tar, 7z, rar or zstd). Unpack it first"
    ),
    rb"\xba\x16\x4f\x2f": "a fastText model. Use the .vec file that comes with it",
    rb"\x80[\x02-\x05]": "a Python pickle, which anas never loads. Save the data as CSV or Parquet",
}


def display_name(path: str | Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def peek(stream: IO[bytes]) -> bytes:
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    return head


def unpacked_limit(stream: IO[bytes]) -> int:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return max(ALWAYS_ALLOWED_BYTES, MAX_UNPACKED_RATIO * size)


@contextmanager
def unpacked(path: str | Path, prefer: str | None = None) -> Iterator[IO[bytes]]:
    """Open `path` for reading and seeking. In a zip of several files, `prefer` is part of the wanted name."""
    name = display_name(path)
    with ExitStack() as stack:
        stream = _open_seekable(path, stack)
        limit = unpacked_limit(stream)
        for _ in range(MAX_LAYERS + 1):
            inner = _open_inner(stream, name, prefer, limit)
            if inner is None:
                _refuse_impostor(peek(stream), name)
                yield stream
                return
            stream = io.BufferedReader(_Guarded(stack.enter_context(inner), name, limit), HEAD_BYTES)
        raise AnasError(f"{name} is packed more than {MAX_LAYERS} times over. Unpack it first.")


def _open_seekable(path: str | Path, stack: ExitStack) -> IO[bytes]:
    if path == STANDARD_INPUT:
        stream: IO[bytes] = sys.stdin.buffer
    elif Path(path).is_dir():
        raise AnasError(f"{path} is a folder. Name a file in it.")
    else:
        # Asking first would hide other causes, such as a folder that may not be entered.
        try:
            stream = stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
        except (FileNotFoundError, NotADirectoryError):
            raise AnasError(f"{path}: no such file.") from None
        if stream.seekable():
            return stream
    # Formats are told by looking ahead, and zip and Parquet are read from their end, which no pipe allows.
    spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, spool)
    return spool


def _open_inner(stream: IO[bytes], name: str, prefer: str | None, limit: int) -> Any:
    """What a compressed file or a zip holds; None for anything else, a workbook included."""
    head = peek(stream)
    for magic, decompress in _COMPRESSIONS.items():
        if re.match(magic, head):
            return decompress(stream)
    if not head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    try:
        archive = zipfile.ZipFile(stream)
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise too_large(name, limit)
        if "xl/workbook.xml" in archive.namelist():
            stream.seek(0)
            return None
        return archive.open(_only_member(archive.namelist(), name, prefer))
    except (*_DAMAGE, RuntimeError, ValueError) as error:
        raise AnasError(f"{name} is a zip file that is cut short, damaged or locked ({error}).") from None


def _only_member(members: list[str], name: str, prefer: str | None) -> str:
    if {"mimetype", "[Content_Types].xml"} & set(members):
        raise AnasError(f"{name} is an office document other than an xlsx workbook. Save it as xlsx or CSV.")
    clutter = re.compile(r"(?i)\.|readme|licen[cs]e|thumbs\.db")
    files = [m for m in members if not m.endswith("/") and not clutter.match(PurePosixPath(m).name)]
    files = [member for member in files if prefer and prefer in member] or files
    if len(files) != 1:
        listed = ", ".join(files[:8]) or "nothing"
        raise AnasError(f"{name} should hold one data file, and holds {listed}. Unpack it and name the file.")
    return files[0]


def _refuse_impostor(head: bytes, name: str) -> None:
    for pattern, what in _IMPOSTORS.items():
        if re.match(pattern, head.removeprefix(b"\xef\xbb\xbf")):
            raise AnasError(f"{name} is {what}.")


def too_large(name: str, limit: int) -> AnasError:
    return AnasError(
        f"{name} unpacks to more than {limit >> 20:,} MB, past the limit of {MAX_UNPACKED_RATIO} times "
        "its size. If it is real data, unpack it first."
    )


class _Guarded(io.RawIOBase):
    """Decompressed bytes, with damage and excess reported as bad input."""

    def __init__(self, stream: io.BufferedIOBase, name: str, limit: int) -> None:
        self._stream = stream
        self._name = name
        self._limit = limit

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._stream.readinto(buffer)
        except _DAMAGE as error:
            raise AnasError(f"{self._name} is cut short or damaged ({error}).") from None
        if self._stream.tell() > self._limit:
            raise too_large(self._name, self._limit)
        return size

    def readall(self) -> bytes:
        # The inherited method reads 8 kB at a time.
        return b"".join(iter(lambda: self.read(1 << 20), b""))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            # Finding the end means unpacking everything, which must pass the same checks.
            buffer = bytearray(HEAD_BYTES)
            while self.readinto(buffer):
                pass
        return self._stream.seek(offset, whence)
