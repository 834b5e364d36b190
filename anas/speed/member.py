"""Timing one member of a model on one device."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from anas.dataset.corpus import Corpus
from anas.families.registry import Families
from anas.runs.jobs import Training
from anas.speed.prediction import PAIRS_NEEDED, Latencies, time_answers
from anas.speed.training import TrainingTimes, time_training


@dataclass(frozen=True, kw_only=True)
class MemberTimes:
    training: TrainingTimes
    latencies: Latencies | None
    """In Keras. Only networks and transformers have them."""
    files: dict[str, bytes]
    """Its export, where that was asked for."""


def time_member(
    job: Training, data: Path, device: str, *, repeats: int, seconds: float, exports: bool
) -> MemberTimes:
    """Time the job's candidate on the corpus saved in `data`. It loads Keras into this process."""
    from anas.families.speed import keras_answer, on_device

    corpus = Corpus.load(data)
    family = Families.shared_in(data).configure(job.candidate)
    with on_device(device):
        training, result = time_training(family, job, corpus, repeats, seconds)
        latencies = None
        if answer := keras_answer(family, job, corpus):
            pairs = np.random.default_rng(0).permutation(corpus.train)[:PAIRS_NEEDED]
            latencies = time_answers(lambda rows: answer(np.array(rows)), list(pairs))
    files = family.export(result.checkpoint or b"", corpus) if exports else {}
    return MemberTimes(training=training, latencies=latencies, files=files)
