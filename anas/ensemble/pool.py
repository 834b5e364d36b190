"""The trained candidates from which a model is made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.ensemble.selection import Finalists
from anas.families.base import Family
from anas.runs.jobs import Job, Result, Training
from anas.runs.trials import Trial

PerformAll = Callable[[Sequence[Job]], list[Result]]


@dataclass(frozen=True, eq=False)
class Finalist:
    """A trained model that may become a member of the ensemble."""

    model: Family
    checkpoint: bytes = field(repr=False)
    logits: NDArray[np.float32] = field(repr=False)
    """Its held-out answers, as in a `Result`. They stay as they are when it learns those pairs."""
    pairs_seen: int = 0
    trial: Trial | None = None
    """None for the untrained encoder, the student and a member of an earlier model."""
    job: Training | None = None
    """How it was trained. None if this run did not train it."""
    is_student: bool = False
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The files of an earlier model's member, by suffix. Any other finalist has yet to be exported."""

    def describe(self) -> str:
        origin = "student: " if self.is_student else "kept: " if self.files else ""
        return origin + self.model.describe()


def answers_of(pool: Sequence[Finalist], corpus: Corpus) -> Finalists:
    """Gather the finalists' logits and the targets, on the pairs that the first finalist was scored on."""
    scored = len(pool[0].logits)
    logits = np.array([each.logits[:scored] for each in pool])
    return Finalists(logits, corpus.targets(corpus.judged[:scored]))


def common_score(logits: NDArray[np.floating], finalists: Finalists, corpus: Corpus) -> float:
    """The task's score on the pairs that all finalists answered."""
    rows = np.flatnonzero(finalists.common)
    return corpus.measure(corpus.judged[rows], logits[rows])[0]


def member_name(place: int) -> str:
    return f"member-{place + 1}"
