"""A fine-tuned transformer of a model folder, in ONNX Runtime."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from threading import Lock

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from anas.features.batches import Batch
from anas.features.feeder import Prepared
from anas.features.pieces import MOST_CHARACTERS, Reader, Reading, Row, by_length
from anas.features.similarity import unit
from anas.model.scorer import Answer, open_graph

GRAPH, TOKENIZER, SETTINGS = ".onnx", ".tokenizer.json", ".json"
PIECES_A_BATCH = 1024
RECENT_VECTORS = 20_000


class TransformerMember:
    """Opened with its files' contents, by suffix. Threads may share it."""

    def __init__(self, files: Mapping[str, bytes], name: str = "member") -> None:
        self._settings = json.loads(files[SETTINGS])
        self._reader = Reader(files[TOKENIZER], Reading(**self._settings["reading"]))
        self._session = open_graph(files[GRAPH], name + GRAPH)
        self.gives_vectors = self._reader.reading.layout == "alone"
        # An index asks about the same texts for query after query.
        self._recent: LRUCache[str, NDArray[np.float32]] = LRUCache(RECENT_VECTORS)
        self._lock = Lock()

    def logits(self, pairs: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        if not self.gives_vectors:
            return self._run(self._reader.pairs(pairs))
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        known = dict(zip(texts, self.vectors(texts), strict=True))
        cosines = np.array([known[left] @ known[right] for left, right in pairs], np.float32)
        return np.asarray(self._settings["scale"] * cosines + self._settings["shift"])

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A bi-encoder's, of unit length."""
        with self._lock:
            found = {text: self._recent[text] for text in texts if text in self._recent}
        new = [text for text in dict.fromkeys(texts) if text not in found]
        vectors = unit(self._run([self._reader.alone(text) for text in self._reader.texts(new)]))
        found.update(zip(new, map(np.copy, vectors), strict=True))
        with self._lock:
            self._recent.update((text, found[text]) for text in new if len(text) <= MOST_CHARACTERS)
        return np.array([found[text] for text in texts], np.float32).reshape(len(texts), vectors.shape[1])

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
        def answer(pairs: NDArray[np.intp], batch: Batch) -> NDArray[np.float32]:
            return self.logits([[prepared.strings[text] for text in pair] for pair in pairs.tolist()])

        return answer
