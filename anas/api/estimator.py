"""The search as a scikit-learn classifier."""

import os
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from anas.api.export import export
from anas.api.search import search
from anas.cli.progress import progress_display
from anas.data.labels import known_label
from anas.data.pairs import Pairs
from anas.dataset.dataset import DataSettings
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.model.matcher import checked_pairs, load
from anas.runs.folder import RunFolder
from anas.search.coordinator import Progress
from anas.search.settings import SearchSettings
from anas.tools.clock import Stopwatch, parse_duration, parse_latency
from anas.tools.notices import notices_shown


class PairClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Searches for a model of whether two texts mean the same, with the options of `anas search`.

    >>> classifier = anas.PairClassifier(time="10m").fit(pairs, labels)
    >>> classifier.save("model")

    `positive` names the label that means duplicate, where labels like 1, True or "yes" do not tell.
    Of the pairs given to `fit`, 5% choose the model and 10% give the test figures in `summary_`.
    """

    def __init__(
        self,
        *,
        time: str = "30m",
        space: str = "wide",
        strategy: str = "guided",
        candidates: int = 2000,
        epochs: int = 50,
        embeddings: str = "auto",
        encoder: str | None = "auto",
        max_tokens: int | None = None,
        metric: str | None = None,
        min_precision: float | None = None,
        max_latency: str | None = None,
        positive: object = None,
        workers: int | None = None,
        device: str = "auto",
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> None:
        self.time = time
        self.space = space
        self.strategy = strategy
        self.candidates = candidates
        self.epochs = epochs
        self.embeddings = embeddings
        self.encoder = encoder
        self.max_tokens = max_tokens
        self.metric = metric
        self.min_precision = min_precision
        self.max_latency = max_latency
        self.positive = positive
        self.workers = workers
        self.device = device
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, pairs: Iterable[Sequence[str]], labels: ArrayLike) -> Self:
        """`pairs` is (n, 2) text: a list, an array or a DataFrame."""
        left, right = _columns(pairs)
        given = column_or_1d(labels)
        if len(given) != len(left):
            raise AnasError(f"there are {len(left):,} pairs but {len(given):,} labels.")
        classes, self._duplicate = self._read_classes(given)
        data = DataSettings(
            data=Pairs(left, right, (given == classes[self._duplicate]).astype(np.int8)),
            embeddings=os.fspath(self.embeddings),
            encoder=os.fspath(self.encoder or "none"),
            max_tokens=self.max_tokens and int(self.max_tokens),
            seed=secrets.randbits(31) if self.random_state is None else int(self.random_state),
        )
        latency = parse_latency(self.max_latency) if self.max_latency else None
        settings = SearchSettings(
            time=parse_duration(str(self.time)),
            goals=Goals(metric=self.metric, min_precision=self.min_precision, max_latency=latency),
            space=os.fspath(self.space),
            candidates=int(self.candidates),
            epochs=int(self.epochs),
            presented=False,
            **{name: getattr(self, name) for name in ("strategy", "workers", "device")},
        )
        with tempfile.TemporaryDirectory() as scratch, _reporting(self.verbose) as show:
            run = RunFolder(Path(scratch))
            summary = search(run, data, settings, Stopwatch(), show)
            self._model = _KeptModel({file.name: file.read_bytes() for file in run.model.iterdir()})
        self.summary_ = {name: value for name, value in summary.items() if name != "run"}
        self.classes_ = classes
        return self

    def predict_proba(self, pairs: Iterable[Sequence[str]]) -> NDArray[np.float64]:
        """Shape (n, 2), in the order of `classes_`."""
        check_is_fitted(self)
        probabilities = self._model.matcher.predict_proba(pairs)
        return probabilities if self._duplicate else probabilities[:, ::-1]

    def predict(self, pairs: Iterable[Sequence[str]]) -> NDArray[Any]:
        check_is_fitted(self)
        return np.asarray(self.classes_[(self._model.matcher.predict(pairs) == self._duplicate).astype(int)])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model folder, for `anas.load` and the command line."""
        check_is_fitted(self)
        export(self._model.folder, Path(path), frontier=None)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.classifier_tags.multi_class = True, False
        return tags

    def _read_classes(self, labels: NDArray[Any]) -> tuple[NDArray[Any], int]:
        """The two classes in order, and which of them means duplicate."""
        values = list(dict.fromkeys(labels.tolist()))
        if any(value is None or value != value for value in values):
            raise AnasError("some labels are missing. Leave those pairs out.")
        if len(values) != 2:
            raise AnasError(f"the labels must hold two classes, but hold {len(values)}: {values[:5]}.")
        classes = np.unique(labels)
        if self.positive is None:
            meanings = [known_label(str(value)) for value in classes]
        else:
            meanings = [int(value == self.positive) for value in classes]
        if set(meanings) != {0, 1}:
            raise AnasError(
                f"the labels are {values[0]!r} and {values[1]!r}, and I can't tell which means duplicate. "
                f"Name it, like PairClassifier(positive={values[0]!r})."
            )
        return classes, meanings.index(1)


class _KeptModel:
    """A model in a folder that lasts as long as this object, and that travels with its pickle."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="anas-"))
        weakref.finalize(self, _remove, self.folder, os.getpid())
        for name, content in files.items():
            (self.folder / name).write_bytes(content)
        self.matcher = load(self.folder)

    def __reduce__(self) -> tuple[type, tuple[dict[str, bytes]]]:
        return _KeptModel, ({file.name: file.read_bytes() for file in self.folder.iterdir()},)


def _remove(folder: Path, owner: int) -> None:
    # A forked child ends too, and must leave its parent's folder alone.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def _columns(pairs: Iterable[Sequence[str]]) -> tuple[list[str], list[str]]:
    rows = list(checked_pairs(pairs))
    return [str(row[0]) for row in rows], [str(row[1]) for row in rows]


@contextmanager
def _reporting(verbose: bool) -> Iterator[Callable[[Progress], None]]:
    if not verbose:
        yield lambda progress: None
        return
    with notices_shown(), progress_display() as show:
        yield show
