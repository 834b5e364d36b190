"""What a worker is asked to do, and what it answers. Plain data, so it can travel between machines."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from anas.runs.candidate import Candidate


@dataclass(frozen=True, kw_only=True)
class Budget:
    """How much training a candidate gets. Scores compare only under equal budgets."""

    pairs: int
    seconds: float | None = None
    """The learning rate's schedule is squeezed so that training ends by then."""
    batch_size: int | None = None
    """Replaces the candidate's, whose learning rate is scaled to match."""
    validation_pairs: int | None = None
    """Score on this many validation pairs, and only at the end. By default: on all, after each epoch."""
    cached_sentences: bool = False
    """Train the block stack alone, on the sentence vectors of one encoder that all candidates share."""
    held_out: int | None = None
    """Train once, whatever folds there are, and score about so many pairs at the end."""
    reserved_pairs: int = 0
    """Leave enough of `seconds` to score so many more, as the delivery of a slow model needs."""
    reserved_set_ups: float = 0.0
    """Also leave so many times what its own set-up took, for steps that load the model again."""


@dataclass(frozen=True, kw_only=True)
class Training:
    """Train a candidate from its seed."""

    candidate: Candidate
    budget: Budget
    seed: int

    def late_by(self, seconds: float) -> "Training":
        """The job that ends at the same moment, though it starts so much later."""
        if self.budget.seconds is None:
            return self
        return replace(self, budget=replace(self.budget, seconds=max(self.budget.seconds - seconds, 1.0)))


@dataclass(frozen=True)
class Trained:
    candidate: Candidate
    checkpoint: bytes = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Distillation:
    """Train on pairs with a teacher's probabilities: afresh, or on from the checkpoint `start`."""

    training: Training
    start: bytes | None = field(repr=False)
    pairs: NDArray[np.int32] = field(repr=False, compare=False)
    """(pairs, 2): positions among the corpus's texts. They replace its training pairs."""
    targets: NDArray[np.float32] = field(repr=False, compare=False)
    judged_rows: NDArray[np.intp] = field(repr=False, compare=False)
    """Of `Corpus.judged`: the pairs that it is scored on."""


@dataclass(frozen=True, kw_only=True)
class Refit:
    """Train on every labelled pair of the corpus: afresh, or on from the checkpoint `start`."""

    training: Training
    start: bytes | None = field(repr=False)
    new_rows: NDArray[np.intp] = field(repr=False, compare=False)
    """Of `Corpus.with_all_pairs`: those that the checkpoint has not learned."""


@dataclass(frozen=True)
class Export:
    """Turn trained weights into the files of a model's member."""

    trained: Trained


@dataclass(frozen=True)
class Reference:
    """Train a network to compare others with, on texts cut at `max_tokens` and in no folds, and export it."""

    training: Training
    max_tokens: int


Job = Training | Distillation | Refit | Export | Reference


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome of a job. With an `error`, nothing else in it counts."""

    error: str | None = None
    traceback: str | None = field(default=None, repr=False)
    score: float | None = None
    """The task's figure on the pairs of `logits`, such as the area under the ROC curve."""
    steps: int = 0
    pairs_seen: int = 0
    batch_size: int | None = None
    """The size that it trained with, which long texts may lower."""
    seconds: float = 0.0
    pace: float = 0.0
    """Pairs a second, without the set-up: what a longer training can expect."""
    set_up: float = 0.0
    """The seconds until its first step was done."""
    history: list[dict[str, float]] = field(default_factory=list)
    checkpoint: bytes | None = field(default=None, repr=False)
    logits: NDArray[np.float32] | None = field(default=None, repr=False, compare=False)
    """The answers for the start of `Corpus.judged`, or all of it. NaN for a pair that was not held out."""
    files: dict[str, bytes] = field(default_factory=dict, repr=False)
    """An export's files, by suffix."""
