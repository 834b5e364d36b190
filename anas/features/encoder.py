"""From a text to its vector, in ONNX Runtime: for a frozen sentence encoder and a fine-tuned one alike."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from ..errors import AnasError
from .batches import Batch
from .encoder_settings import MAX_PIECES, POOLINGS, EncoderSettings
from .pieces import MOST_CHARACTERS, by_length, readable, shared_tokenizer
from .sessions import open_session
from .similarity import SIMILARITY_FEATURES, Meanings, similarity, unit

GRAPH_FILE = "encoder.onnx"
TOKENIZER_FILE = "encoder-tokenizer.json"
PAIRS_AT_ONCE = 512
REMEMBERED_BYTES = 400_000_000
"""A collection's texts come up in pair after pair, and a long one's pieces take 200 kB."""
INPUTS = ("input_ids", "attention_mask", "token_type_ids")
OUTPUTS = ("sentence_embedding", "last_hidden_state", "token_embeddings")  # The better one first.
POOLED = OUTPUTS[0]

CHARACTERS_A_PIECE = 4.2
SECONDS_A_PIECE = 2e-4
"""One core takes 2.8e-4, and a second one seldom halves that."""


class _Encoded(NamedTuple):
    whole: NDArray[np.float32]
    pieces: NDArray[np.float16]
    characters: int

    def size(self) -> int:
        return self.whole.nbytes + self.pieces.nbytes + self.characters


class Limits(NamedTuple):
    """For an encoder that is part of a model. The defaults suit one that works alone."""

    most_pieces: int | None = None
    """In a text, in place of the graph's own limit."""
    remembered_bytes: int = REMEMBERED_BYTES
    threaded: bool = True


class SentenceEncoder:
    """Texts to vectors. Get one from `open` or `load`; threads may share it."""

    def __init__(self, graph: bytes, tokenizer: bytes, path: Path, limits: Limits | None = None) -> None:
        """`path` names the encoder in errors."""
        self._limits = limits or Limits()
        self._path = path
        self._files = {GRAPH_FILE: graph, TOKENIZER_FILE: tokenizer}
        self._tokenizer = open_tokenizer(tokenizer, path)
        self._session = _open_graph(graph, path)
        self._inputs = _input_types(self._session, path)
        self._settings = EncoderSettings.of_session(self._session)
        self._most_pieces = self._limits.most_pieces or self._settings.most_pieces
        names = [output.name for output in self._session.get_outputs()]
        self._known_outputs = [name for name in OUTPUTS if name in names] or names[:1]
        self._outputs = self._known_outputs[: 2 if self._settings.pooling == "graph" else 1]
        self._remembered = LRUCache[str, _Encoded](self._limits.remembered_bytes, _Encoded.size)
        self._lock = Lock()
        self.dimensions: int = self._run([self._pieces("a text")] * 2)[0].shape[1]

    @classmethod
    def open(cls, path: Path) -> "SentenceEncoder":
        """Open a folder with tokenizer.json and model.onnx or onnx/model.onnx, or the .onnx file itself."""
        # Late, since an export has no such module, and only ever loads.
        from ..data.pretrained.pipeline import SentencePipeline

        if not path.exists():
            raise AnasError(f"{path}: no such file or folder.")
        file = _first_file([path, path / "model.onnx", path / "onnx" / "model.onnx"])
        if file is None:
            raise AnasError(f"{path} has no model.onnx or onnx/model.onnx. An encoder must be in ONNX form.")
        folder = file.absolute().parent
        folders = [folder, folder.parent] if folder.name == "onnx" else [folder]
        tokenizer = _first_file(place / "tokenizer.json" for place in folders)
        if tokenizer is None:
            raise AnasError(f"{file} needs its tokenizer.json, and there is none in {folders[-1]}.")
        pipeline = SentencePipeline.of_folder(folders[-1])
        settings = EncoderSettings(pipeline.pooling or "mean", pipeline.prompt, pipeline.limit(MAX_PIECES))
        encoder = cls(_read(file) + settings.stamp, pipeline.tokenizer(tokenizer), file)
        # A graph that gives one vector for a text holds the whole pipeline.
        if POOLED not in encoder._known_outputs:
            pipeline.check(POOLINGS, allow_dense=False)
        elif len(encoder._known_outputs) > 1:
            return encoder.with_settings(pooling="graph")
        return encoder

    @classmethod
    def load(cls, folder: Path) -> "SentenceEncoder | None":
        """The encoder of a model folder, if it has one."""
        graph = folder / GRAPH_FILE
        tokenizer = folder / TOKENIZER_FILE
        return cls(_read(graph), _read(tokenizer), graph) if _first_file([graph, tokenizer]) else None

    def with_settings(self, **changes: Any) -> "SentenceEncoder":
        """The same encoder, with some fields of its `EncoderSettings` replaced."""
        graph = self.graph.removesuffix(self._settings.stamp)
        return self.with_graph(graph + replace(self._settings, **changes).stamp)

    def with_graph(self, graph: bytes) -> "SentenceEncoder":
        """An encoder with the same tokenizer, and this graph."""
        return type(self)(graph, self.tokenizer_json, self._path, self._limits)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.graph, self.tokenizer_json, self._path, self._limits)

    @property
    def graph(self) -> bytes:
        return self._files[GRAPH_FILE]

    @property
    def tokenizer_json(self) -> bytes:
        return self._files[TOKENIZER_FILE]

    def save(self, folder: Path) -> None:
        for name, content in self._files.items():
            (folder / name).write_bytes(content)

    @cached_property
    def digest(self) -> str:
        """The same for the same graph and tokenizer, wherever they lie."""
        digest = hashlib.sha256()
        for content in self._files.values():
            digest.update(content)
        return digest.hexdigest()[:16]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Shape (texts, dimensions): a vector of unit length for each text."""
        parts = (
            texts[start : start + 2 * PAIRS_AT_ONCE] for start in range(0, len(texts), 2 * PAIRS_AT_ONCE)
        )
        means = [each.whole for part in parts for each in self._encoded(part)]
        return unit(np.array(means, np.float32).reshape(-1, self.dimensions))

    def encode_pieces(self, rows: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """As `encode`, for texts that are word pieces already, with no markers. Nothing is remembered."""
        before, after = self._frame
        vectors = np.zeros((len(rows), self.dimensions), np.float32)
        for number, whole, _ in self._vectors([np.array([*before, *row, *after] or [0]) for row in rows]):
            vectors[number] = whole
        return unit(vectors)

    def interpret(self, texts: Sequence[str], pairs: NDArray[np.integer[Any]]) -> Meanings:
        """`pairs` holds positions in `texts`, and names each of them."""
        means = np.zeros((len(texts), self.dimensions), np.float32)
        features = []
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            rows = pairs[start : start + PAIRS_AT_ONCE].ravel()
            encoded = self._encoded([texts[row] for row in rows.tolist()])
            means[rows] = [each.whole for each in encoded]
            pieces = (each.pieces.astype(np.float32) for each in encoded)
            features += [similarity(left, right) for left, right in zip(pieces, pieces, strict=True)]
        return Meanings(unit(means), np.array(features, np.float32).reshape(-1, SIMILARITY_FEATURES))

    def inputs(self, text: str) -> Batch:
        """What its graph is given for one text."""
        return self._feed(self._pieces(text)[None])

    def forget(self) -> None:
        with self._lock:
            self._remembered.clear()

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The pieces that stand before a text's own, and those after them."""
        frame = self._tokenizer.encode("a")
        places = [place for place, owner in enumerate(frame.sequence_ids) if owner is not None]
        prompt = self._tokenizer.encode(self._settings.prompt.strip(), add_special_tokens=False)
        return frame.ids[: places[0]] + prompt.ids, frame.ids[places[-1] + 1 :]

    def _encoded(self, texts: Sequence[str]) -> list[_Encoded]:
        texts = [text.strip()[:MOST_CHARACTERS] for text in texts]
        with self._lock:
            found = {text: self._remembered[text] for text in texts if text in self._remembered}
        new = [text for text in dict.fromkeys(texts) if text not in found]
        for number, whole, pieces in self._vectors([self._pieces(text) for text in new]):
            found[new[number]] = _Encoded(whole.copy(), pieces.astype(np.float16), len(new[number]))
        with self._lock:
            self._remembered.update((text, found[text]) for text in new)
        return [found[text] for text in texts]

    def _vectors(
        self, pieces: Sequence[NDArray[np.int32]]
    ) -> Iterator[tuple[int, NDArray[np.float32], NDArray[np.float32]]]:
        """Each text's position, its vector and those of its pieces, in no order."""
        batches = list(by_length(map(len, pieces)))
        # With the smallest batches last, no core waits long for another.
        batches.sort(key=lambda batch: len(batch) * len(pieces[batch[0]]), reverse=True)
        rows = ([pieces[number] for number in batch] for batch in batches)
        threads = _threads(sum(map(len, pieces))) if self._limits.threaded and len(batches) > 1 else 1
        with ThreadPoolExecutor(threads) as pool:
            outputs = pool.map(self._run, rows) if threads > 1 else map(self._run, rows)
            for batch, (wholes, vectors) in zip(batches, outputs, strict=True):
                yield from zip(batch, wholes, vectors, strict=True)

    def _pieces(self, text: str) -> NDArray[np.int32]:
        ids = self._tokenizer.encode(readable(text, self._settings.prompt)).ids
        if len(ids) > self._most_pieces:
            _, closing = self._frame
            ids = ids[: self._most_pieces - len(closing)] + closing
        return np.array(ids or [0], np.int32)

    def _feed(self, ids: NDArray[np.int32]) -> Batch:
        values = dict(zip(INPUTS, (ids, np.ones_like(ids), np.zeros_like(ids)), strict=True))
        return {name: values[name].astype(kind) for name, kind in self._inputs.items()}

    def _run(self, pieces: Sequence[NDArray[np.int32]]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """(texts, dimensions) and (texts, pieces, dimensions). A graph may give each text as one piece."""
        ids = np.stack(pieces)
        feed = self._feed(ids)
        try:
            outputs = [np.asarray(each, np.float32) for each in self._session.run(self._outputs, feed)]
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            _blame_memory(error, self._path)
            raise AnasError(
                f"{self._path} cannot encode texts of {ids.shape[1]} word pieces. An encoder must take "
                f"any number of texts, of up to {MAX_PIECES} pieces from its own tokenizer. {error}"
            ) from None
        output = outputs[-1]
        if output.ndim not in (2, 3) or self._outputs == ["logits"]:
            raise AnasError(
                f'{self._path} is no sentence encoder: it gives "{self._outputs[-1]}" of shape '
                f"{output.shape}, where a vector for each text or word piece is needed."
            )
        vectors = output if output.ndim == 3 else output[:, None]
        match self._settings.pooling:
            case "graph":
                return outputs[0], vectors
            case "max":
                return vectors.max(axis=1), vectors
            case "cls" | "lasttoken" as pooling:
                return vectors[:, 0 if pooling == "cls" else -1], vectors
        return vectors.mean(axis=1), vectors


def rough_encoding_seconds(texts: Iterable[str]) -> float:
    """About how long all-MiniLM-L6-v2 takes for these English texts on two cores."""
    pieces = sum(min(2 + len(text) / CHARACTERS_A_PIECE, MAX_PIECES) for text in dict.fromkeys(texts))
    return pieces * SECONDS_A_PIECE


def _first_file(paths: Iterable[Path]) -> Path | None:
    return next((path for path in paths if path.is_file()), None)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise AnasError(f"Cannot read the encoder's file {error.filename}: {error.strerror}.") from None


def _threads(pieces: int) -> int:
    """Cores within a container's quota. A few short texts are done before joblib would be imported."""
    if pieces < MAX_PIECES:
        return 1
    import joblib

    return int(joblib.cpu_count())


def _blame_memory(error: Exception, path: Path) -> None:
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in ("bad_alloc", "to allocate")):
        raise AnasError(f"There is too little memory for the sentence encoder {path}.") from None


def open_tokenizer(content: bytes, path: Path) -> Any:
    """As `shared_tokenizer`. `path` names its owner in an error."""
    try:
        return shared_tokenizer(content)
    except ValueError as error:
        raise AnasError(
            f"What came with {path} is not a tokenizer in Hugging Face's format: {error}"
        ) from None


def _open_graph(content: bytes, path: Path) -> Any:
    try:
        return open_session(content, is_transformer=True)
    except Exception as error:  # ONNX Runtime's errors have no base class of their own.
        _blame_memory(error, path)
        raise AnasError(f"{path} is not an ONNX graph with its weights in one file: {error}") from None


def _input_types(session: Any, path: Path) -> dict[str, type[np.integer[Any]]]:
    inputs = {given.name: given.type for given in session.get_inputs()}
    if "input_ids" not in inputs or not inputs.keys() <= set(INPUTS):
        raise AnasError(
            f"{path} is no sentence encoder: it takes {', '.join(inputs)}, "
            "where input_ids and at most attention_mask and token_type_ids are expected."
        )
    return {name: np.int32 if kind == "tensor(int32)" else np.int64 for name, kind in inputs.items()}
