"""Scoring pairs with a saved model, on NumPy and ONNX Runtime alone."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from anas.errors import AnasError
from anas.features.batches import make_batch
from anas.features.featurizer import Featurizer
from anas.features.tokens import Tokens
from anas.model.manifest import MANIFEST_FILE, Manifest

MODEL_FOLDER = "model"
"""Where a run folder keeps its model."""
PAIRS_AT_ONCE = 8192
TOKENS_A_BATCH = 4096


class Matcher:
    """A trained model. Get one from `anas.load`.

    >>> anas.load("runs/quora").predict_proba([("How do I learn Go?", "How can I learn Go?")])
    """

    def __init__(self, folder: Path) -> None:
        self._manifest = Manifest.load(folder)
        self._featurizer = Featurizer.load(folder)
        self._sessions = [_open_graph(folder / f"{member.name}.onnx") for member in self._manifest.members]

    @property
    def threshold(self) -> float:
        """The least probability that counts as a duplicate."""
        return self._manifest.threshold

    def predict_proba(self, pairs: Iterable[Sequence[str]]) -> NDArray[np.float64]:
        """Shape (pairs, 2): the probability that the two texts differ, and that they mean the same."""
        rows = iter(pairs.to_numpy() if hasattr(pairs, "to_numpy") else pairs)
        logits = [np.zeros(0)]
        while chunk := list(islice(rows, PAIRS_AT_ONCE)):
            logits.append(self._logits(chunk))
        duplicate = 0.5 + 0.5 * np.tanh(np.concatenate(logits) / 2)
        return np.column_stack([1 - duplicate, duplicate])

    def predict(self, pairs: Iterable[Sequence[str]]) -> NDArray[np.int64]:
        """Shape (pairs,): 1 for a duplicate, else 0."""
        return (self.predict_proba(pairs)[:, 1] >= self.threshold).astype(np.int64)

    def _logits(self, pairs: Sequence[Sequence[str]]) -> NDArray[np.float64]:
        numbers: dict[str, int] = {}
        rows = np.array([[numbers.setdefault(text, len(numbers)) for text in _texts(pair)] for pair in pairs])
        tokens = Tokens.of(list(numbers), self._featurizer.max_tokens)
        table = self._featurizer.vectors_of(tokens.words)

        # Batches of like lengths waste little on padding.
        lengths = np.count_nonzero(tokens.ids, axis=1)[rows].max(axis=1) + 1
        order = np.argsort(lengths, kind="stable")
        starts = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // TOKENS_A_BATCH)) + 1
        logits = np.full(len(pairs), self._manifest.intercept)
        for part in np.split(order, starts):
            batch = make_batch(table, tokens.ids[rows[part, 0]], tokens.ids[rows[part, 1]])
            for member, session in zip(self._manifest.members, self._sessions, strict=True):
                logits[part] += member.weight * session.run(None, batch)[0]
        return logits


def load(path: str | os.PathLike[str]) -> Matcher:
    """Open a model folder, or the model of a run folder."""
    with opening(path) as folder:
        return Matcher(folder)


@contextmanager
def opening(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield the model folder at or in `path`, and explain what goes wrong in reading it."""
    folder = Path(path)
    if not folder.is_dir():
        raise AnasError(f"{path} is not a folder. Name a model folder, or the run folder of a search.")
    if (folder / MODEL_FOLDER).is_dir():
        folder /= MODEL_FOLDER
    if not (folder / MANIFEST_FILE).exists():
        raise AnasError(
            f"{path} holds no model: it has no {MANIFEST_FILE}. "
            "If it is the folder of an unfinished search, run that search again with --resume."
        )
    try:
        yield folder
    except FileNotFoundError as error:
        raise AnasError(f"the model in {path} is incomplete: {error.filename} is missing.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise AnasError(f"the model in {path} is damaged: {error}") from None


def _open_graph(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Each member has its own threads, and idle ones that spin would slow the member at work.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    graph = path.read_bytes()
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no base class of their own.
        raise ValueError(f"ONNX Runtime cannot open {path.name}: {error}") from None


def _texts(pair: Sequence[str]) -> Sequence[str]:
    is_pair = hasattr(pair, "__len__") and not isinstance(pair, str | dict) and len(pair) == 2
    if not is_pair or not all(isinstance(text, str) for text in pair):
        raise AnasError(f'expected pairs of texts, like [("a", "b"), ("c", "d")], but one is {pair!r:.80}.')
    return pair
