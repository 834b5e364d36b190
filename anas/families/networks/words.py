"""The settings of word networks: the paper's network, and those that align the words of the two texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from anas.dataset.corpus import DataProfile
from anas.families.base import Box
from anas.families.networks.base import OPERATIONS_A_SECOND, NetworkSettings
from anas.families.settings import POSITIVE, SHARE, at_least, one_of, setting

PAPER_EPOCHS = 50
_POOLINGS = {"max": "Maximum", "mean": "Mean", "attention": "Attention"}
STEPS_AN_EPOCH = 100
"""Unless the data is large. It sets how many of the pairs the weight decay forgets within an epoch."""
BATCH_SIZES = [128, 256, 512]
AVERAGING = 0.3
"""Unless the data is large, a network soon learns its pairs by heart, and averaged weights do better."""
_ON_PLENTY_OF_PAIRS = {
    "blocks": {"low": 1, "high": 3},
    "units": {"low": 100, "high": 500},
    "dropout": {"low": 0.0, "high": 0.12},
    "learning_rate": {"low": 0.002, "high": 0.007, "log": True},
    "batch_size": BATCH_SIZES,
    "normalization": "layer",
    "optimizer": "muon",
    "weight_decay": [0.1, 0.3, 1.0],
    "epochs": {"low": 4, "high": 14, "log": True},
    "width": [64, 96, 128, 192, 300],
    "shared_encoder": True,
    "offsets": [0, 16, 32],
    "alignments": {"low": 0, "high": 2},
    "pooling": "max",
    "symmetric": True,
    "overlap": True,
    "token_dropout": {"low": 0.0, "high": 0.12},
}
"""There is time for a few dozen trainings, and most changes within the whole ranges only harm a starter."""


class WordSettings(NetworkSettings):
    name = "words"
    grid = "blocks"

    both_orders: bool = setting(False, True)
    """Train on each pair in a random order, and predict with the mean of both orders."""
    width: int = setting(300, [32, 48, 64, 96, 128, 192, 300], at_least(1))
    """Units for each token."""
    shared_encoder: bool = setting(False, [False, True])
    offsets: int = setting(0, [0, 16, 32, 64], at_least(0))
    """The size of a trainable vector for each common word, on top of its frozen one."""
    convolution: bool = setting(False, [False, True])
    alignments: int = setting(0, {"low": 0, "high": 3}, at_least(0))
    """Rounds in which each token is compared with what matches it in the other text."""
    pooling: str = setting("max", list(_POOLINGS), one_of(*_POOLINGS))
    symmetric: bool = setting(False, [False, True])
    """Compare the texts by difference, product and sum, instead of setting them side by side."""
    overlap: bool = setting(False, [False, True])
    token_dropout: float = setting(0.0, {"low": 0.0, "high": 0.3}, SHARE)
    word_scale: float = setting(1.0, [0.1, 0.3, 1.0], POSITIVE)
    """A factor on the frozen vectors. Shorter ones leave the first layer's output calmer as it learns."""

    @classmethod
    def usual_on(cls, data: DataProfile) -> dict[str, Any]:
        if data.is_small:
            return {}
        return _ON_PLENTY_OF_PAIRS | {"averaging": [0.0, AVERAGING] if data.is_large else AVERAGING}

    @classmethod
    def starters(cls, data: DataProfile) -> Sequence[Self]:
        """Unlike one another, since that is what an ensemble gains from. The first ones need least time."""
        parts = cls(both_orders=True, shared_encoder=True, symmetric=True, overlap=True, convolution=True)
        aligner = replace(parts, width=64, alignments=1, schedule="linear", token_dropout=0.05)
        if data.is_small:
            small = replace(aligner, blocks=1, units=64, normalization="none", dropout=0.3, offsets=16)
            small = replace(small, learning_rate=0.003, batch_size=64, weight_decay=0.01, epochs=3)
            return [
                replace(small, width=128, convolution=False, alignments=0),
                replace(small, optimizer="muon"),
            ]
        large = replace(aligner, blocks=2, units=256, normalization="layer", offsets=32, optimizer="muon")
        large = replace(large, learning_rate=0.004, batch_size=512, epochs=5)
        large = replace(large, word_scale=0.3, weight_decay=0.1, dropout=0.05, token_dropout=0.03)
        return large._large_starters() if data.is_large else large._middling_starters(data.pairs)

    def _large_starters(self) -> list[Self]:
        # Offsets remember texts. Without them a network overfits later, and does better on new ones.
        long = replace(self, width=128, offsets=0, weight_decay=0.3, dropout=0.06, token_dropout=0.04)
        return [
            replace(self, width=96),
            replace(self._siamese, epochs=10),
            replace(long, epochs=13),
            replace(long, width=192, epochs=9),
            replace(long, width=96, offsets=16, epochs=9),
            replace(long, width=64, alignments=2, epochs=10),
        ]

    def _middling_starters(self, pairs: int) -> list[Self]:
        """At a constant rate and with a strong decay, the weights never settle on the training pairs.

        Their average then does better on new pairs than a network whose rate falls to zero.
        """
        batch_size = min(BATCH_SIZES, key=lambda size: abs(size - pairs / STEPS_AN_EPOCH))
        settling = replace(self, batch_size=batch_size, averaging=AVERAGING)
        restless = replace(settling, schedule="constant", weight_decay=1.0, offsets=0, token_dropout=0.04)
        aligner = replace(restless, blocks=1, dropout=0.03, epochs=6)
        return [
            replace(aligner, width=96, epochs=5),
            replace(restless._siamese, epochs=8),
            replace(aligner, width=192),
            replace(settling, width=96),
            replace(aligner, width=300),
            replace(aligner, width=96, alignments=2),
        ]

    @property
    def _siamese(self) -> Self:
        """Its form that reads each text alone. It scores lower, but it errs on other pairs."""
        alone = replace(self, convolution=False, alignments=0, width=300, word_scale=1.0)
        return replace(alone, learning_rate=0.005, dropout=0.1, token_dropout=0.02)

    @property
    def word_inputs(self) -> int:
        return (3 if self.symmetric else 2) * self.width

    @property
    def reads_overlap(self) -> bool:
        return self.overlap

    @property
    def reads_in_context(self) -> bool:
        return self.convolution or self.alignments > 0 or self.pooling != "max"

    @property
    def ignores_order(self) -> bool:
        return self.shared_encoder and self.symmetric

    @property
    def is_symmetric(self) -> bool:
        return self.both_orders or self.ignores_order

    @property
    def is_of_the_paper(self) -> bool:
        """Whether it reads words as the paper's network does."""
        return not (self.shared_encoder or self.overlap or self.reads_in_context)

    @property
    def structure(self) -> Self:
        return replace(
            super().structure, width=min(self.width, 2), offsets=min(self.offsets, 1), token_dropout=0.0
        )

    def cost(self, data: DataProfile) -> float:
        tokens = data.tokens
        width = self.width
        new_words = min(20, 120 * self.batch_size**-0.42) * tokens / DataProfile.tokens
        token_layers: float = self.alignments + self.convolution * max(1, self.alignments)
        # The first convolution works on distinct words, and the maximum spares most of a last gradient.
        token_layers -= 0.8 * self.convolution + 0.5 * (self.alignments > 0 and self.pooling == "max")
        operations = 4 * new_words * data.dimensions * width
        operations += 6 * tokens * width * (3 * width * token_layers + 2 * tokens * self.alignments)
        return float(super().cost(data) + operations / OPERATIONS_A_SECOND)

    def describe(self) -> str:
        parts = [
            f"{self.width}-wide shared encoder" if self.shared_encoder else "",
            "convolution" if self.convolution else "",
            f"{self.alignments} × alignment" if self.alignments > 0 else "",
            super().describe(),
        ]
        return ", ".join(filter(None, parts))

    def diagram(self, *, has_encoder: bool) -> list[list[Box]]:
        offsets = f", with {self.offsets}-d trained offsets" if self.offsets > 0 else ""
        dense = Box(f"Dense, {self.width} units", "shared" if self.shared_encoder else "its own")
        rows = [[Box("Word vectors", f"frozen{offsets}")] * 2, [dense] * 2]
        for _ in range(max(1, self.alignments)):
            if self.convolution:
                rows.append([Box("Convolution", "over three tokens")] * 2)
            if self.alignments:
                rows.append([Box("Alignment", "each token against what matches it in the other text")])
        rows.append([Box(_POOLINGS[self.pooling], "over the tokens")] * 2)
        vectors = Box("The two vectors", "difference, product and sum" if self.symmetric else "side by side")
        inputs, *blocks = super().diagram(has_encoder=has_encoder)
        return [*rows, [vectors, *inputs], *blocks]
