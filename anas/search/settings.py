"""What a search is asked to do, and whether a stored run may carry on under it."""

import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from anas.dataset.corpus import Corpus
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.evaluation.metrics import auc_standard_error
from anas.runs.blueprint import PAPER_EPOCHS, Blueprint
from anas.search.built_in import SMALL_DATA_STARTERS, STARTERS
from anas.search.cost import rough_seconds
from anas.search.ladder import CrossValidation, Ladder, WideLadder
from anas.search.space import Space, load_space
from anas.tools.clock import format_duration

_DIGESTS = {
    "data": "the pairs, their labels or their split differ",
    "embeddings": "the word vectors differ",
    "encoder": "the sentence encoder differs",
}
USUAL_AUC = 0.85


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    time: float
    """Seconds; infinite for no limit."""
    goals: Goals = field(default_factory=Goals)
    candidates: int = 2000
    epochs: int = PAPER_EPOCHS
    space: str = "wide"
    strategy: str = "guided"
    predictor: str = "svm"
    preset: str | None = None
    resume: bool = False
    workers: int | None = None
    device: str = "auto"
    cluster: str | None = None
    baselines: bool = True
    presented: bool = True
    """Whether anybody will see the run folder."""

    def __post_init__(self) -> None:
        if min(self.candidates, self.epochs) < 1:
            raise AnasError(
                f"candidates and epochs must be 1 or more, but are {self.candidates} and {self.epochs}."
            )
        if self.preset and self.strategy != "grid-random":
            raise AnasError(f"--preset paper searches by grid-random, so it cannot use {self.strategy}.")

    def load_space(self) -> Space:
        space = load_space(self.space)
        if self.preset and space.base != "paper":
            raise AnasError(f"--preset paper searches the paper's space, so it cannot use {self.space}.")
        return space.fixing(schedule="constant", both_orders=False) if self.preset else space

    def ladder(self, corpus: Corpus, space: Space, workers: int) -> Ladder:
        pairs, epochs = len(corpus.train), self.epochs
        if self.preset:
            return Ladder.full_training(pairs, epochs)
        if not space.starters:
            # Cached sentences come from the paper's encoder, and fit no other.
            return Ladder.halving(pairs, epochs, caches=space.has_only_the_papers_fields)
        tokens = 2 * float(corpus.texts.lengths.mean())

        def cost(blueprint: Blueprint) -> float:
            return rough_seconds(blueprint, corpus.sizes.dimensions, 1, tokens)

        if not len(corpus.folds):
            return WideLadder.of(pairs, epochs, cost, space.starters, self.time * max(1, workers))
        duplicates = int(corpus.judged[:, 2].sum())
        noise = auc_standard_error(USUAL_AUC, duplicates, len(corpus.judged) - duplicates)
        return CrossValidation.of(pairs, epochs, cost, space.starters, noise)

    def describe(self, space: Space) -> dict[str, Any]:
        """What must not change within a run. Where it runs may, and its time may grow."""
        names = ("candidates", "epochs", "strategy", "predictor", "preset")
        return {
            "command": "search",
            **{name: getattr(self, name) for name in names},
            **asdict(self.goals),
            "space": space.to_dict(),
        }


def with_starters(space: Space, corpus: Corpus) -> Space:
    if space.base != "wide":
        return space
    if not corpus.sizes.sentence_dimensions:
        space = space.fixing(sentence_vectors=False)
    return space.starting_from(SMALL_DATA_STARTERS if len(corpus.folds) else STARTERS)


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
