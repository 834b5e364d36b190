"""Texts as a transformer reads them: rows of word pieces, with marks on what two texts share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from .batches import Batch

MARKS = (
    "second text",
    "shared piece",
    "shared with the piece before",
    "shared with the piece after",
    "share of the word's trigrams",
    "shared number",
    "missing number",
    "shared code",
    "missing code",
)
MOST_CHARACTERS = 8192
"""A tokenizer reads all of a text before it cuts it."""
PIECES_A_BATCH = 1024
SHORTEST_CODE = 5
PADDING = -1
"""The side of a place that holds no piece."""

_WORD = regex.compile(r"\S+")
_NOT_ALPHANUMERIC = regex.compile(r"[^\p{L}\p{M}\p{N}]")
_DIGIT = regex.compile(r"\d")


@dataclass(frozen=True)
class InputFormat:
    """How texts become a row."""

    tokens: int
    """The most pieces in a row, special ones included."""
    layout: str = "alone"
    """`joint` is the tokenizer's own form of a pair. `parallel` puts the texts one after the other, each
    in the form of a single text, and `alone` also cuts each as if the other were not there.
    """
    marks: bool = False
    context: int = 0
    """If set, a passage that both texts share keeps only so many pieces at each end."""
    prompt: str = ""
    """Put before each text. A model of format 2 has it in its tokenizer instead."""


class PieceText(NamedTuple):
    ids: list[int]
    spellings: list[str]
    words: list[str]
    """For each piece, the letters and digits of the word that it is part of."""
    letters: str


class PieceRow(NamedTuple):
    ids: NDArray[np.int32]
    positions: NDArray[np.int32]
    types: NDArray[np.int32]
    sides: NDArray[np.int32]
    marks: NDArray[np.float32]
    """(pieces, marks)"""


class PieceReader:
    """Threads may share one."""

    def __init__(self, tokenizer: bytes, reading: InputFormat) -> None:
        self.reading = reading
        self._tokenizer = shared_tokenizer(tokenizer)
        self._single = self._template(None)
        self._pair = self._template("a")

    def texts(self, texts: Iterable[str]) -> list[PieceText]:
        clean = [readable(text, self.reading.prompt) for text in texts]
        encodings = self._tokenizer.encode_batch(clean, add_special_tokens=False)
        if not (self.reading.marks or self.reading.context):
            return [PieceText(each.ids, [], [], "") for each in encodings]
        return [_spelled(text, each.ids, each.offsets) for text, each in zip(clean, encodings, strict=True)]

    def pairs(self, pairs: Sequence[Sequence[str]]) -> list[PieceRow]:
        distinct = list(dict.fromkeys(text for pair in pairs for text in pair))
        read = dict(zip(distinct, self.texts(distinct), strict=True))
        # In one order, a swapped pair gets the same answer.
        return [self.pair(read[min(pair)], read[max(pair)]) for pair in pairs]

    def inputs(self, rows: Sequence[PieceRow]) -> Batch:
        """For a member's graph."""
        batch = stacked(rows)
        if self.reading.layout != "alone":
            return batch
        return {
            "input_ids": batch["ids"].astype(np.int64),
            "attention_mask": (batch["sides"] != PADDING).astype(np.int64),
        }

    def rows(self, pairs: Sequence[Sequence[str]]) -> list[PieceRow]:
        """For a member's graph, of which a bi-encoder's takes a pair as two rows."""
        if self.reading.layout != "alone":
            return self.pairs(pairs)
        return [self.alone(text) for text in self.texts(text for pair in pairs for text in pair)]

    def alone(self, text: PieceText) -> PieceRow:
        """A text has half of a row."""
        kept = np.arange(min(len(text.ids), self.reading.tokens // 2 - len(self._single) + 1))
        return _filled(self._single, [(text, kept, np.zeros((len(text.ids), len(MARKS)), np.float32))])

    def pair(self, first: PieceText, second: PieceText) -> PieceRow:
        reading = self.reading
        both = ((first, second), (second, first))
        joint = reading.layout == "joint"
        kept = [_telling(text, other, reading.context) for text, other in both]
        room = reading.tokens - (len(self._pair) - 2 if joint else 2 * len(self._single) - 2)
        left_over = [(room - len(each)) * (reading.layout != "alone") for each in kept[::-1]]
        parts = [
            (text, places[: max(room // 2, more)], _marks(text, other, reading.marks))
            for (text, other), places, more in zip(both, kept, left_over, strict=True)
        ]
        if joint:
            row = _filled(self._pair, parts)
            row.marks[:, 0] = row.sides
            return row
        left, right = (_filled(self._single, [part]) for part in parts)
        right.sides[:] = 1
        return PieceRow._make(np.concatenate(both) for both in zip(left, right, strict=True))

    def _template(self, second: str | None) -> list[tuple[int | None, int]]:
        """The id and type of each special piece, with None for the id where a text goes."""
        encoding = self._tokenizer.encode("a", second)
        owners = encoding.sequence_ids
        return [
            (piece if owner is None else None, kind)
            for place, (piece, kind, owner) in enumerate(
                zip(encoding.ids, encoding.type_ids, owners, strict=True)
            )
            if owner is None or owner not in owners[:place]
        ]


@lru_cache(maxsize=2)
def shared_tokenizer(content: bytes) -> Any:
    """Open a tokenizer that neither pads nor cuts. Never change it: all who ask for it get the same one.

    A multilingual one takes a second to open, and 300 MB.
    """
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_buffer(content)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def readable(text: str, prompt: str) -> str:
    """Make what a tokenizer gets of a text."""
    # Lone surrogates have no UTF-8 form, which the tokenizer needs.
    return (prompt + text.strip()[:MOST_CHARACTERS]).encode(errors="replace").decode()


def by_length(lengths: Iterable[int], most_pieces: int = PIECES_A_BATCH) -> Iterator[list[int]]:
    """Batch the positions of rows of one length: no padding is worked on, or can change an answer."""
    alike = defaultdict(list)
    for number, length in enumerate(lengths):
        alike[length].append(number)
    for length, members in alike.items():
        size = max(1, most_pieces // length)
        yield from (members[start : start + size] for start in range(0, len(members), size))


def stacked(rows: Sequence[PieceRow]) -> Batch:
    """Padded to the longest row."""
    length = max(len(row.ids) for row in rows)
    batch = {}
    for name, arrays in zip(PieceRow._fields, zip(*rows, strict=True), strict=True):
        shape = (len(rows), length, *arrays[0].shape[1:])
        batch[name] = np.full(shape, PADDING if name == "sides" else 0, arrays[0].dtype)
        for padded, array in zip(batch[name], arrays, strict=True):
            padded[: len(array)] = array
    return batch


def _filled(
    template: Sequence[tuple[int | None, int]],
    parts: Sequence[tuple[PieceText, NDArray[np.intp], NDArray[np.float32]]],
) -> PieceRow:
    ids: list[int] = []
    types = []
    sides = []
    marks = []
    side = -1
    for special, kind in template:
        if special is None:
            side += 1
            text, kept, own = parts[side]
            ids += [text.ids[place] for place in kept.tolist()]
            marks.append(own[kept])
        else:
            ids.append(special)
            marks.append(np.zeros((1, len(MARKS)), np.float32))
        types += [kind] * len(marks[-1])
        sides += [max(side, 0)] * len(marks[-1])
    numbers = (np.array(each, np.int32) for each in (ids, range(len(ids)), types, sides))
    return PieceRow._make([*numbers, np.concatenate(marks)])


def _spelled(text: str, ids: list[int], offsets: Sequence[tuple[int, int]]) -> PieceText:
    found = list(_WORD.finditer(text))
    words = [_NOT_ALPHANUMERIC.sub("", word[0]).casefold() for word in found]
    owners = np.searchsorted([word.end() for word in found], [end for _, end in offsets])
    spellings = [text[start:end].strip().casefold() for start, end in offsets]
    words.append("")  # For a piece past the last word.
    return PieceText(ids, spellings, [words[owner] for owner in owners.tolist()], "".join(words))


def _shared(text: PieceText, other: PieceText, before: int, after: int) -> NDArray[np.bool_]:
    """Whether each piece occurs in the other text between the same neighbours."""

    def windows(spellings: list[str]) -> list[tuple[str | None, ...]]:
        padded = [*[None] * before, *spellings, *[None] * after]
        return [tuple(padded[start : start + before + after + 1]) for start in range(len(spellings))]

    known = set(windows(other.spellings))
    return np.array([window in known for window in windows(text.spellings)], bool)


def _telling(text: PieceText, other: PieceText, context: int) -> NDArray[np.intp]:
    """The places of the pieces that are near a difference."""
    return np.flatnonzero(~_shared(text, other, context, context)) if context else np.arange(len(text.ids))


def _marks(text: PieceText, other: PieceText, wanted: bool) -> NDArray[np.float32]:
    marks = np.zeros((len(text.ids), len(MARKS)), np.float32)
    if wanted and text.ids:
        for column, neighbours in enumerate([(0, 0), (1, 0), (0, 1)], 1):
            marks[:, column] = _shared(text, other, *neighbours)
        whole = set(other.words)
        of_word = {word: _word_marks(word, whole, other.letters) for word in set(text.words)}
        marks[:, 4:] = [of_word[word] for word in text.words]
    return marks


def _word_marks(word: str, words: set[str], letters: str) -> tuple[float, ...]:
    """A code is found however it is punctuated, as in KX-TG 1032 and kxtg1032."""
    trigrams = [word[start : start + 3] in letters for start in range(len(word) - 2)]
    share = sum(trigrams) / len(trigrams) if trigrams else float(word in words)
    if not _DIGIT.search(word):
        return share, 0, 0, 0, 0
    if len(word) < SHORTEST_CODE:
        return share, word in words, word not in words, 0, 0
    return share, 0, 0, word in letters, word not in letters
