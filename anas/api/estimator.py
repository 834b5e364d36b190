"""The search as scikit-learn estimators."""

import os
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from anas.api.search import search
from anas.data.labels import known_label
from anas.errors import AnasError
from anas.model.explanation import Explanation
from anas.model.voting import checked_pairs

if TYPE_CHECKING:
    from anas.families.base import Family
    from anas.search.strategies import Strategy


class _PairEstimator(BaseEstimator):  # type: ignore[misc]
    random_state: int | None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model folder, for `anas.load` and the command line."""
        check_is_fitted(self)
        self._model.save(path)

    def explain(self, first: str, second: str, *, top: int | None = 10) -> Explanation:
        """Say which words move the score of two texts most, and how each member votes."""
        check_is_fitted(self)
        return self._model.explain(first, second, top=top)

    def _search(
        self,
        pairs: Iterable[Sequence[str]],
        labels: ArrayLike,
        groups: ArrayLike | None,
        task: Literal["binary", "graded"],
    ) -> None:
        options = {
            name: each for name, each in self.get_params().items() if name not in ("positive", "random_state")
        }
        seed = secrets.randbits(31) if self.random_state is None else int(self.random_state)
        found = search(pairs, labels, groups=groups, seed=seed, baselines=False, task=task, **options)
        self._model = found.model
        self.trials_ = found.trials
        self.summary_ = {name: value for name, value in found.summary.items() if name != "run"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags


class PairClassifier(ClassifierMixin, _PairEstimator):  # type: ignore[misc]
    """A scikit-learn classifier that searches for a model of whether two texts mean the same.

    Of the pairs given to `fit`, 5% choose the model and 10% give the test figures in `summary_`.
    The arguments that are not listed here are those of `anas.search`.

    Args:
        time: The time limit of the search, like "10m".
        random_state: The search's seed. None draws one.
        verbose: Whether to show progress.
        positive: The label that means duplicate, where labels like 1, True or "yes" do not tell.

    Example:
        >>> classifier = anas.PairClassifier(families="trees", candidates=1).fit(pairs, labels)
        >>> classifier.classes_.tolist()
        [0, 1]
        >>> classifier.save("model")
    """

    families: "str | Sequence[str | type[Family]] | None" = None  # For a pickle that predates the argument.

    def __init__(
        self,
        *,
        time: str = "30m",
        space: str = "wide",
        families: "str | Sequence[str | type[Family]] | None" = None,
        strategy: "str | type[Strategy]" = "guided",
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
        self.families = families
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

    def fit(self, pairs: Iterable[Sequence[str]], labels: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Run a search, and keep its model.

        Args:
            pairs: Two texts a row: a list, an array or a DataFrame.
            labels: One of two classes for each pair.
            groups: A value for each pair. Pairs of one group stay in one part of the split.
        """
        rows = list(checked_pairs(pairs))
        given = column_or_1d(labels)
        if len(given) != len(rows):
            raise AnasError(f"there are {len(rows):,} pairs but {len(given):,} labels.")
        classes, self._duplicate = self._read_classes(given)
        self._search(rows, given == classes[self._duplicate], groups, "binary")
        self.classes_ = classes
        return self

    def predict_proba(self, pairs: Iterable[Sequence[str]]) -> NDArray[np.float64]:
        """Give each pair the probability of each class, in the order of `classes_`."""
        check_is_fitted(self)
        probabilities = self._model.predict_proba(pairs)
        return probabilities if self._duplicate else probabilities[:, ::-1]

    def predict(self, pairs: Iterable[Sequence[str]]) -> NDArray[Any]:
        """Give each pair its class."""
        check_is_fitted(self)
        return np.asarray(self.classes_[(self._model.predict(pairs) == self._duplicate).astype(int)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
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


@dataclass(kw_only=True, repr=False, eq=False)
class PairRegressor(RegressorMixin, _PairEstimator):  # type: ignore[misc]
    """A scikit-learn regressor that searches for a model of how alike two texts are, on its labels' scale.

    The arguments that are not listed here are those of `anas.search`.

    Args:
        time: The time limit of the search, like "10m".
        random_state: The search's seed. None draws one.
        verbose: Whether to show progress.

    Example:
        >>> regressor = anas.PairRegressor(families="trees", candidates=1).fit(pairs, scores)
        >>> regressor.predict(pairs[:3]).shape
        (3,)
    """

    time: str = "30m"
    space: str = "wide"
    families: "str | Sequence[str | type[Family]] | None" = None
    strategy: "str | type[Strategy]" = "guided"
    candidates: int = 2000
    epochs: int = 50
    embeddings: str = "auto"
    encoder: str | None = "auto"
    max_tokens: int | None = None
    max_latency: str | None = None
    workers: int | None = None
    device: str = "auto"
    random_state: int | None = 0
    verbose: bool = True

    def fit(self, pairs: Iterable[Sequence[str]], scores: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Run a search, and keep its model.

        Args:
            pairs: Two texts a row: a list, an array or a DataFrame.
            scores: How alike each pair is, on any scale.
            groups: A value for each pair. Pairs of one group stay in one part of the split.
        """
        self._search(list(checked_pairs(pairs)), column_or_1d(scores), groups, "graded")
        return self

    def predict(self, pairs: Iterable[Sequence[str]]) -> NDArray[np.float64]:
        """Give each pair a score on the labels' scale."""
        check_is_fitted(self)
        return self._model.score(pairs)
