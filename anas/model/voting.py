"""Scoring pairs with a model's members, on NumPy and ONNX Runtime alone."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from numbers import Integral
from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anas.errors import AnasError
from anas.features.batches import batch_with, group_by_length
from anas.features.feeder import Feeder, Prepared
from anas.model.explanation import Explanation, Vote, word_effects
from anas.model.manifest import Manifest, Member
from anas.model.scorer import EncodingScorer, MemberScorer
from anas.tasks import task_from
from anas.tools.cores import usable_cores

PAIRS_AT_ONCE = 8192
PAIRS_A_BATCH = 128
TOKENS_A_BATCH = 4096
TEXTS_A_THREAD = 256
MOST_THREADS = 8


class Voter:
    """A model's members, and how their logits become its answer."""

    def __init__(self, manifest: Manifest, feeder: Feeder, scorers: Mapping[str, MemberScorer]) -> None:
        self._manifest = manifest
        self._feeder = feeder
        self._scorers = scorers
        self._votes = self._votes_of(manifest.members)
        self._symmetric = all(member.symmetric for member in manifest.parts)
        self.task = task_from(manifest.task)
        self._encoders = [
            (member.name, scorer)
            for member in manifest.members
            if isinstance(scorer := scorers[member.name], EncodingScorer) and scorer.gives_vectors
        ]

    @property
    def scale(self) -> tuple[float, float] | None:
        """The lowest and the highest score of a model that learned graded labels."""
        return self.task.scale

    @property
    def student(self) -> "Voter | None":
        """The fast model that learned from this one, or None. It has the same methods for pairs."""
        if self._manifest.student is None:
            return None
        manifest = self._manifest.answering_by(self._manifest.student)
        return Voter(manifest, Feeder(self._feeder.featurizer), self._scorers)

    @property
    def has_bi_encoder(self) -> bool:
        """Whether one of its members compares two texts by their vectors."""
        return bool(self._encoders)

    @property
    def threshold(self) -> float:
        """The least probability that counts as a duplicate."""
        return self._manifest.threshold

    @property
    def collection_threshold(self) -> float:
        """`threshold` among a collection's neighbours, of which fewer are duplicates than of its pairs."""
        raised = self._manifest.scarcity * self.threshold
        return raised / (raised + (1 - self.threshold))

    @property
    def influence(self) -> float:
        """How much it counts beside the general matcher in a collection, from 0 to 1."""
        return self._manifest.influence

    def predict_proba(
        self, pairs: Iterable[Sequence[str]], *, screen_at: float | None = None
    ) -> NDArray[np.float64]:
        """Give each pair the probability that its texts differ, and that they mean the same.

        Args:
            pairs: A list, an iterator, an (n, 2) array or a two-column DataFrame. A missing text is empty.
            screen_at: A probability, usually `threshold`, for quicker bulk work. A cheap first stage then
                settles the pairs that are far from it, and only the doubtful ones get the whole model.

        Returns:
            An array of shape (pairs, 2). Column 1 is the probability of a duplicate.

        Example:
            >>> model.predict_proba([("How do I learn Go?", "How can I learn Go?")]).shape
            (1, 2)
        """
        rows = checked_pairs(pairs)
        logits = [np.zeros(0)]
        while chunk := list(islice(rows, PAIRS_AT_ONCE)):
            logits.append(self._logits(chunk, screen_at))
        duplicate = 0.5 + 0.5 * np.tanh(np.concatenate(logits) / 2)
        return np.column_stack([1 - duplicate, duplicate])

    def predict(self, pairs: Iterable[Sequence[str]]) -> NDArray[np.int64]:
        """Give each pair 1 if its probability reaches `threshold`, and else 0.

        Args:
            pairs: As for `predict_proba`.

        Example:
            >>> model.predict([("How do I learn Go?", "How can I learn Go?")]).shape
            (1,)
        """
        return (self.predict_proba(pairs)[:, 1] >= self.threshold).astype(np.int64)

    @overload
    def score(self, pairs: Iterable[Sequence[str]]) -> NDArray[np.float64]: ...

    @overload
    def score(
        self, pairs: Iterable[Sequence[str]], labels: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float: ...

    def score(
        self,
        pairs: Iterable[Sequence[str]],
        labels: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> NDArray[np.float64] | float:
        """Say how alike each pair's texts are: on the scale of graded labels, or else as a probability.

        Args:
            pairs: As for `predict_proba`.
            labels: With them, it gives one figure, as in scikit-learn: the accuracy, or a graded model's R².
            sample_weight: How much each pair counts in that figure.

        Example:
            >>> model.score([("How do I learn Go?", "How can I learn Go?")]).shape
            (1,)
        """
        if labels is None:
            return np.asarray(self.task.to_scale(self.predict_proba(pairs)[:, 1]))
        from sklearn.metrics import accuracy_score, r2_score

        if self.scale:
            return float(r2_score(labels, self.score(pairs), sample_weight=sample_weight))
        return float(accuracy_score(labels, self.predict(pairs), sample_weight=sample_weight))

    def explain(self, first: str, second: str, *, top: int | None = 10) -> Explanation:
        """Say why two texts get their score: which words move it most, and how each member votes.

        Args:
            first: One text.
            second: The other.
            top: The most words to list. With None, all that matter.

        Example:
            >>> explanation = model.explain("How do I learn Go?", "How do I learn Rust?", top=1)
            >>> [(word, text, effect)] = explanation.words
        """
        if top is not None and (not isinstance(top, Integral) or top < 1):
            raise AnasError(f"top is the number of words, a whole number from 1, got {top!r:.80}.")
        [pair] = checked_pairs([(first, second)])
        [as_read] = self._feeder.featurizer.reader.pairs([pair])
        words = word_effects(self.score, as_read)[:top]
        prepared = self._prepare([pair])
        votes = []
        for member, vote in zip(self._manifest.members, self._votes, strict=True):
            [log_odds] = _vote([vote], prepared, prepared.pairs).tolist()
            votes.append(Vote(member.name, member.blueprint["family"], member.weight, log_odds))
        return Explanation(float(self.score([pair])[0]), words, votes, self._manifest.intercept)

    def cuts(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """Tell for each text whether it is so long that the model may not read all of it.

        Args:
            texts: Single texts.

        Example:
            >>> model.cuts(["How do I learn Go?", "very " * 1000]).tolist()
            [False, True]
        """
        if not len(texts):
            return np.zeros(0, bool)
        prepared = Feeder(self._feeder.featurizer).prepare([(text, text) for text in texts])
        return self._cut(prepared)[prepared.pairs[:, 0]]

    def _votes_of(self, members: Sequence[Member]) -> list[tuple[MemberScorer, float]]:
        return [(self._scorers[member.name], member.weight) for member in members]

    def _bi_encoder(self) -> tuple[str, EncodingScorer]:
        """The member's name, and its scorer."""
        if not self._encoders:
            raise AnasError("this model holds no bi-encoder. Search with --families bi-encoder for one.")
        return self._encoders[0]

    def _cut(self, prepared: Prepared) -> NDArray[np.bool_]:
        return np.asarray(np.any([scorer.cuts(prepared) for scorer, _ in self._votes], axis=0))

    def _notice(self, prepared: Prepared) -> None:
        """For a model that a person uses."""

    def _prepare(self, texts: Sequence[Sequence[str]], *, with_encoder: bool = True) -> Prepared:
        feeder = self._feeder if with_encoder else Feeder(self._feeder.featurizer)
        # In one order, a swapped pair gets the same answer to the last digit.
        return feeder.prepare([sorted(pair) for pair in texts] if self._symmetric else texts)

    def _bi_encoder_vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        _, encoder = self._bi_encoder()
        shares = [
            texts[start : start + TEXTS_A_THREAD] for start in range(0, len(texts) or 1, TEXTS_A_THREAD)
        ]
        with ThreadPoolExecutor(_threads()) as pool:
            return np.concatenate(list(pool.map(encoder.vectors, shares)))

    def _logits(self, texts: list[Sequence[str]], screen_at: float | None) -> NDArray[np.float64]:
        screen = self._manifest.screen
        if screen_at is None or not 0 < screen_at < 1 or screen is None:
            return self._manifest.intercept + self._weighted_sum(self._votes, self._prepare(texts))
        # The frozen encoder is costly, so it reads the settled pairs only if the first stage needs it.
        prepared = self._prepare(texts, with_encoder=any(each.reads_encoder for each in screen.members))
        logits = screen.intercept + self._weighted_sum(self._votes_of(screen.members), prepared)
        doubtful = np.flatnonzero(np.abs(logits - math.log(screen_at / (1 - screen_at))) <= screen.margin)
        if len(doubtful):
            logits[doubtful] = self._logits([texts[row] for row in doubtful], screen_at=None)
        return logits

    def _weighted_sum(
        self, votes: Sequence[tuple[MemberScorer, float]], prepared: Prepared
    ) -> NDArray[np.float64]:
        self._notice(prepared)
        pairs = prepared.pairs
        if self._symmetric and len(pairs) > 1:
            # With the longer text first, batches need less padding.
            pairs = np.where(np.less(*prepared.texts.lengths[pairs.T])[:, None], pairs[:, ::-1], pairs)
        return _vote(votes, prepared, pairs)


@cache
def _threads() -> int:
    """Within a container's quota. A few pairs are scored before joblib would be imported."""
    return min(usable_cores(), MOST_THREADS)


def _vote(
    votes: Sequence[tuple[MemberScorer, float]], prepared: Prepared, pairs: NDArray[np.intp]
) -> NDArray[np.float64]:
    """The weighted sum of the members' logits."""
    answers = [(scorer.reading(prepared), weight) for scorer, weight in votes]
    inputs = {name for scorer, _ in votes for name in scorer.inputs}
    logits = np.zeros(len(pairs))

    def score(rows: NDArray[np.intp] | slice) -> None:
        some = pairs[rows]
        batch = batch_with(inputs, prepared.texts, some)
        logits[rows] = sum(weight * answer(some, batch) for answer, weight in answers)

    if len(pairs) <= 16:
        score(slice(None))
        return logits
    batch_size = min(PAIRS_A_BATCH, max(16, len(pairs) // (2 * _threads())))
    with ThreadPoolExecutor(_threads()) as pool:
        list(pool.map(score, group_by_length(prepared.texts.lengths[pairs], batch_size, TOKENS_A_BATCH)))
    return logits


def checked_pairs(pairs: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    """A missing text is an empty one, as in a file."""
    for pair in pairs.to_numpy() if hasattr(pairs, "to_numpy") else pairs:
        is_pair = hasattr(pair, "__len__") and not isinstance(pair, str | dict) and len(pair) == 2
        if not is_pair or not all(isinstance(text, str) or _is_missing(text) for text in pair):
            raise AnasError(
                f'expected pairs of texts, like [("a", "b"), ("c", "d")], but one is {pair!r:.80}.'
            )
        yield [text if isinstance(text, str) else "" for text in pair]


def _is_missing(value: object) -> bool:
    return (
        value is None or (isinstance(value, float) and math.isnan(value)) or type(value).__name__ == "NAType"
    )
