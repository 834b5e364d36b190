"""A model folder, opened for scoring."""

import logging
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.data import hub
from anas.errors import AnasError
from anas.features.encoder import GRAPH_FILE, TOKENIZER_FILE, SentenceEncoder
from anas.features.featurizer import Featurizer
from anas.features.feeder import Feeder, Prepared
from anas.model.card import read_facts, summary_of
from anas.model.checksums import check_files
from anas.model.exporting import write_export
from anas.model.fitted import FittedClassifier
from anas.model.manifest import MANIFEST_FILE, Manifest
from anas.model.scorer import GraphScorer, MemberScorer
from anas.model.transformer_scorer import GRAPH, TOKENIZER, TransformerScorer
from anas.model.voting import Voter
from anas.model.writing import SPARE_PREFIX

log = logging.getLogger(__name__)

MODEL_FOLDER = "model"
"""Where a run folder keeps its model."""
OpenScorer = Callable[[Path, str], MemberScorer]
SCORERS: Mapping[str, OpenScorer] = {"graph": GraphScorer, "transformer": TransformerScorer}


class Matcher(Voter, FittedClassifier):
    """A trained model. Get one from `anas.load` or `anas.search`. Threads may share it, and it pickles.

    To scikit-learn it is a fitted classifier of pairs.
    """

    _has_warned = False

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._frozen = SentenceEncoder.load(folder) if manifest.reads_encoder else None
        feeder = Feeder(Featurizer.load(folder), self._frozen.interpret if self._frozen else None)
        super().__init__(manifest, feeder, open_scorers(folder, manifest))
        # Last, so that it also tells of files that were replaced while they were being read.
        check_files(folder, manifest.checksums)
        self.folder = folder.resolve()
        self._facts = read_facts(folder)

    @property
    def summary(self) -> dict[str, Any]:
        """What its model card says: the task, the data, the figures and the starting models."""
        return summary_of(self._manifest, self._facts)

    @property
    def has_vectors(self) -> bool:
        """Whether `encode` works: it holds a bi-encoder or a frozen sentence encoder."""
        return self.has_bi_encoder or self._frozen is not None or self._encoder_files is not None

    @property
    def _encoder_files(self) -> list[Path] | None:
        """The graph and the tokenizer of its frozen encoder."""
        for prefix in ("", SPARE_PREFIX):
            if prefix + GRAPH_FILE in self._manifest.sizes:
                return [self.folder / (prefix + name) for name in (GRAPH_FILE, TOKENIZER_FILE)]
        return None

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Give each text a vector of unit length, as an array of shape (texts, dimensions).

        The vectors are those of its bi-encoder, or else of the frozen encoder that the search used.

        Args:
            texts: They are prepared as those of a pair are.

        Example:
            >>> if model.has_vectors:
            ...     vectors = model.encode(["How do I learn Go?"])
        """
        if isinstance(texts, str):
            raise AnasError('expected a list of texts, got one text. Write encode(["the text"]).')
        if not self.has_vectors:
            raise AnasError(
                "this model holds no bi-encoder and no sentence encoder, so it gives no vectors. "
                "Search with --families bi-encoder for one."
            )
        prepared = list(map(self._feeder.featurizer.reader.text, texts))
        if self.has_bi_encoder:
            return self._bi_encoder_vectors(prepared)
        return self._frozen_encoder().encode(prepared)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a new folder, as `anas export` does.

        Args:
            path: The folder to make.

        Example:
            >>> model.save("copy")
            >>> anas.load("copy").threshold == model.threshold
            True
        """
        write_export(Path(path), self._manifest, model=self.folder, members=self.folder)

    def sentence_encoder(self) -> SentenceEncoder:
        """Its bi-encoder by itself, which reads texts past the length that it was trained on."""
        member = self.folder / self._bi_encoder()[0]
        graph, tokenizer = (member.with_suffix(each).read_bytes() for each in (GRAPH, TOKENIZER))
        return SentenceEncoder(graph, tokenizer, member)

    def _frozen_encoder(self) -> SentenceEncoder:
        """Where no member reads it, it is opened on first use, so that prediction does not wait for it."""
        if self._frozen is None:
            assert self._encoder_files is not None
            with opening(self.folder):
                graph, tokenizer = (file.read_bytes() for file in self._encoder_files)
                check_files(self.folder, self._manifest.checksums)
            self._frozen = SentenceEncoder(graph, tokenizer, self._encoder_files[0])
        return self._frozen

    def _notice(self, prepared: Prepared) -> None:
        if not self._has_warned and self._cut(prepared).any():
            self._has_warned = True
            log.warning("Some texts are longer than the model reads, so their ends do not count.")

    def __repr__(self) -> str:
        return f"anas.load({str(self.folder)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        check_files(self.folder, self._manifest.checksums)
        return from_files, (read_files(self.folder),)


def load(path: str | os.PathLike[str]) -> Matcher:
    """Open a trained model for prediction. It runs no code from the folder, and does not load TensorFlow.

    Args:
        path: A model folder, the run folder of a search, or `owner/name` on the Hugging Face hub.

    Example:
        >>> model = anas.load("runs/first")
        >>> [[different, same]] = model.predict_proba([("How do I learn Go?", "How can I learn Go?")])
    """
    with opening(hub.locate_repository(os.fspath(path), MANIFEST_FILE) or path) as folder:
        manifest = Manifest.load(folder)
        if manifest.lacking_graphs:
            raise AnasError(
                f"the model in {path} was trained on JAX, and has no ONNX graphs yet. "
                f"Where TensorFlow is installed, run: anas export {path} --out DIR"
            )
        return Matcher(folder, manifest)


def read_files(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def from_files(files: Mapping[str, bytes]) -> Matcher:
    """A model in a folder of its own, which lasts as long as the model."""
    folder = Path(tempfile.mkdtemp(prefix="anas-"))
    for name, content in files.items():
        (folder / name).write_bytes(content)
    model = load(folder)
    weakref.finalize(model, _remove, folder, os.getpid())
    return model


def open_scorers(folder: Path, manifest: Manifest, kind: OpenScorer | None = None) -> dict[str, MemberScorer]:
    """`kind` replaces the members' own."""
    return {each.name: (kind or SCORERS[each.scorer])(folder, each.name) for each in manifest.parts}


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


def _remove(folder: Path, owner: int) -> None:
    # A forked child ends too, and must leave its parent's folder alone.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
