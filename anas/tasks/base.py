"""The contract of a task. Every model answers with a logit; its sigmoid, from 0 to 1, is called a share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from numpy.typing import NDArray

from anas.errors import AnasError

if TYPE_CHECKING:
    from anas.data.pairs import Pairs
    from anas.evaluation.goals import Goals

Array = NDArray[Any]
Figures = dict[str, Any]


@dataclass(frozen=True)
class Task(ABC):
    name: ClassVar[str]
    purpose: ClassVar[str]
    """The title of a model's card."""
    score_name: ClassVar[str]
    """Of the figure that ranks candidates."""
    headline: ClassVar[str]
    """The key of the figure that a person reads first."""
    headline_form: ClassVar[str]
    table: ClassVar[dict[str, str]]
    """The columns of a search's last screen: from a title to a format of the figures."""
    note: ClassVar[str]
    """What stands below that table, as a format of `threshold`."""
    ranking: ClassVar[tuple[str, ...]]
    """The keys of the figures that depend on the order of the answers alone, the most telling first."""
    brief: ClassVar[str]
    """Those figures in a few words, as a format."""
    columns: ClassVar[dict[str, str]]
    """What `predict` adds to a row: from a column's name to a key of `answer`."""
    parts: ClassVar[tuple[str, ...]] = ("train", "validation", "test", "unseen")
    """The rows of that table."""
    allows_folds: ClassVar[bool] = True
    has_baselines: ClassVar[bool] = False
    retrieves: ClassVar[bool] = False
    """Whether its model is for searching a collection, and so is built around a member that gives vectors."""

    @property
    def scale(self) -> tuple[float, float] | None:
        """The lowest and the highest score, where those are not probabilities."""
        return None

    def to_scale(self, shares: Any) -> Any:
        low, high = self.scale or (0, 1)
        return low + (high - low) * shares

    def to_share(self, threshold: float) -> float:
        """For a threshold that a user gave."""
        low, high = self.scale or (0, 1)
        if not low <= threshold <= high:
            kind = "score" if self.scale else "probability"
            raise AnasError(f"--threshold is a {kind} from {low:g} to {high:g}, got {threshold:g}.")
        return (threshold - low) / (high - low)

    @abstractmethod
    def targets(self, pairs: "Pairs") -> Array:
        """The share that a model should give each pair."""

    @abstractmethod
    def validation(self, firsts: Array, targets: Array, logits: Array) -> tuple[float, dict[str, float]]:
        """A candidate's score, and what its history keeps. `firsts` numbers each pair's first text."""

    @abstractmethod
    def noise(self, targets: Array) -> float:
        """The standard error of a good score on these pairs."""

    @abstractmethod
    def threshold(self, goals: "Goals", targets: Array, shares: Array) -> float:
        """The least share that counts as a duplicate."""

    @abstractmethod
    def quality(self, targets: Array, shares: Array, threshold: float) -> float:
        """The headline figure alone."""

    @abstractmethod
    def figures(self, pairs: "Pairs", shares: Array, threshold: float) -> Figures:
        """What every command reports. Those that the pairs leave undefined are None."""

    @abstractmethod
    def digest(self, pairs: "Pairs", shares: Array, threshold: float) -> Figures:
        """What a run keeps of the answers on its test pairs, so that a report needs no data."""

    @abstractmethod
    def beats_a_constant(self, figures: Figures) -> bool:
        """Whether these figures are clearly better than those of always giving the same answer."""

    @abstractmethod
    def answer(self, share: float, threshold: float) -> dict[str, Any]:
        """For one pair."""

    @abstractmethod
    def describe_answer(self, answer: dict[str, Any]) -> str: ...

    def rows(self, figures: Mapping[str, Figures | None]) -> list[list[str]]:
        """Of its `table`, for those of its `parts` that have figures."""

        def cell(form: str, own: Figures) -> str:
            try:
                return form.format(**own)
            except TypeError:  # The pairs leave the figure undefined.
                return "-"

        found = ((part, figures.get(part)) for part in self.parts)
        return [[part, *(cell(form, own) for form in self.table.values())] for part, own in found if own]

    def check(self, goals: "Goals") -> None:  # noqa: B027
        """Refuse goals that make no sense for it."""

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, **asdict(self)}
