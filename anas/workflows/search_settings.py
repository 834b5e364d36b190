"""What a search is asked to do, and whether a stored run may carry on under it."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anas.clock import format_duration
from anas.errors import AnasError
from anas.search.ladder import Ladder
from anas.search.space import Space, load_space

_DIGESTS = {"data": "the pairs or their labels differ", "embeddings": "the word vectors differ"}


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    time: float
    """Seconds; infinite for no limit."""
    candidates: int
    epochs: int
    space: str
    strategy: str
    predictor: str
    preset: str | None
    resume: bool
    workers: int | None
    device: str
    cluster: str | None

    def __post_init__(self) -> None:
        if self.preset and self.strategy != "grid-random":
            raise AnasError(f"--preset paper searches by grid-random, so it cannot use {self.strategy}.")

    def load_space(self) -> Space:
        space = load_space(self.space)
        return space.fixing(schedule="constant", both_orders=False) if self.preset else space

    def ladder(self, training_pairs: int) -> Ladder:
        return (Ladder.full_training if self.preset else Ladder.halving)(training_pairs, self.epochs)

    def describe(self, space: Space) -> dict[str, Any]:
        """What must not change within a run. Where it runs may, and its time may grow."""
        names = ("candidates", "epochs", "strategy", "predictor", "preset")
        return {
            "command": "search",
            **{name: getattr(self, name) for name in names},
            "space": space.to_dict(),
        }


def check_resumable(path: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    if stored.get("command") != "search":
        raise AnasError(f"{path} is not the run of a search, so there is nothing to resume.")
    differences = [_difference(name, stored.get(name), now) for name, now in wanted.items()]
    if any(differences):
        raise AnasError(
            f"{path} cannot be resumed with other data or settings: {'; '.join(filter(None, differences))}."
        )


def check_time(path: Path, before: float, now: float) -> None:
    if now < before or math.isinf(now) != math.isinf(before):
        longer = "" if math.isinf(before) else ", or a longer"
        raise AnasError(
            f"{path} cannot be resumed with --time {format_duration(now)}: it was given "
            f"--time {format_duration(before)}. Give the same{longer} time."
        )


def _difference(name: str, before: Any, now: Any) -> str | None:
    if before == now:
        return None
    option = f"--{name.replace('_', '-')}"
    if name in _DIGESTS:
        return f"{_DIGESTS[name]} ({option})"
    if name == "space":
        changed = [field for field in before | now if before.get(field) != now.get(field)]
        return f"{option} differs in {', '.join(changed)}"
    return f"{option} was {before} and is {now}"
