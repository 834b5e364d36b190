"""What a user may say about a pair file, where its content leaves doubt."""

import math
from dataclasses import dataclass

from anas.errors import AnasError


@dataclass(frozen=True)
class ReadOptions:
    columns: str | None = None  # "A,B" or "A,B,LABEL": names, or positions from 1; "subject+body" joins two.
    positive: str | None = None  # The label that means duplicate.
    positive_at: float | None = None  # The lowest graded score that means duplicate.
    encoding: str | None = None
    delimiter: str | None = None

    def __post_init__(self) -> None:
        if self.positive is not None and self.positive_at is not None:
            raise AnasError("Give --positive for a class or --positive-at for graded scores, not both.")
        if self.positive_at is not None and not math.isfinite(self.positive_at):
            raise AnasError(f"--positive-at takes a finite score, got {self.positive_at}.")
