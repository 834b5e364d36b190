"""A predictor of which of two candidates is the better one."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import KFold
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from anas.errors import AnasError
from anas.ranking import LEARNERS
from anas.ranking.learners import DEFAULTS, Settings, draw_settings, graded_output, make_model
from anas.ranking.samples import PROTOCOLS, REGRESSING, Floats, Indices, training_samples, unequal_pairs

FOLDS = 5
TUNING_PAIRS = 500
SCORING_PAIRS = 20_000
RIVALS = 32


class PairwiseRanker(BaseEstimator):  # type: ignore[misc]
    """Learns from scored vectors which of two is better, by classifying their difference.

    Args:
        learner: `svm`, `gbdt`, `tree` or `forest`.
        protocol: `pairwise`, or a yardstick for it. `regression` predicts the score from the vector,
            `g1` regresses on the differences, and `g2` keeps one order of each pair.
        tuning_draws: How many random settings of the learner to try beside its defaults, by five-fold
            cross-validation over the rows. The winner is kept in `settings_`.
        max_pairs: Train on a random sample of this many pairs when there are more.
        random_state: Seeds the sampling, the tuning and the learner.

    Example:
        >>> ranker = anas.PairwiseRanker(random_state=0).fit([[1], [2], [3], [4]], [0.6, 0.7, 0.8, 0.9])
        >>> ranker.compare([[4]], [[2]]).tolist()
        [True]
    """

    def __init__(
        self,
        learner: str = "svm",
        *,
        protocol: str = "pairwise",
        tuning_draws: int = 0,
        max_pairs: int = 4000,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.learner = learner
        self.protocol = protocol
        self.tuning_draws = tuning_draws
        self.max_pairs = max_pairs
        self.random_state = random_state

    def fit(self, vectors: ArrayLike, scores: ArrayLike) -> Self:
        """Learn which of two vectors scores higher.

        Args:
            vectors: Shape (n, features).
            scores: Shape (n,). Higher is better, and a failure may be `-inf`.

        Example:
            >>> ranker = anas.PairwiseRanker().fit([[1], [2], [3]], [0.6, 0.7, 0.8])
        """
        self._check_options()
        rows = _as_rows("vectors", vectors)
        values = _as_scores(scores, len(rows))
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        settings = self._tune(rows, values, seed) if self.tuning_draws else DEFAULTS[self.learner]
        return self._train(rows, values, settings, seed)

    def compare(self, left: ArrayLike, right: ArrayLike) -> NDArray[np.bool_]:
        """Tell for each row of `left` whether it should beat that of `right`. Never true both ways round.

        Args:
            left: Vectors of shape (n, features).
            right: As many others.

        Example:
            >>> ranker.compare([[4], [1]], [[2], [3]]).tolist()
            [True, False]
        """
        lefts = self._as_known_rows("left", left)
        rights = self._as_known_rows("right", right)
        if len(lefts) != len(rights):
            raise AnasError(f"left has {len(lefts)} rows and right has {len(rights)}; they must pair up.")
        return self._lead(lefts, rights) > 0

    def order(self, vectors: ArrayLike, *, rivals: ArrayLike | None = None) -> Indices:
        """Give the row numbers of some vectors, best first, by each row's mean lead over the rivals.

        Args:
            vectors: Shape (n, features).
            rivals: By default the rows themselves, or 32 of them in a longer list.

        Example:
            >>> ranker.order([[1], [3], [2]]).tolist()
            [1, 2, 0]
        """
        rows = self._as_known_rows("vectors", vectors)
        if rivals is None:
            others = np.random.default_rng(self.seed_).permutation(np.unique(rows, axis=0))[:RIVALS]
        else:
            others = self._as_known_rows("rivals", rivals)
        leads = self._lead(np.repeat(rows, len(others), axis=0), np.tile(others, (len(rows), 1)))
        return np.argsort(-leads.reshape(len(rows), -1).mean(axis=1), kind="stable")

    def score(self, vectors: ArrayLike, scores: ArrayLike) -> float:
        """Give the share of pairs with unequal scores that are put in the right order. Undecided counts half.

        Args:
            vectors: Shape (n, features).
            scores: Their true scores.

        Example:
            >>> ranker.score([[1], [2], [3]], [0.1, 0.2, 0.3])
            1.0
        """
        rows = self._as_known_rows("vectors", vectors)
        return self._accuracy(rows, _as_scores(scores, len(rows)), SCORING_PAIRS)

    def _train(self, rows: Floats, scores: Floats, settings: Settings, seed: int) -> Self:
        spans = np.ptp(rows, axis=0)
        self.scale_ = np.where(spans > 0, spans, 1.0)
        self.n_features_in_ = rows.shape[1]
        self.settings_ = dict(settings)
        self.seed_ = seed
        samples = training_samples(
            self.protocol,
            rows / self.scale_,
            scores,
            max_pairs=self.max_pairs,
            rng=np.random.default_rng(seed),
        )
        model = make_model(self.learner, settings, regression=self.protocol in REGRESSING, seed=seed)
        self.model_ = model.fit(*samples)
        return self

    def _tune(self, rows: Floats, scores: Floats, seed: int) -> Settings:
        # Folds of pairs would leak: every held-out row would also be in pairs that are trained on.
        splits = KFold(min(FOLDS, len(rows)), shuffle=True, random_state=seed).split(rows)
        folds = [parts for parts in splits if all(len(np.unique(scores[part])) > 1 for part in parts)]
        if not folds:
            raise AnasError(
                f"{len(rows)} rows with {len(np.unique(scores))} distinct scores are too few to tune on "
                f"{FOLDS} folds. Give more, or set tuning_draws=0."
            )
        trial = clone(self).set_params(max_pairs=min(self.max_pairs, TUNING_PAIRS))

        def held_out_accuracy(settings: Settings) -> float:
            total = 0.0
            for seen, held_out in folds:
                trial._train(rows[seen], scores[seen], settings, seed)
                total += trial._accuracy(rows[held_out], scores[held_out], TUNING_PAIRS)
            return total / len(folds)

        rng = np.random.default_rng(seed)
        regression = self.protocol in REGRESSING
        draws = [draw_settings(self.learner, rng, regression=regression) for _ in range(self.tuning_draws)]
        return max([DEFAULTS[self.learner], *draws], key=held_out_accuracy)

    def _accuracy(self, rows: Floats, scores: Floats, limit: int) -> float:
        better, worse = unequal_pairs(scores, limit, np.random.default_rng(self.seed_))
        return float(np.sign(self._lead(rows[better], rows[worse])).mean() + 1) / 2

    def _lead(self, left: Floats, right: Floats) -> Floats:
        """How far left is ahead. Asking both ways round makes a swap flip the sign exactly."""
        left = left / self.scale_
        right = right / self.scale_
        forth, back = (left, right) if self.protocol == "regression" else (left - right, right - left)
        return graded_output(self.model_, forth) - graded_output(self.model_, back)

    def _as_known_rows(self, name: str, vectors: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = _as_rows(name, vectors)
        if rows.shape[1] != self.n_features_in_:
            raise AnasError(
                f"{name} has {rows.shape[1]} features, but the ranker was fitted on {self.n_features_in_}."
            )
        return rows

    def _check_options(self) -> None:
        for name, choices in [("learner", LEARNERS), ("protocol", PROTOCOLS)]:
            value = getattr(self, name)
            if value not in choices:
                raise AnasError(f"{name} must be one of {', '.join(choices)}, but is {value!r}.")
        for name, least in [("tuning_draws", 0), ("max_pairs", 1)]:
            value = getattr(self, name)
            if not isinstance(value, Integral) or value < least:
                raise AnasError(f"{name} must be a whole number, {least} or more, but is {value!r}.")


def _as_rows(name: str, vectors: ArrayLike) -> Floats:
    try:
        return np.asarray(check_array(vectors, dtype=np.float64))
    except (TypeError, ValueError) as error:
        cause = str(error).splitlines()[0].rstrip(":.")
        raise AnasError(f"{name} must be finite numbers of shape (rows, features). {cause}.") from None


def _as_scores(scores: ArrayLike, count: int) -> Floats:
    try:
        values = np.asarray(scores, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise AnasError(f"scores must be numbers: {error}.") from None
    if values.shape != (count,):
        raise AnasError(f"{count} vectors need {count} scores, but scores has shape {values.shape}.")
    if np.isnan(values).any():
        raise AnasError("scores holds NaN. Leave those rows out, or give a failure the score -inf.")
    if len(np.unique(values)) < 2:
        raise AnasError("ranking needs at least two different scores, but all are the same.")
    return values
