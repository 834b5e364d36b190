"""A pretrained transformer that gives each text a vector. Their cosine decides."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from anas.data import catalogue
from anas.data.pretrained.folder import Pretrained
from anas.dataset.corpus import Corpus, DataProfile
from anas.families.base import Box
from anas.families.settings import at_least, one_of, setting
from anas.families.transformers.base import LONG_PAIR, Transformer
from anas.features.pieces import InputFormat
from anas.runs.jobs import Result, Training
from anas.tasks.graded import Graded
from anas.tasks.matching import Matching
from anas.training.trainer import Monitor

LOSSES = ("cross-entropy", "ranking", "in-batch")


class BiEncoder(Transformer):
    name = "bi-encoder"
    gives_vectors = True

    loss: str = setting("cross-entropy", list(LOSSES), one_of(*LOSSES))
    readings: int = setting(0, [0, 6, 12, 24], at_least(0))
    """If set, training ends when it has read the average text so often, before it knows them by heart."""

    @classmethod
    def suits(cls, data: DataProfile) -> bool:
        # Large data has room for one transformer, and a cross-encoder is less like the word networks.
        return not data.is_large

    @classmethod
    def starters(cls, data: DataProfile) -> Sequence[Self]:
        starter = cls()
        if data.task == Matching.name:
            pieces = 256 if data.tokens > LONG_PAIR else cls.max_pieces
            starter = cls(
                loss="in-batch", batch_size=32, focus=False, frozen_share=0.33, max_pieces=pieces, readings=12
            )
        if not data.english:
            models = [catalogue.MULTILINGUAL, *([catalogue.LARGER_MULTILINGUAL] if data.on_gpu else [])]
        else:
            # Groups have few texts and no cross-encoder, which leaves time for larger models.
            has_time = data.on_gpu or data.task == Matching.name
            models = [catalogue.ENGLISH, *([catalogue.MPNET, catalogue.LARGER_ENGLISH] if has_time else [])]
        # A wide model has enough to train in its upper half.
        frozen_shares = {catalogue.MPNET: 0.5}
        return [
            replace(starter, model=model, frozen_share=frozen_shares.get(model, starter.frozen_share))
            for model in models
        ]

    @classmethod
    def precedence(cls, data: DataProfile) -> int:
        # For scores a cross-encoder needs a start that already compares texts, which only English has.
        return 2 * (data.task == Graded.name and not data.english)

    def train(self, job: Training, corpus: Corpus, monitor: Monitor, start: bytes | None = None) -> Result:
        if self.readings:
            most = self.readings * len(np.unique(corpus.train[:, :2])) // 2
            job = replace(job, budget=replace(job.budget, pairs=min(job.budget.pairs, most)))
        return super().train(job, corpus, monitor, start)

    def reading(self, model: Pretrained) -> InputFormat:
        return InputFormat(min(self.max_pieces, 2 * model.most_tokens), "alone", prompt=model.pipeline.prompt)

    def diagram(self, *, has_encoder: bool) -> list[list[Box]]:
        return [[Box(self.short_name, self.training_words)] * 2, [Box("Cosine of the two vectors")]]
