"""A pretrained transformer that reads both texts together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from anas.data import catalogue
from anas.data.pretrained.folder import Pretrained
from anas.dataset.corpus import DataProfile
from anas.families.base import Box
from anas.families.settings import at_least, setting
from anas.families.transformers.base import LONG_PAIR, Transformer
from anas.features.pieces import InputFormat
from anas.tasks.matching import Matching

STEADY_RATE = 0.0008
"""For batches of 32, and half of it for 8. Over many steps, a higher one wrecks what DeBERTa knows."""


class CrossEncoder(Transformer):
    name = "cross-encoder"

    model: str = setting(catalogue.INFERENCE, [catalogue.INFERENCE, catalogue.ENGLISH])
    marks: bool = setting(True, [True, False])
    """Tell it which pieces, numbers and codes the other text has too."""
    context: int = setting(0, [0, 3, 6], at_least(0))
    """If set, a passage that both texts share keeps only so many pieces at each end."""

    @classmethod
    def suits(cls, data: DataProfile) -> bool:
        # A collection is searched by vectors, and assumed non-duplicates teach little else.
        return data.task != Matching.name

    @classmethod
    def precedence(cls, data: DataProfile) -> int:
        return 1

    @classmethod
    def starters(cls, data: DataProfile) -> Sequence[Self]:
        if not data.english:
            return [
                cls(model=catalogue.MULTILINGUAL),
                *([cls(model=catalogue.LARGER_MULTILINGUAL)] if data.on_gpu else []),
            ]
        rate = cls.learning_rate if data.is_small else STEADY_RATE / 2
        deberta = cls(model=catalogue.DEBERTA, learning_rate=rate, context=3, batch_size=8, epochs=2)
        if data.is_large:
            # Each length of batch costs memory, so short texts get no room for their few long pairs.
            pieces = 64 if data.tokens < LONG_PAIR / 2 else cls.max_pieces
            # Sentence models have learned the large public sets of pairs, which would flatter their figures.
            return [replace(deberta, max_pieces=pieces, batch_size=32, learning_rate=STEADY_RATE)]
        larger_deberta = replace(deberta, model=catalogue.LARGER_DEBERTA, batch_size=16)
        wide = cls(context=3, batch_size=8, epochs=2)
        narrow = cls(model=catalogue.ENGLISH, frozen_share=0.33, max_pieces=64, learning_rate=0.002)
        thorough = cls(model=catalogue.DEBERTA, learning_rate=rate, frozen_share=0.33, focus=False, epochs=4)
        larger = cls(model=catalogue.ROBERTA, frozen_share=0.0, learning_rate=0.0003, focus=False)
        # A slower model would see too few long pairs.
        is_long = data.tokens > LONG_PAIR
        first = [narrow, deberta, larger_deberta] if is_long else [deberta, larger_deberta, narrow]
        return [*first, wide, thorough, *([larger] if data.on_gpu else [])]

    def as_student(self, data: DataProfile) -> Self | None:
        # Without the passages that two texts share, so few layers cannot tell how alike they are.
        student = super().as_student(data)
        return student and replace(student, context=0)

    def reading(self, model: Pretrained) -> InputFormat:
        # A sentence model starts best from what it knows: single texts and their cosine.
        layout = "parallel" if model.pipeline.pooling else "joint"
        tokens = min(self.max_pieces, model.most_tokens)
        return InputFormat(tokens, layout, self.marks, self.context, model.pipeline.prompt)

    def diagram(self, *, has_encoder: bool) -> list[list[Box]]:
        pieces = Box("Word pieces of both texts", "marked where they are shared" if self.marks else "")
        return [[pieces], [Box(self.short_name, self.training_words)]]
