"""Bytes as lines of text, without holding the file in memory."""

import codecs
import io
import logging
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from charset_normalizer import CharsetMatch, from_bytes

from anas.data.tables.cells import MAX_ROW_CHARACTERS
from anas.errors import AnasError

log = logging.getLogger(__name__)

BLOCK_BYTES = 1 << 20
MAX_CHAOS = 0.2  # The library's own bound on how garbled text may look.
# Commonest first, which settles a draw.
ENCODINGS = (
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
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
    # With no threshold, the matches are all the encodings in which the sample is valid.
    matches = from_bytes(sample, threshold=math.inf, cp_isolation=list(ENCODINGS), preemptive_behaviour=False)
    best = min(sorted(matches, key=_commonness), key=_rank, default=None)
    if best is None or (best.chaos > MAX_CHAOS and not best.bom and not _is_utf8_text(best)):
        raise AnasError(
            f"{name} is not text, nor any format that anas reads. If it is text, name its --encoding."
        )
    encoding = "utf_8" if best.encoding == "ascii" else ENCODINGS[_commonness(best)]
    if not encoding.startswith("utf") and (example := re.search(r"\w{0,12}[^\0-\x7f]\w{0,12}", str(best))):
        log.warning(f'{name} looks like {encoding}. If "{example[0]}" is garbled, name its --encoding.')
    return encoding


def _rank(match: CharsetMatch) -> tuple[bool, CharsetMatch]:
    # Other encodings are almost never valid UTF-8 by chance, yet the library takes its emoji for noise.
    return not _is_utf8_text(match), match


def _is_utf8_text(match: CharsetMatch) -> bool:
    """UTF-16 may be valid UTF-8 too, but full of NULs."""
    return match.encoding in ("ascii", "utf_8") and match.raw.count(0) <= len(match.raw) // 20


def _commonness(match: CharsetMatch) -> int:
    return min(map(ENCODINGS.index, match.could_be_from_charset))


def _sample(stream: IO[bytes]) -> bytes:
    """The first block that is not plain ASCII, which reads the same in nearly every encoding."""
    stream.seek(0)
    blocks = iter(partial(stream.read, BLOCK_BYTES), b"")
    pieces = [next((block for block in blocks if not block.isascii() or b"\0" in block), b"")]
    # No encoding has a character that runs on past a space or a control byte at a four-byte boundary.
    while pieces[-1][-1:] > b" " and len(pieces) < BLOCK_BYTES:
        pieces.append(stream.read(4))
    return b"".join(pieces)
