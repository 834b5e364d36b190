"""What follows a search's saved model: its rivals, and the report."""

import logging
import math
from dataclasses import dataclass
from typing import Any

from anas.api.report import write_report
from anas.baselines.comparison import Comparison
from anas.ensemble.delivery import seconds_for_each_member
from anas.runs.folder import RunFolder
from anas.search.settings import SearchSettings
from anas.tools.clock import Stopwatch
from anas.tools.files import write_json
from anas.workers import Workers

log = logging.getLogger(__name__)

RIVALS_SHARE = 0.08
LEAST_SECONDS, MOST_SECONDS = 8, 90
REPORT_SECONDS = 4


@dataclass(frozen=True)
class Closing:
    run: RunFolder
    settings: SearchSettings
    rivals: Comparison | None

    @property
    def seconds(self) -> float:
        """What the search sets aside for it."""
        return REPORT_SECONDS + self._seconds_for_rivals if self.settings.presented else 0

    def present(self, summary: dict[str, Any], workers: Workers, clock: Stopwatch) -> dict[str, Any]:
        if not self.settings.presented:
            return summary
        left = self.settings.time - clock() - REPORT_SECONDS
        if self.rivals and self._seconds_for_rivals and left < LEAST_SECONDS / 2:
            log.info(f"No time is left for the baselines. To add them: anas baselines --run {self.run.path}")
        elif self.rivals and self._seconds_for_rivals:
            log.info("The model is saved. Training the baselines and the paper's network, to compare.")
            # Without a time limit, the clock decides nothing.
            seconds = left if math.isinf(left) else min(left, self._seconds_for_rivals)
            training = max(1, seconds - seconds_for_each_member(self.rivals.dataset))
            rows = self.rivals.within(training, workers, self.settings.epochs)
            write_json(
                self.run.summary, summary := summary | {"baselines": rows, "seconds": round(clock(), 1)}
            )
        write_report(self.run)
        return summary

    @property
    def _seconds_for_rivals(self) -> float:
        seconds = RIVALS_SHARE * self.settings.time
        return min(seconds, MOST_SECONDS) if self.rivals and seconds >= LEAST_SECONDS else 0
