"""Scoring pairs with a saved model, on NumPy and ONNX Runtime alone."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anas.errors import AnasError
from anas.features.batches import group_by_length, make_batch
from anas.features.feeder import Feeder, Prepared
from anas.model.manifest import MANIFEST_FILE, Manifest
from anas.model.scorer import OnnxScorer, Scorer
from anas.runs.blueprint import Blueprint

MODEL_FOLDER = "model"
"""Where a run folder keeps its model."""
PAIRS_AT_ONCE = 8192
PAIRS_A_BATCH, TOKENS_A_BATCH = 128, 4096
THREADS = min(os.cpu_count() or 1, 8)


class Matcher:
    """A trained model. Get one from `anas.load`; threads may share it.

    >>> anas.load("runs/quora").predict_proba([("How do I learn Go?", "How can I learn Go?")])
    """

    def __init__(self, manifest: Manifest, feeder: Feeder, scorers: Mapping[str, Scorer]) -> None:
        self._manifest, self._feeder = manifest, feeder
        self._votes = [(scorers[member.name], member.weight) for member in manifest.members]
        self._screener = scorers[manifest.screen.name] if manifest.screen else None
        blueprints = (Blueprint.from_dict(member.blueprint) for member in manifest.members)
        self._symmetric = all(each.both_orders or each.ignores_order for each in blueprints)

    @property
    def threshold(self) -> float:
        """The least probability that counts as a duplicate."""
        return self._manifest.threshold

    def predict_proba(
        self, pairs: Iterable[Sequence[str]], *, screen_at: float | None = None
    ) -> NDArray[np.float64]:
        """Shape (pairs, 2): the probability that the two texts differ, and that they mean the same.

        `screen_at` is for bulk work: one member of an ensemble settles the pairs that are far from
        this probability, and only the doubtful ones get the whole ensemble.
        """
        rows = checked_pairs(pairs)
        logits = [np.zeros(0)]
        while chunk := list(islice(rows, PAIRS_AT_ONCE)):
            logits.append(self._logits(chunk, screen_at))
        duplicate = 0.5 + 0.5 * np.tanh(np.concatenate(logits) / 2)
        return np.column_stack([1 - duplicate, duplicate])

    def predict(self, pairs: Iterable[Sequence[str]]) -> NDArray[np.int64]:
        """Shape (pairs,): 1 for a duplicate, else 0."""
        return (self.predict_proba(pairs)[:, 1] >= self.threshold).astype(np.int64)

    def _logits(self, texts: list[Sequence[str]], screen_at: float | None) -> NDArray[np.float64]:
        # In one order, a swapped pair gets the same answer to the last digit.
        prepared = self._feeder.prepare([sorted(pair) for pair in texts] if self._symmetric else texts)
        pairs, screen = prepared.pairs, self._manifest.screen
        if self._symmetric and len(pairs) > 1:
            # With the longer text first, batches need less padding.
            pairs = np.where(np.less(*prepared.texts.lengths[pairs.T])[:, None], pairs[:, ::-1], pairs)
        if screen_at is None or not 0 < screen_at < 1 or not (screen and self._screener):
            return self._manifest.intercept + _vote(self._votes, prepared, pairs)
        logits = screen.intercept + _vote([(self._screener, screen.weight)], prepared, pairs)
        doubtful = np.abs(logits - math.log(screen_at / (1 - screen_at))) <= screen.margin
        if doubtful.any():
            logits[doubtful] = self._manifest.intercept + _vote(self._votes, prepared, pairs[doubtful])
        return logits


def _vote(
    votes: Sequence[tuple[Scorer, float]], prepared: Prepared, pairs: NDArray[np.intp]
) -> NDArray[np.float64]:
    """The weighted sum of the members' logits."""
    words = [prepared.words_from(scorer.table) for scorer, _ in votes]
    compared = any(scorer.compares for scorer, _ in votes)
    logits = np.zeros(len(pairs))

    def score(rows: NDArray[np.intp] | slice) -> None:
        batch = make_batch(prepared.texts, pairs[rows], compared=compared)
        logits[rows] = sum(
            weight * scorer.logits(batch, own) for (scorer, weight), own in zip(votes, words, strict=True)
        )

    if len(pairs) <= 16:
        score(slice(None))
        return logits
    batch_size = min(PAIRS_A_BATCH, max(16, len(pairs) // (2 * THREADS)))
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(score, group_by_length(prepared.texts.lengths[pairs], batch_size, TOKENS_A_BATCH)))
    return logits


def load(path: str | os.PathLike[str]) -> Matcher:
    """Open a model folder, or the model of a run folder."""
    with opening(path) as folder:
        manifest = Manifest.load(folder)
        if manifest.lacking_graphs:
            raise AnasError(
                f"the model in {path} was trained on JAX, and has no ONNX graphs yet. "
                f"Where TensorFlow is installed, run: anas export {path} --out DIR"
            )
        return Matcher(manifest, Feeder.load(folder), open_scorers(folder, manifest))


def open_scorers(
    folder: Path, manifest: Manifest, kind: Callable[[Path, str], Scorer] = OnnxScorer
) -> dict[str, Scorer]:
    return {member.name: kind(folder, member.name) for member in manifest.members}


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
    except (ValueError, KeyError, TypeError, EOFError) as error:
        raise AnasError(f"the model in {path} is damaged: {error}") from None


def checked_pairs(pairs: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    for pair in pairs.to_numpy() if hasattr(pairs, "to_numpy") else pairs:
        is_pair = hasattr(pair, "__len__") and not isinstance(pair, str | dict) and len(pair) == 2
        if not is_pair or not all(isinstance(text, str) for text in pair):
            raise AnasError(
                f'expected pairs of texts, like [("a", "b"), ("c", "d")], but one is {pair!r:.80}.'
            )
        yield pair
