"""A frozen description of one network and of how it is trained."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from anas.errors import AnasError

PAPER_TOKENS, PAPER_EPOCHS = 25, 50
CHOICES = {
    "schedule": ("constant", "linear"),
    "pooling": ("max", "mean", "attention"),
    "normalization": ("batch", "layer", "none"),
    "optimizer": ("adam", "muon"),
}
_OF_THE_READER = (
    *("shared_encoder", "offsets", "convolution", "alignments"),
    *("pooling", "symmetric", "overlap", "token_dropout"),
)
_OF_THE_BLOCKS = ("units", "residual", "normalization")
_SHARES = ("dropout", "token_dropout", "averaging")
_AMOUNTS = ("blocks", "width", "offsets", "alignments", "weight_decay", "epochs")


@dataclass(frozen=True, kw_only=True)
class Blueprint:
    """The defaults are `--config paper`. A new field's default must leave older blueprints as they are."""

    blocks: int = 4
    units: int = 200
    dropout: float = 0.1
    learning_rate: float = 0.001
    batch_size: int = 4096
    schedule: str = "constant"
    """`linear` warms the learning rate up and then lowers it to zero."""
    both_orders: bool = False
    """Train on each pair in a random order, and predict with the mean of both orders."""

    width: int = 300
    """Units for each token. With 0 the network reads no tokens, only the features of the pair."""
    shared_encoder: bool = False
    offsets: int = 0
    """The size of a trainable vector for each common word, on top of its frozen one."""
    convolution: bool = False
    alignments: int = 0
    """Rounds in which each token is compared with what matches it in the other text."""
    pooling: str = "max"
    symmetric: bool = False
    """Compare the texts by difference, product and sum, instead of setting them side by side."""
    overlap: bool = False
    sentence_vectors: bool = False
    """Compare the vectors of the pretrained sentence encoder, where the data has one."""
    residual: bool = False
    normalization: str = "batch"

    optimizer: str = "adam"
    weight_decay: float = 0.0
    token_dropout: float = 0.0
    averaging: float = 0.0
    """Predict with the weights averaged over about this share of the training."""
    epochs: int = 0
    """The most that a search trains it; 0 leaves that to the search."""

    def __post_init__(self) -> None:
        values = vars(self)
        for field in fields(self):
            value = values[field.name]
            if type(value) is not field.type and (type(value), field.type) != (int, float):
                raise AnasError(f"{field.name} must be like {field.default!r}, but is {value!r}.")
        for name, expected, holds in [
            ("units", "1 or more", self.units >= 1),
            ("learning_rate", "above 0", 0 < self.learning_rate < float("inf")),
            ("batch_size", "2 or more", self.batch_size >= 2),
            *((name, "0 or more", 0 <= values[name] < float("inf")) for name in _AMOUNTS),
            *((name, "at least 0 and under 1", 0 <= values[name] < 1) for name in _SHARES),
            *((name, " or ".join(known), values[name] in known) for name, known in CHOICES.items()),
        ]:
            if not holds:
                raise AnasError(f"{name} must be {expected}, but is {values[name]!r}.")

    @property
    def reads_in_context(self) -> bool:
        """Whether it works on each token, and not only on each distinct word."""
        return self.width > 0 and (self.convolution or self.alignments > 0 or self.pooling != "max")

    @property
    def reads_overlap(self) -> bool:
        return self.overlap or self.width == 0

    @property
    def ignores_order(self) -> bool:
        """Whether its parts alone make it give one answer for both orders of a pair."""
        return self.width == 0 or (self.shared_encoder and self.symmetric)

    @property
    def essence(self) -> tuple[object, ...]:
        """Equal for blueprints that differ only in parts which they do not have."""
        idle = _OF_THE_READER * (self.width == 0) + _OF_THE_BLOCKS * (self.blocks == 0)
        idle += ("dropout", "optimizer") * (self.width == self.blocks == 0)
        return tuple(value for name, value in vars(self).items() if name not in idle)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Blueprint":
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in values if name not in known]:
            raise AnasError(f'a blueprint has no field "{unknown[0]}". Its fields are {", ".join(known)}.')
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
