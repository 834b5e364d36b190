"""Parsers for vector files: text with or without a header line, and word2vec's binary form."""

import codecs
import logging
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, takewhile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from anas.data.unpack import peek
from anas.errors import AnasError

log = logging.getLogger(__name__)

FLOAT = np.dtype("<f4")
MAX_LINE_BYTES = 1 << 20
MAX_DIMENSION = 50_000
BLOCK_VALUES = 500_000

Block = tuple[list[str], NDArray[np.float32]]

_NUMBER = re.compile(rb"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)")
_HEADER = re.compile(rb"(\d{1,12})[ \t]+(\d{1,12})\s*")
# A word may hold spaces, but one that ends in a decimal fraction is a line with too many numbers.
_ENDS_IN_FRACTION = re.compile(rb"[ \t][-+]?\d*\.\d+(e[-+]?\d+)?$")


def read_blocks(stream: IO[bytes], name: str) -> Iterator[Block]:
    """Yield words and their vectors, a few megabytes at a time."""
    head = peek(stream)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise AnasError(f"{name} is UTF-16 text, and vector files are UTF-8. Save it as UTF-8.")
    if head.startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    start = stream.tell()
    lines = list(islice(_lines(stream), 32))
    stream.seek(start)
    counts = [count for line in lines if (count := _trailing_numbers(line))]
    header = _HEADER.fullmatch(lines[0]) if lines else None
    # "42 3" may also be the first line of one-dimensional vectors.
    if header and (int(header[2]) == 1 or counts[1:] != [1] * (len(lines) - 1) or len(lines) == 1):
        yield from _read_after_header(stream, name, int(header[1]), int(header[2]), lines[1:])
    elif counts:
        yield from _read_text(stream, name, Counter(counts).most_common(1)[0][0], first_line=1)
    elif any(map(bytes.strip, lines)):
        raise AnasError(f"{name}, line 1: expected a word and its numbers, as in GloVe or word2vec files.")


def _read_after_header(
    stream: IO[bytes], name: str, promised: int, dimension: int, lines: list[bytes]
) -> Iterator[Block]:
    if not 0 < dimension <= MAX_DIMENSION:
        raise AnasError(f"{name}, line 1: the dimension must be 1 to {MAX_DIMENSION:,}, not {dimension:,}.")
    stream.readline()
    is_text = not lines or _trailing_numbers(lines[0]) >= dimension or _is_text(b"".join(lines))
    found = 0
    for block in _read_text(stream, name, dimension, 2) if is_text else _read_binary(stream, name, dimension):
        found += len(block[0])
        yield block
    if found < promised:
        place = f"line {found + 1:,}" if is_text else f"word {found:,}"
        raise AnasError(
            f"{name} is cut short: it ends after {place}, and line 1 promises {promised:,} words."
        )
    if found > promised:
        log.warning(f"{name}: line 1 promises {promised:,} words, and {found:,} follow. All are used.")


def _read_text(stream: IO[bytes], name: str, dimension: int, first_line: int) -> Iterator[Block]:
    lines = ((number, line) for number, line in enumerate(_lines(stream), first_line) if not line.isspace())
    while block := list(islice(lines, 1 + BLOCK_VALUES // dimension)):
        try:
            yield _parse_lines([line for _, line in block], dimension)
        except ValueError:
            number, line = next(item for item in block if not _parses(item[1], dimension))
            raise AnasError(
                f"{name}, line {number}: expected a word and {dimension} finite numbers, found "
                f"{_decode(line[:60].strip())!r}. The file is cut short or malformed."
            ) from None
        number, line = block[-1]
        if not line.endswith(b"\n"):
            log.warning(f"{name}, line {number} has no line ending, so the file may be cut short there.")


def _parse_lines(lines: list[bytes], dimension: int) -> Block:
    words = []
    numbers = []
    for line in lines:
        line = line.rstrip()
        word, _, rest = line.partition(b" ")
        if not word or not rest or b"\t" in line or rest.count(b" ") != dimension - 1:
            word, rest = _split_odd_line(line, dimension)
        words.append(_decode(word))
        numbers.append(rest)
    table = np.loadtxt(numbers, FLOAT, comments=None, ndmin=2, encoding="ascii")
    if table.shape != (len(lines), dimension) or not np.isfinite(table).all():
        raise ValueError("wrong number of finite values")
    return words, table


def _split_odd_line(line: bytes, dimension: int) -> tuple[bytes, bytes]:
    """Count fields from the right, since the word may hold spaces or be one."""
    fields = line.rsplit(None, dimension)
    if len(fields) == dimension and line[:1].isspace():
        return line[: len(line) - len(line.lstrip()) - 1], b" ".join(fields)
    if len(fields) <= dimension or _ENDS_IN_FRACTION.search(fields[0]):
        raise ValueError("wrong number of fields")
    return fields[0], b" ".join(fields[1:])


def _parses(line: bytes, dimension: int) -> bool:
    try:
        _parse_lines([line], dimension)
    except ValueError:
        return False
    return True


def _read_binary(stream: IO[bytes], name: str, dimension: int) -> Iterator[Block]:
    # The original tool ends each vector with a line feed; gensim does not.
    entry = re.compile(rb"\n?([^ ]{0,4096}) (.{%d})" % (dimension * FLOAT.itemsize), re.DOTALL)
    buffer = b""
    count = 0
    while chunk := stream.read(BLOCK_VALUES * FLOAT.itemsize):
        buffer += chunk
        words = []
        vectors = []
        position = 0
        while match := entry.match(buffer, position):
            words.append(_decode(match[1]))
            vectors.append(match[2])
            position = match.end()
        buffer = buffer[position:]
        if not words:
            break
        table = np.frombuffer(b"".join(vectors), FLOAT).reshape(-1, dimension)
        finite = np.isfinite(table).all(axis=1)
        if not finite.all():
            raise AnasError(f"{name}, word {count + finite.argmin() + 1:,}: a number is not finite.")
        count += len(words)
        yield words, table
    if buffer.strip():
        raise AnasError(f"{name} is cut short or malformed at word {count + 1:,}.")


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.readline, MAX_LINE_BYTES), b"")


def _trailing_numbers(line: bytes) -> int:
    fields = line.split() if line[:1].isspace() else line.split()[1:]
    return len(list(takewhile(_NUMBER.fullmatch, reversed(fields))))


def _is_text(sample: bytes) -> bool:
    return not re.search("[\x00-\x08\x0e-\x1f\ufffd]", _decode(sample))


def _decode(word: bytes) -> str:
    # word2vec cuts long words in the middle of a character.
    return word.decode("utf-8", "replace")
