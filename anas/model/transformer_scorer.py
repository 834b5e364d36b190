"""A fine-tuned transformer of a model folder, in ONNX Runtime."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anas.features.batches import Batch
from anas.features.feeder import Prepared
from anas.features.pieces import Reader, Reading, Row, by_length
from anas.features.similarity import unit
from anas.model.scorer import Answer, open_graph

GRAPH, TOKENIZER, SETTINGS = ".onnx", ".tokenizer.json", ".json"
PIECES_A_BATCH = 1024

Vectors = dict[str, NDArray[np.float32]]


class TransformerMember:
    """Opened with its files' contents, by suffix. Threads may share it."""

    def __init__(self, files: Mapping[str, bytes], name: str = "member") -> None:
        self._settings = json.loads(files[SETTINGS])
        self._reader = Reader(files[TOKENIZER], Reading(**self._settings["reading"]))
        self._session = open_graph(files[GRAPH], name + GRAPH)
        self.gives_vectors = self._reader.reading.layout == "alone"

    def logits(self, pairs: Sequence[Sequence[str]], known: Vectors | None = None) -> NDArray[np.float32]:
        """A bi-encoder reads no text that is `known`, and adds the others."""
        if not self.gives_vectors:
            return self._run(self._reader.pairs(pairs))
        known = {} if known is None else known
        new = list(dict.fromkeys(text for pair in pairs for text in pair if text not in known))
        known.update(zip(new, self.vectors(new), strict=True))
        cosines = np.array([known[left] @ known[right] for left, right in pairs], np.float32)
        return np.asarray(self._settings["scale"] * cosines + self._settings["shift"])

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A bi-encoder's, of unit length."""
        return unit(self._run([self._reader.alone(text) for text in self._reader.texts(texts)]))

    def _run(self, rows: Sequence[Row]) -> NDArray[np.float32]:
        wanted = self._session.get_outputs()[-1]
        outputs = np.empty((len(rows), *wanted.shape[1:]), np.float32)
        for some in by_length(rows, PIECES_A_BATCH):
            inputs = self._reader.inputs([rows[number] for number in some])
            [outputs[some]] = self._session.run([wanted.name], inputs)
        return outputs


class TransformerScorer(TransformerMember):
    inputs: Collection[str] = ()

    def __init__(self, folder: Path, name: str) -> None:
        files = {suffix: (folder / (name + suffix)).read_bytes() for suffix in (GRAPH, TOKENIZER, SETTINGS)}
        super().__init__(files, name)

    def cuts(self, prepared: Prepared) -> NDArray[np.bool_]:
        room = self._reader.reading.tokens // 2 - 2
        # A text has no more pieces than bytes, so few need tokenizing.
        long = [text for text in prepared.strings if len(text.encode(errors="replace")) > room]
        cut = {
            text for text, read in zip(long, self._reader.texts(long), strict=True) if len(read.ids) > room
        }
        return np.array([text in cut for text in prepared.strings], bool)

    def reading(self, prepared: Prepared) -> Answer:
        known: Vectors = {}

        def answer(pairs: NDArray[np.intp], batch: Batch) -> NDArray[np.float32]:
            return self.logits([[prepared.strings[text] for text in pair] for pair in pairs.tolist()], known)

        return answer
