"""What the cross-encoder and the bi-encoder have in common."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Self

from anas.data import catalogue, hub
from anas.data.pretrained.folder import Pretrained
from anas.dataset.corpus import Corpus, DataProfile
from anas.families.base import Family
from anas.families.settings import POSITIVE, SHARE, at_least, one_of, setting
from anas.families.transformers.checkpoint import Checkpoint
from anas.families.transformers.design import Design
from anas.features.pieces import InputFormat
from anas.runs.jobs import Result, Training
from anas.training.trainer import Monitor

BASE_SHAPE = 12, 768
"""Layers and width, assumed of a model that is not yet downloaded."""
LONG_PAIR = 64
"""Tokens."""
OPERATIONS_A_SECOND = 2.5e10
USUAL_WIDTH = 768
PIECES_A_TOKEN = 1.15
SPECIAL_PIECES = 4
STUDENT_PIECES = 56
"""A student loses more by reading part of a pair than by having fewer layers."""
STUDENT_LAYERS = range(2, 4)
STUDENT_OPERATIONS = 6e8
"""The most for one pair. In int8, a recent core takes about 2 ms for so many."""


class Transformer(Family):
    scorer = "transformer"
    pretrained = True
    continues = True

    model: str = setting(catalogue.ENGLISH)
    """A built-in name, a Hugging Face id or a folder."""
    dropped_layers: int = setting(0, [0, 1, 2], at_least(0))
    """From the top."""
    frozen_share: float = setting(0.5, [0.0, 0.33, 0.5, 0.67], SHARE)
    """Of the layers that are kept, from the bottom."""
    train_words: bool = setting(False, [False, True])
    """Train the vectors of the word pieces in the training text. It needs a `frozen_share` of 0."""
    rank: int = setting(16, [8, 16, 32], at_least(1))
    max_pieces: int = setting(128, [64, 128, 256], at_least(16))
    """In both texts together."""
    focus: bool = setting(True, [True, False])
    """Skip most of the pairs that a linear model gets right."""
    loss: str = setting("cross-entropy", ["cross-entropy", "ranking"], one_of("cross-entropy", "ranking"))
    learning_rate: float = setting(0.001, {"low": 0.0003, "high": 0.003, "log": True}, POSITIVE)
    batch_size: int = setting(16, [8, 16, 32], at_least(1))
    epochs: int = setting(4, [2, 4, 8], at_least(1))

    @classmethod
    def usual_on(cls, data: DataProfile) -> dict[str, Any]:
        models = list(dict.fromkeys(each.model for each in cls.starters(data)))
        return {"model": models if len(models) > 1 else models[0]}

    @property
    def downloads(self) -> Sequence[str]:
        return [self.model]

    @property
    def reads_encoder(self) -> bool:
        return False

    def cost(self, data: DataProfile) -> float:
        kept, frozen = self._layers(_shape(self.model)[0])
        # A layer is passed once forwards and, if it trains, once backwards.
        return (2 * kept - frozen) * self._layer_operations(data) / OPERATIONS_A_SECOND

    def scoring_cost(self, data: DataProfile) -> float:
        kept, _ = self._layers(_shape(self.model)[0])
        return kept * self._layer_operations(data) / OPERATIONS_A_SECOND

    def as_student(self, data: DataProfile) -> Self | None:
        """Its lowest layers, as many as are quick enough."""
        student = replace(
            self,
            max_pieces=min(self.max_pieces, STUDENT_PIECES),
            frozen_share=0.25,
            focus=False,
            learning_rate=0.002,
            batch_size=16,
            epochs=5,
        )
        published = _shape(self.model)[0]
        affordable = int(STUDENT_OPERATIONS / student._layer_operations(data))
        layers = min(affordable, STUDENT_LAYERS[-1], 2 * published // 3)
        return replace(student, dropped_layers=published - layers) if layers in STUDENT_LAYERS else None

    def design(self) -> Design:
        model = Pretrained.open(hub.locate_model(self.model, catalogue.Form.WEIGHTS))
        layers, frozen = self._layers(model.backbone.layers)
        words = self.train_words and not frozen
        return Design(
            model=model,
            reading=self.reading(model),
            layers=layers,
            frozen=frozen,
            rank=self.rank,
            words=words,
        )

    def reading(self, model: Pretrained) -> InputFormat:
        raise NotImplementedError

    def train(self, job: Training, corpus: Corpus, monitor: Monitor, start: bytes | None = None) -> Result:
        from anas.families.transformers.training import train

        return train(
            self.design(), self.recipe, job, corpus, monitor, start, focus=self.focus, loss=self.loss
        )

    def export(self, checkpoint: bytes, corpus: Corpus) -> dict[str, bytes]:
        from anas.families.transformers.export import export
        from anas.families.transformers.training import free_last_network

        free_last_network()
        return export(self.design(), Checkpoint.unpacked(checkpoint), corpus)

    def describe(self) -> str:
        rate = f"learning rate {self.learning_rate:.2g}"
        return f"{self.name} from {self.short_name}, {self.training_words}, {rate}"

    @property
    def short_name(self) -> str:
        return self.model.replace("\\", "/").rstrip("/").rpartition("/")[2]

    @property
    def training_words(self) -> str:
        dropped = f"top {self.dropped_layers} dropped, " if self.dropped_layers else ""
        return f"{dropped}{1 - self.frozen_share:.0%} of the layers trained"

    def _layer_operations(self, data: DataProfile) -> float:
        """For an average pair to pass one layer."""
        width = _shape(self.model)[1]
        pieces = min(PIECES_A_TOKEN * data.tokens + SPECIAL_PIECES, self.max_pieces)
        # A layer has 12 width² weights. A narrow one spends more of its time outside the products.
        return pieces * 24 * width * (width + USUAL_WIDTH) / 2

    def _layers(self, published: int) -> tuple[int, int]:
        """Kept, and frozen."""
        kept = max(1, published - self.dropped_layers)
        return kept, min(round(self.frozen_share * kept), kept - 1)


@cache
def _shape(name: str) -> tuple[int, int]:
    if key := catalogue.built_in_name(name):
        return catalogue.BUILT_IN[key].layers, catalogue.BUILT_IN[key].width
    if folder := hub.cached_model(name, catalogue.Form.WEIGHTS):
        backbone = Pretrained.open(folder).backbone
        return backbone.layers, backbone.width
    return BASE_SHAPE
