"""The untrained encoder as a finalist, so that no model is worse than it, and any may gain from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.ensemble.judging import RIVAL_SAMPLE
from anas.ensemble.untrained import untrained_shares
from anas.families.transformers.untrained import UntrainedEncoder, validate
from anas.features.encoder import SentenceEncoder
from anas.model.transformer_scorer import GRAPH, TOKENIZER
from anas.runs.jobs import Budget, Result, Training
from anas.training.folds import hold_out
from anas.training.trainer import Monitor

SET_UP_SECONDS = 3


@dataclass(frozen=True)
class Rival:
    """The untrained encoder, which competes with the trained finalists."""

    encoder: UntrainedEncoder
    held_out: int
    """The number of pairs that judge it, as they judge a fine-tuned transformer."""
    pair_seconds: float
    is_available: Callable[[], bool]
    """Tells whether its model can be had, and may download it."""

    @property
    def seconds(self) -> float:
        """The seconds that it needs for the held-out pairs, and for its own figure on the test pairs."""
        return SET_UP_SECONDS + self.pair_seconds * (self.held_out + RIVAL_SAMPLE)

    @cached_property
    def files(self) -> dict[str, bytes] | None:
        """The encoder as a member, or None where its model cannot be had."""
        return self.encoder.files() if self.is_available() else None

    def as_sentence_encoder(self) -> SentenceEncoder | None:
        if self.files is None:
            return None
        return SentenceEncoder(self.files[GRAPH], self.files[TOKENIZER], Path(self.encoder.model))

    def challenge(self, corpus: Corpus, finalists: NDArray[np.float32]) -> Result | None:
        """Score it on the held-out pairs. None if the `finalists`' logits beat the frozen encoder."""
        if corpus.sizes.sentence_dimensions:
            # The frozen encoder's cosines cost nothing, and the cheap families have already weighed them.
            cosines = untrained_shares(corpus.texts, corpus.judged[:, :2])["encoder"]
            if _shortfall(corpus, cosines, finalists) > 0:
                return None
        if self.files is None:
            return None
        budget = Budget(pairs=1, held_out=self.held_out)
        job = Training(candidate=self.encoder.candidate, budget=budget, seed=0)
        return hold_out(partial(validate, self.files), job, corpus, Monitor())


def _shortfall(corpus: Corpus, answers: NDArray[np.floating], finalists: NDArray[np.float32]) -> float:
    """How many standard errors `answers` score below the best finalist, on the pairs that all answered."""
    everyone = np.vstack([answers[: finalists.shape[1]], finalists])
    common = np.flatnonzero(np.isfinite(everyone).all(axis=0))
    pairs = corpus.judged[common]
    own, *others = (corpus.measure(pairs, each[common])[0] for each in everyone)
    return (max(others) - own) / corpus.task.noise(corpus.targets(pairs))
