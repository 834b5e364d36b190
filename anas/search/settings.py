"""What a search is asked to do, and the space and the plan that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from anas.dataset.corpus import Corpus
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.families.networks.words import PAPER_EPOCHS
from anas.families.registry import Families
from anas.runs.candidate import Candidate
from anas.search.plans.base import Plan
from anas.search.plans.fine_tuning import FineTuning
from anas.search.plans.folds import Folds
from anas.search.plans.full import FullTraining
from anas.search.plans.rungs import Rungs
from anas.search.plans.turns import Turns
from anas.search.pretrained import Resources
from anas.search.space import Space
from anas.search.space_files import PAPER, WORDS, load_space
from anas.search.strategies import Strategy
from anas.search.strategies.grid_random import GridRandom
from anas.search.strategies.guided import Guided


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """What to search, by which strategy, for how long and on which workers."""

    time: float
    """The time limit in seconds. Infinite for no limit."""
    goals: Goals = field(default_factory=Goals)
    candidates: int = 2000
    epochs: int = PAPER_EPOCHS
    space: str | Mapping[str, Any] = "wide"
    families: Families = field(default_factory=Families)
    only: tuple[str, ...] = ()
    """The families that were asked for by name."""
    strategy: type[Strategy] = Guided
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
        if self.preset not in (None, "paper"):
            raise AnasError(f"the only preset is paper, but it is {self.preset!r}.")
        if self.preset and self.strategy is not GridRandom:
            raise AnasError(f"--preset paper searches by grid-random, so it cannot use {self.strategy.name}.")

    def load_space(self, earlier: Space | None = None) -> Space:
        """Load the search space. A resumed run keeps its `earlier` families, unless others are asked for."""
        space = load_space(self.space, self.families, self.only)
        if earlier and space.optional and earlier.families.keys() <= space.families.keys():
            kept = [name for name in space.families if name in earlier.families or name not in space.optional]
            space = load_space(self.space, self.families, kept)
        if self.preset and space.base != "paper":
            raise AnasError(f"--preset paper searches the paper's space, so it cannot use {self.space}.")
        return space.fixing(schedule="constant", both_orders=False) if self.preset else space

    def plan(
        self,
        space: Space,
        corpus: Corpus,
        resources: Resources | None = None,
        continued: Sequence[Candidate] = (),
    ) -> Plan:
        """Choose the plan that suits the space, the data and the time."""
        data = replace(corpus.profile, on_gpu=bool(resources and resources.data.on_gpu))
        epochs = self.epochs
        if self.preset:
            return FullTraining(space, data, epochs)
        if space.base == "paper":
            # Cached sentences come from the paper's encoder, and fit no other.
            caches = list(space.families) == [WORDS] and space.to_dict()[WORDS].keys() <= PAPER.keys()
            return Rungs(space, data, epochs, caches=caches)
        space = space.started_on(data)
        if not space.starters:
            return Rungs(space, data, epochs)
        noise = corpus.task.noise(corpus.targets(corpus.judged))
        if resources and space.fine_tunes_first(data):
            return FineTuning(space, data, epochs, noise, resources, continued)
        if not data.is_small:
            return Turns(space, data, epochs, noise, resources, continued)
        return Folds(space, data, epochs, noise)

    def describe(self, space: Space) -> dict[str, Any]:
        """The settings that must not change within a run. Its workers may change, and its time may grow."""
        return {
            "command": "search",
            "strategy": self.strategy.name,
            **{name: getattr(self, name) for name in ("candidates", "epochs", "predictor", "preset")},
            **asdict(self.goals),
            "space": space.to_dict(),
        }
