"""A frozen, pretrained sentence encoder, run by ONNX Runtime."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from ..errors import AnasError
from .similarity import SIMILARITY_FEATURES, Meanings, similarity, unit

GRAPH_FILE, TOKENIZER_FILE = "encoder.onnx", "encoder-tokenizer.json"
MAX_PIECES = 256
MAX_CHARACTERS = 32 * MAX_PIECES
"""A tokenizer reads all of a text before it cuts it."""
PIECES_A_BATCH = 1024
PAIRS_AT_ONCE = 512
REMEMBERED_BYTES = 400_000_000
"""A collection's texts come up in pair after pair, and a long one's pieces take 200 kB."""
INPUTS = ("input_ids", "attention_mask", "token_type_ids")
OUTPUTS = ("sentence_embedding", "last_hidden_state", "token_embeddings")  # The better one first.

CHARACTERS_A_PIECE = 4.2
SECONDS_A_PIECE = 2e-4
"""One core takes 2.8e-4, and a second one seldom halves that."""


class _Encoded(NamedTuple):
    mean: NDArray[np.float32]
    pieces: NDArray[np.float16]
    characters: int

    def size(self) -> int:
        return self.mean.nbytes + self.pieces.nbytes + self.characters


class SentenceEncoder:
    """Texts to vectors. Get one from `open` or `load`; threads may share it.

    >>> SentenceEncoder.open(Path("all-MiniLM-L6-v2")).encode(["How do I learn Go?"]).shape
    (1, 384)
    """

    def __init__(self, graph: Path, tokenizer: Path) -> None:
        self._path = graph
        try:
            self._files = {GRAPH_FILE: graph.read_bytes(), TOKENIZER_FILE: tokenizer.read_bytes()}
        except OSError as error:
            raise AnasError(f"Cannot read the encoder's file {error.filename}: {error.strerror}.") from None
        self._tokenizer = _open_tokenizer(self._files[TOKENIZER_FILE], tokenizer)
        self._session = _open_graph(self._files[GRAPH_FILE], graph)
        self._inputs = _input_types(self._session, graph)
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = next((name for name in OUTPUTS if name in outputs), outputs[0])
        self._remembered = LRUCache[str, _Encoded](REMEMBERED_BYTES, _Encoded.size)
        self._lock = Lock()
        self.dimensions: int = self._run([self._pieces("a text")] * 2).shape[2]

    @classmethod
    def open(cls, path: Path) -> "SentenceEncoder":
        """Open a folder with tokenizer.json and model.onnx or onnx/model.onnx, or the .onnx file itself."""
        if not path.exists():
            raise AnasError(f"{path}: no such file or folder.")
        graph = _first_file([path, path / "model.onnx", path / "onnx" / "model.onnx"])
        if graph is None:
            raise AnasError(f"{path} has no model.onnx or onnx/model.onnx. An encoder must be in ONNX form.")
        folder = graph.absolute().parent
        folders = [folder, folder.parent] if folder.name == "onnx" else [folder]
        tokenizer = _first_file(place / "tokenizer.json" for place in folders)
        if tokenizer is None:
            raise AnasError(f"{graph} needs its tokenizer.json, and there is none in {folders[-1]}.")
        return cls(graph, tokenizer)

    @classmethod
    def load(cls, folder: Path) -> "SentenceEncoder | None":
        """The encoder of a model folder, if it has one."""
        files = folder / GRAPH_FILE, folder / TOKENIZER_FILE
        return cls(*files) if _first_file(files) else None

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
        means = [each.mean for part in parts for each in self._encoded(part)]
        return unit(np.array(means, np.float32).reshape(-1, self.dimensions))

    def interpret(self, texts: Sequence[str], pairs: NDArray[np.integer[Any]]) -> Meanings:
        """`pairs` holds positions in `texts`, and names each of them."""
        means, features = np.zeros((len(texts), self.dimensions), np.float32), []
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            rows = pairs[start : start + PAIRS_AT_ONCE].ravel()
            encoded = self._encoded([texts[row] for row in rows.tolist()])
            means[rows] = [each.mean for each in encoded]
            pieces = (each.pieces.astype(np.float32) for each in encoded)
            features += [similarity(left, right) for left, right in zip(pieces, pieces, strict=True)]
        return Meanings(unit(means), np.array(features, np.float32).reshape(-1, SIMILARITY_FEATURES))

    def forget(self) -> None:
        with self._lock:
            self._remembered.clear()

    def _encoded(self, texts: Sequence[str]) -> list[_Encoded]:
        texts = [text.strip()[:MAX_CHARACTERS] for text in texts]
        with self._lock:
            found = {text: self._remembered[text] for text in texts if text in self._remembered}
        new = [text for text in dict.fromkeys(texts) if text not in found]
        for number, pieces in self._piece_vectors(new):
            found[new[number]] = _Encoded(pieces.mean(axis=0), pieces.astype(np.float16), len(new[number]))
        with self._lock:
            self._remembered.update((text, found[text]) for text in new)
        return [found[text] for text in texts]

    def _piece_vectors(self, texts: Sequence[str]) -> Iterator[tuple[int, NDArray[np.float32]]]:
        pieces = [self._pieces(text) for text in texts]
        # A batch holds texts of one length: no work goes on padding, and none can leak into a vector.
        by_length = defaultdict(list)
        for number, ids in enumerate(pieces):
            by_length[len(ids)].append(number)
        for length, members in by_length.items():
            size = PIECES_A_BATCH // length
            for start in range(0, len(members), size):
                batch = members[start : start + size]
                yield from zip(batch, self._run([pieces[number] for number in batch]), strict=True)

    def _pieces(self, text: str) -> NDArray[np.int32]:
        # Lone surrogates have no UTF-8 form, which the tokenizer needs.
        text = text.encode(errors="replace").decode()
        return np.array(self._tokenizer.encode(text).ids or [0], np.int32)

    def _run(self, pieces: Sequence[NDArray[np.int32]]) -> NDArray[np.float32]:
        """(texts, pieces, dimensions). A graph that pools by itself gives each text as one piece."""
        ids = np.stack(pieces)
        values = dict(zip(INPUTS, (ids, np.ones_like(ids), np.zeros_like(ids)), strict=True))
        feed = {name: values[name].astype(kind) for name, kind in self._inputs.items()}
        try:
            output = np.asarray(self._session.run([self._output], feed)[0], np.float32)
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise AnasError(
                f"{self._path} cannot encode texts of {ids.shape[1]} word pieces. An encoder must take "
                f"any number of texts, of up to {MAX_PIECES} pieces from its own tokenizer. {error}"
            ) from None
        if output.ndim not in (2, 3) or self._output == "logits":
            raise AnasError(
                f'{self._path} is no sentence encoder: it gives "{self._output}" of shape {output.shape}, '
                "where a vector for each text or word piece is needed."
            )
        return output if output.ndim == 3 else output[:, None]


def rough_encoding_seconds(texts: Iterable[str]) -> float:
    """About how long all-MiniLM-L6-v2 takes for these English texts on two cores."""
    pieces = sum(min(2 + len(text) / CHARACTERS_A_PIECE, MAX_PIECES) for text in dict.fromkeys(texts))
    return pieces * SECONDS_A_PIECE


def _first_file(paths: Iterable[Path]) -> Path | None:
    return next((path for path in paths if path.is_file()), None)


def _open_tokenizer(content: bytes, path: Path) -> Any:
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_buffer(content)
    except ValueError as error:
        raise AnasError(f"{path} is not a tokenizer in Hugging Face's format: {error}") from None
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_PIECES)
    return tokenizer


def _open_graph(content: bytes, path: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Its errors are raised too.
    # Idle threads that spin would slow the networks that run next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no base class of their own.
        raise AnasError(f"{path} is not an ONNX graph with its weights in one file: {error}") from None


def _input_types(session: Any, path: Path) -> dict[str, type[np.integer[Any]]]:
    inputs = {given.name: given.type for given in session.get_inputs()}
    if "input_ids" not in inputs or not inputs.keys() <= set(INPUTS):
        raise AnasError(
            f"{path} is no sentence encoder: it takes {', '.join(inputs)}, "
            "where input_ids and at most attention_mask and token_type_ids are expected."
        )
    return {name: np.int32 if kind == "tensor(int32)" else np.int64 for name, kind in inputs.items()}
