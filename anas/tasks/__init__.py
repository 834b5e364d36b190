"""What a label means. Prediction imports this package, so its figures load their libraries late."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from anas.tasks.base import Task
from anas.tasks.binary import Binary
from anas.tasks.graded import Graded
from anas.tasks.matching import Matching

if TYPE_CHECKING:
    from anas.data.pairs import Pairs

__all__ = ["TASKS", "Task", "task_from", "task_of"]

TASKS: Mapping[str, type[Task]] = {each.name: each for each in (Binary, Graded, Matching)}


def task_of(pairs: "Pairs", grades: Sequence[str] = ()) -> Task:
    """The one that these labelled pairs set."""
    if pairs.scores is None:
        return Matching() if pairs.has_queries else Binary()
    low = float(pairs.scores.min())
    high = float(pairs.scores.max())
    return Graded(0, len(grades) - 1, tuple(grades)) if grades else Graded(low, high)


def task_from(stored: Mapping[str, Any] | None) -> Task:
    """The inverse of `Task.to_dict`. Format 1 stored none."""
    settings = dict(stored or {"name": Binary.name})
    return TASKS[settings.pop("name")](**settings)
