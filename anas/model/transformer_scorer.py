"""A fine-tuned transformer of a model folder, in ONNX Runtime."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anas.features.batches import Batch
from anas.features.encoder import Limits, SentenceEncoder
from anas.features.feeder import Prepared
from anas.features.pieces import PIECES_A_BATCH, InputFormat, PieceReader
from anas.model.scorer import Answer, open_graph

GRAPH = ".onnx"
TOKENIZER = ".tokenizer.json"
SETTINGS = ".json"
REMEMBERED_BYTES = 50_000_000
"""About 20,000 vectors. An index asks about the same texts for query after query."""
PIECES_A_CALL = 12
"""A call of the graph costs as much as so many further pieces."""


class TransformerMember:
    """Opened with its files' contents, by suffix. Threads may share it."""

    def __init__(self, files: Mapping[str, bytes], name: str = "member") -> None:
        self._settings = json.loads(files[SETTINGS])
        reading = InputFormat(**self._settings["reading"])
        self._reader = PieceReader(files[TOKENIZER], reading)
        self.gives_vectors = reading.layout == "alone"
        if self.gives_vectors:
            # Its callers give each of their threads a share of the pairs.
            limits = Limits(reading.tokens // 2, REMEMBERED_BYTES, threaded=False)
            self._encoder = SentenceEncoder(files[GRAPH], files[TOKENIZER], Path(name + GRAPH), limits)
        else:
            self._session = open_graph(files[GRAPH], name + GRAPH, is_transformer=True)

    def logits(self, pairs: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """Score pairs of texts, in either order alike."""
        if self.gives_vectors:
            vectors = self.vectors([text for pair in pairs for text in pair])
            cosines = np.sum(vectors[::2] * vectors[1::2], axis=1)
            return np.asarray(self._settings["scale"] * cosines + self._settings["shift"])
        rows = self._reader.pairs(pairs)
        logits = np.empty(len(rows), np.float32)
        for some in _by_like_length([len(row.ids) for row in rows]):
            [logits[some]] = self._session.run(None, self._reader.inputs([rows[number] for number in some]))
        return logits

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Give a bi-encoder's unit vector for each text."""
        return self._encoder.encode(texts)


class TransformerScorer(TransformerMember):
    inputs: Collection[str] = ()

    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(read_member(folder, name), name)

    def cuts(self, prepared: Prepared) -> NDArray[np.bool_]:
        room = self._reader.reading.tokens // 2 - 2
        # A text has no more pieces than bytes, so few need tokenizing.
        long = [text for text in prepared.strings if len(text.encode(errors="replace")) > room]
        cut = {
            text for text, read in zip(long, self._reader.texts(long), strict=True) if len(read.ids) > room
        }
        return np.array([text in cut for text in prepared.strings], bool)

    def reading(self, prepared: Prepared) -> Answer:
        def answer(pairs: NDArray[np.intp], batch: Batch) -> NDArray[np.float32]:
            return self.logits([[prepared.strings[text] for text in pair] for pair in pairs.tolist()])

        return answer


def read_member(folder: Path, name: str) -> dict[str, bytes]:
    """The contents of a member's files, by suffix."""
    return {suffix: (folder / (name + suffix)).read_bytes() for suffix in (GRAPH, TOKENIZER, SETTINGS)}


def _by_like_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batch the positions of rows. A longer row joins a batch where padding costs less than another call."""
    batch: list[int] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[number]
        padding = len(batch) * (length - lengths[batch[-1]]) if batch else 0
        if batch and (padding > PIECES_A_CALL or (len(batch) + 1) * length > PIECES_A_BATCH):
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch
