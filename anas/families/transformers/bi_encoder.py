"""A pretrained transformer that gives each text a vector. Their cosine decides."""

from collections.abc import Sequence
from typing import Self

from anas.data.pretrained.folder import Pretrained
from anas.dataset.corpus import DataProfile
from anas.families.base import Box
from anas.families.settings import one_of, setting
from anas.families.transformers.base import Transformer
from anas.features.pieces import Reading
from anas.tasks.graded import Graded
from anas.tasks.matching import Matching

LOSSES = ("cross-entropy", "ranking", "in-batch")


class BiEncoder(Transformer):
    name = "bi-encoder"

    loss: str = setting("cross-entropy", list(LOSSES), one_of(*LOSSES))

    @classmethod
    def starters(cls, data: DataProfile) -> Sequence[Self]:
        if data.task == Matching.name:
            return [cls(loss="in-batch", batch_size=32, focus=False, frozen_share=0.33)]
        return [cls()]

    @classmethod
    def precedence(cls, data: DataProfile) -> int:
        # For scores a cross-encoder needs a start that already compares texts, which only English has.
        return 2 * (data.task == Graded.name and not data.english)

    def reading(self, model: Pretrained) -> Reading:
        return Reading(min(self.max_pieces, 2 * model.most_tokens), "alone")

    def diagram(self, *, has_encoder: bool) -> list[list[Box]]:
        return [[Box(self.short_name, self.training_words)] * 2, [Box("Cosine of the two vectors")]]
