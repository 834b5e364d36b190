"""Bytes as lines of text, without holding the file in memory."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from charset_normalizer import from_bytes

from anas.data.tables.cells import MAX_ROW_CHARACTERS
from anas.errors import AnasError

log = logging.getLogger(__name__)

BLOCK_BYTES = 1 << 20
# One code page for each script: among several for Latin letters, a few accents cannot decide.
ENCODINGS = (
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp874"),
    *("gb18030", "cp932", "cp949", "cp950"),
)


class Text:
    def __init__(self, stream: IO[bytes], name: str, encoding: str | None) -> None:
        self.name = name
        self._stream = stream
        self.encoding = _checked(encoding or _detect_encoding(stream, name))

    def lines(self, limit: int = MAX_ROW_CHARACTERS + 1) -> Iterator[str]:
        """From the top, with their endings. A line over `limit` characters comes in pieces."""
        self._stream.seek(0)
        codec = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        try:
            yield from iter(partial(_Borrowed(self._stream, codec, newline="").readline, limit), "")
        except UnicodeError as error:
            raise AnasError(
                f"{self.name} is not {self.encoding} text throughout ({getattr(error, 'reason', error)}). "
                "Name its encoding with --encoding, or save it as UTF-8."
            ) from None

    def read_bytes(self) -> bytes:
        self._stream.seek(0)
        return self._stream.read()


class _Borrowed(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the bytes open for the next pass."""


def _checked(encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise AnasError(f'--encoding: "{encoding}" is unknown. Try utf-8, utf-16 or cp1252.') from None


def _detect_encoding(stream: IO[bytes], name: str) -> str:
    sample = _sample(stream)
    # The detector takes a few emoji or accents in UTF-8 for another script.
    if b"\0" not in sample and sample.decode(errors="ignore").encode() == sample:
        return "utf_8"
    best = from_bytes(sample, cp_isolation=list(ENCODINGS), preemptive_behaviour=False).best()
    if best is None:
        raise AnasError(
            f"{name} is not text, nor any format that anas reads. If it is text, name its --encoding."
        )
    encoding = "utf_8" if best.encoding == "ascii" else best.encoding
    if not encoding.startswith("utf") and (example := re.search(r"\w{0,12}[^\0-\x7f]\w{0,12}", str(best))):
        log.warning(f'{name} looks like {encoding}. If "{example[0]}" is garbled, name its --encoding.')
    return encoding


def _sample(stream: IO[bytes]) -> bytes:
    """The first block that is not plain ASCII, which reads the same in nearly every encoding."""
    stream.seek(0)
    blocks = iter(partial(stream.read, BLOCK_BYTES), b"")
    pieces = [next((block for block in blocks if not block.isascii() or b"\0" in block), b"")]
    # No encoding has a character that runs on past a space or a control byte at a four-byte boundary.
    while pieces[-1][-1:] > b" " and len(pieces) < BLOCK_BYTES:
        pieces.append(stream.read(4))
    return b"".join(pieces)
