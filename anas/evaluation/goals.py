"""What the delivered model is to be good at."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from anas.errors import AnasError
from anas.evaluation.threshold import METRICS, choose_threshold

RARE_DUPLICATES = 0.2
"""Below this share, "always no" is so accurate that F1 says more."""


@dataclass(frozen=True, kw_only=True)
class Goals:
    metric: str | None = None
    min_precision: float | None = None
    max_latency: float | None = None
    """Seconds for one pair."""

    def __post_init__(self) -> None:
        if self.metric not in (None, *METRICS):
            raise AnasError(f'There is no metric named "{self.metric}". Choose from {", ".join(METRICS)}.')
        if self.min_precision is not None and not 0 < self.min_precision <= 1:
            raise AnasError(
                f"--min-precision is a share above 0 and up to 1, such as 0.9, not {self.min_precision}."
            )
        if self.metric and self.min_precision:
            raise AnasError("--metric and --min-precision each choose the threshold. Give one of them.")

    def threshold(self, labels: NDArray[Any], probabilities: NDArray[Any]) -> float:
        metric = self.metric or ("f1" if labels.mean() < RARE_DUPLICATES else "accuracy")
        return choose_threshold(labels, probabilities, metric=metric, min_precision=self.min_precision)
