"""What word networks and feature networks share: a stack of dense blocks, and how it is trained."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Self

from anas.dataset.corpus import DataProfile
from anas.families.base import Box, Family
from anas.families.settings import POSITIVE, SHARE, at_least, one_of, setting
from anas.tools.wording import counted

OPERATIONS_A_SECOND = 45e9
_SCHEDULES = ("constant", "linear")
_NORMALIZATIONS = ("batch", "layer", "none")
_OPTIMIZERS = ("adam", "muon")


class NetworkSettings(Family):
    """The defaults are `--config paper`. A new setting's default must leave stored networks as they are."""

    continues = True

    blocks: int = setting(4, {"low": 0, "high": 19}, at_least(0))
    units: int = setting(200, {"low": 10, "high": 500}, at_least(1))
    dropout: float = setting(0.1, {"low": 0.0, "high": 0.5}, SHARE)
    learning_rate: float = setting(0.001, {"low": 0.0001, "high": 0.1, "log": True}, POSITIVE)
    batch_size: int = setting(4096, {"low": 50, "high": 10_000, "log": True}, at_least(2))
    schedule: str = setting("constant", _SCHEDULES, one_of(*_SCHEDULES))
    sentence_vectors: bool = setting(False, [False, True])
    """Compare the vectors of the pretrained sentence encoder, where the data has one."""
    residual: bool = setting(False, [False, True])
    normalization: str = setting("batch", _NORMALIZATIONS, one_of(*_NORMALIZATIONS))
    optimizer: str = setting("adam", _OPTIMIZERS, one_of(*_OPTIMIZERS))
    weight_decay: float = setting(0.0, [0.0, 0.01, 0.05, 0.1, 0.3, 1.0], at_least(0))
    averaging: float = setting(0.0, [0.0, 0.1, 0.3], SHARE)
    epochs: int = setting(0, {"low": 2, "high": 30, "log": True}, at_least(0))

    @property
    def word_inputs(self) -> int:
        """How many values the blocks get from the words."""
        return 0

    @property
    def reads_overlap(self) -> bool:
        return True

    @property
    def reads_encoder(self) -> bool:
        return self.reads_overlap or self.sentence_vectors

    @property
    def reads_in_context(self) -> bool:
        """Whether it works on each token, and not only on each distinct word."""
        return False

    @property
    def ignores_order(self) -> bool:
        """Whether its parts alone make it give one answer for both orders of a pair."""
        return True

    @property
    def structure(self) -> Self:
        """Equal for networks that differ only in the sizes of their weights and in how fast they learn."""
        idle = ("dropout", "learning_rate", "batch_size", "schedule", "averaging", "epochs")
        usual = {name: getattr(NetworkSettings, name) for name in idle}
        return replace(self, units=min(self.units, 2), weight_decay=float(self.weight_decay > 0), **usual)

    @property
    def canonical(self) -> Hashable:
        return self if self.blocks else replace(self, units=1, residual=False, normalization="none")

    @classmethod
    def fixed_by(cls, data: DataProfile) -> dict[str, Any]:
        return {} if data.sentence_dimensions else {"sentence_vectors": False}

    def cost(self, data: DataProfile) -> float:
        """From a count of its arithmetic, and good to a factor of two."""
        widths = [self.word_inputs + 25 * self.reads_overlap] + [self.units] * self.blocks
        operations = 6 * sum(inputs * self.units for inputs in widths[:-1])
        operations += round(30_000 * data.tokens) * (self.reads_overlap or self.reads_in_context)
        return operations / OPERATIONS_A_SECOND

    def describe(self) -> str:
        blocks = f"{self.blocks} × {self.units} units, dropout {self.dropout:.2g}"
        training = f"learning rate {self.learning_rate:.2g}, batch {self.batch_size}"
        return f"{blocks if self.blocks else 'no blocks'}, {training}"

    def diagram(self, *, has_encoder: bool) -> list[list[Box]]:
        inputs = [features_box(has_encoder)] if self.reads_overlap else []
        if self.sentence_vectors and has_encoder:
            inputs.append(Box("The encoder's vectors", "difference, product and sum"))
        details = [
            f"dropout {self.dropout:.2g}",
            f"{self.normalization} normalisation" if self.normalization != "none" else "",
            "residual" if self.residual and self.blocks > 1 else "",
        ]
        blocks = Box(
            f"{counted(self.blocks, 'block')} of {self.units} units", ", ".join(filter(None, details))
        )
        return [inputs, [blocks]] if self.blocks else [inputs]


def features_box(has_encoder: bool) -> Box:
    similarity = ", the sentence encoder's similarities" if has_encoder else ""
    return Box(
        "Features of the pair", f"straight from the texts: shared words, spelling, numbers, order{similarity}"
    )
