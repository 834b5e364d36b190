"""A frozen description of one network and of how it is trained."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from anas.errors import AnasError

SCHEDULES = ("constant", "linear")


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

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if type(value) is not field.type and (type(value), field.type) != (int, float):
                raise AnasError(f"{field.name} must be like {field.default!r}, but is {value!r}.")
        for name, expected, holds in [
            ("blocks", "0 or more", self.blocks >= 0),
            ("units", "1 or more", self.units >= 1),
            ("dropout", "at least 0 and under 1", 0 <= self.dropout < 1),
            ("learning_rate", "above 0", 0 < self.learning_rate < float("inf")),
            ("batch_size", "2 or more", self.batch_size >= 2),
            ("schedule", " or ".join(SCHEDULES), self.schedule in SCHEDULES),
        ]:
            if not holds:
                raise AnasError(f"{name} must be {expected}, but is {getattr(self, name)!r}.")

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Blueprint":
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in values if name not in known]:
            raise AnasError(f'a blueprint has no field "{unknown[0]}". Its fields are {", ".join(known)}.')
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
