"""A search that is set up: its journal, its trials, its delivery and its report."""

import logging
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from anas.baselines.comparison import LEAST_SECONDS, Comparison, seconds_to_compare
from anas.dataset.dataset import Dataset
from anas.dataset.encoding import Encoded
from anas.ensemble.delivery import Delivery, seconds_for_each_member
from anas.ensemble.distillation import Teaching
from anas.ensemble.earlier import EarlierRun
from anas.ensemble.judging import Answers
from anas.ensemble.rival import Rival
from anas.errors import AnasError
from anas.families.base import Family
from anas.families.networks.families import WordNetwork
from anas.learning.continuing import kept_members
from anas.learning.setup import teaching_for
from anas.model.manifest import Manifest
from anas.report.writing import write_report
from anas.runs.folder import RunFolder
from anas.runs.journal import Journal
from anas.runs.starts import Starts
from anas.runs.trials import FIRST_STEPS, Trial, candidate_rows
from anas.search.coordinator import coordinate, perform_all
from anas.search.plans.base import Plan
from anas.search.pretrained import Resources, pretrained_starters
from anas.search.progress import Progress
from anas.search.resuming import check_resumable, check_time
from anas.search.scheduler import Scheduler
from anas.search.settings import SearchSettings
from anas.search.space import Space
from anas.search.standings import Standings
from anas.tools.clock import Stopwatch, format_duration
from anas.tools.files import write_json
from anas.tools.memory import return_freed_memory
from anas.workers import Workers

log = logging.getLogger(__name__)

REPORT_SECONDS = 4
DELIVERY_SHARE = 0.06
"""The share of the time limit for exporting and scoring members. It bounds the size of the ensemble."""
JUDGING_SHARE = 0.05
"""The share of the time limit that the student leaves for timing and scoring the model."""
FINAL_SHARE = 0.08
"""The share of the time limit in which, under --final on large data, the members learn the held-out pairs."""
EARLY_SHARE = 0.75
"""A search that ends before this share of its time says why, since a user would wonder."""


@dataclass(frozen=True, kw_only=True)
class SearchRun:
    """Runs the trials of a search that is set up, and then delivers and reports its model."""

    run: RunFolder
    settings: SearchSettings
    dataset: Dataset
    encoded: Encoded
    space: Space
    workers: Workers
    clock: Stopwatch
    resources: Resources
    rival: Rival | None
    """The untrained encoder, which the model must beat."""
    student: Family | None
    """The small transformer that will learn from the ensemble."""
    earlier: EarlierRun | None
    starts: Starts

    def open_journal(self, stored: dict[str, Any] | None) -> Journal:
        """Start the journal, or resume it if the `stored` settings are those that are asked for now."""
        run = self.run
        limit = self.settings.time
        wanted = self.settings.describe(self.space) | self.dataset.describe(self.encoded)
        if stored:
            check_resumable(run.path, stored, wanted)
        journal = Journal(run.journal)
        if journal.limit is not None:
            check_time(run.path, journal.limit, limit)
            log.info(
                f"Resuming after {format_duration(journal.elapsed)} and {len(journal.settled):,} trials."
            )
        self.clock.add(journal.elapsed)
        if journal.limit != limit or not journal.ended:
            begun = {"time": format_duration(limit), "began_on_gpu": self.resources.data.on_gpu}
            run.write_settings(wanted | begun | self.dataset.provenance())
            write_json(run.space, self.space.to_dict())
        if journal.limit != limit:
            journal.open_round(limit, self.clock())
        return journal

    def finished_summary(self, journal: Journal) -> dict[str, Any] | None:
        """The summary of a run that has nothing left to do, or else None."""
        summary = self.run.read_summary() if journal.ended and self.run.model.exists() else None
        if summary:
            log.info(f"The search in {self.run.path} is finished. A longer --time extends it.")
            if not self.run.report.exists():
                write_report(self.run)
        return summary

    def complete(self, journal: Journal, on_progress: Callable[[Progress], None]) -> dict[str, Any]:
        """Try candidates until the time is up, deliver a model, and compare it with the baselines."""
        self.settings.families.share(self.run.corpus)
        self.starts.share(self.run.corpus)
        self.workers.share(self.run.corpus)
        return_freed_memory()
        try:
            summary = self._search_and_deliver(journal, on_progress)
        except KeyboardInterrupt:
            self._save_best_so_far()
            raise
        return_freed_memory()
        return self._present(summary)

    def _search_and_deliver(
        self, journal: Journal, on_progress: Callable[[Progress], None]
    ) -> dict[str, Any]:
        settings = self.settings
        seed = self.dataset.settings.seed
        continued = list(self.starts.checkpoints)
        plan = settings.plan(self.space, self.encoded.corpus, self.resources, continued)
        strategy = settings.strategy(
            plan.space, candidates=settings.candidates, seed=seed, predictor=settings.predictor
        )
        most_members = self._most_members(plan)
        teaching = teaching_for(self.student, self.space, self.encoded, self.resources, settings)
        if self.rival and not self.encoded.encoder:
            # The rival is exported now, while the workers are starting and hold little memory.
            _ = self.rival.files
        deadline = settings.time - self._seconds_after_trials(most_members, teaching) - plan.delivery_seconds
        earlier_answers = {}
        if self.earlier:
            # Asked now, the earlier model holds no memory during the trials.
            answering = Stopwatch()
            earlier_answers = self.earlier.answers(self.dataset, self.encoded, self.resources.held_out)
            # Its members may be kept, and then answer as many pairs again.
            deadline -= answering()
        return_freed_memory()
        scheduler = Scheduler(
            strategy=strategy,
            plan=plan,
            journal=journal,
            clock=self.clock,
            deadline=deadline,
            seed=seed,
        )
        families = ", ".join(self.space.families)
        log.info(
            f"Searching {families} by {strategy.name} in {self.run.path} with {self.workers.description}."
        )
        if announcement := plan.announcement(strategy.pool, self.workers.size):
            log.info(announcement)
        coordinate(scheduler, self.workers, self.run.checkpoints, on_progress)

        rows = self._write_trials(journal)
        self._log_trial_outcomes(rows, scheduler.deadline)
        leaders = scheduler.standings.leaders()
        if not leaders:
            raise AnasError(f"all {len(rows)} candidates failed; the first with {rows[0]['error']}")
        model = self._deliver(leaders, plan, teaching, earlier_answers)

        statuses = Counter(row["status"] for row in rows)
        summary = {
            "run": str(self.run.path),
            "seconds": round(self.clock(), 1),
            "strategy_seconds": round(scheduler.strategy_seconds, 1),
            "candidates": {
                "generated": strategy.generated or len(rows),
                "trained": statuses["trained"],
                "failed": statuses["failed"],
            },
            **model,
            "first_steps": self._first_steps(scheduler.standings),
            "first_starter": self._first_starter(journal, plan),
        }
        write_json(self.run.summary, summary)
        journal.end(self.clock())
        return summary

    def _most_members(self, plan: Plan) -> int:
        """The largest ensemble that there is time to export and score, within the plan's range."""
        affordable = DELIVERY_SHARE * self.settings.time / seconds_for_each_member(self.dataset)
        return max(plan.members[0], int(min(plan.members[-1], affordable)))

    def _seconds_after_trials(self, most_members: int, teaching: Teaching | None) -> float:
        """The seconds to set aside for delivering the model and presenting it."""
        writing = most_members * seconds_for_each_member(self.dataset)
        seconds = writing + self._seconds_to_present
        if teaching and math.isfinite(teaching.seconds):
            seconds += teaching.seconds
        if self.rival and not self.encoded.encoder:
            seconds += self.rival.seconds
        if self.dataset.is_final:
            seconds += writing
            if not self._refits and math.isfinite(self.settings.time):
                seconds += FINAL_SHARE * self.settings.time
        return seconds

    def _log_trial_outcomes(self, rows: list[dict[str, Any]], deadline: float) -> None:
        """Warn of families that failed or had no turn, and say why a search ends early."""
        working = {row["family"] for row in rows if not row["error"]}
        errors = {row["family"]: row["error"] for row in rows if row["family"] not in working}
        for family, error in errors.items():
            log.warning(
                f"Every candidate of the family {family} failed, with {error} "
                "(journal.jsonl has the traceback)."
            )
        if untried := self.space.requested - {row["family"] for row in rows}:
            log.warning(
                f"No candidate of {', '.join(sorted(untried))} was tried. Give more --time or --candidates."
            )
        if len(rows) < self.settings.candidates and self.clock() < EARLY_SHARE * deadline < math.inf:
            log.info("The search ends early: no further candidate is both likely to gain and quick enough.")

    def _deliver(
        self,
        leaders: list[Trial],
        plan: Plan,
        teaching: Teaching | None,
        earlier_answers: dict[str, Answers],
    ) -> dict[str, Any]:
        # The student gets the unused time, unless a refit is still to come.
        refit_follows = self.dataset.is_final or self.settings.goals.max_latency
        if teaching and not refit_follows:
            student_deadline = (1 - JUDGING_SHARE) * self.settings.time - self._seconds_to_present
            student_deadline -= plan.delivery_seconds
            teaching = replace(teaching, spare_seconds=lambda: student_deadline - self.clock())
        delivery = replace(
            self._delivery(),
            rival=self.rival,
            refits=self._refits,
            teaching=teaching,
        )
        if earlier := self.earlier:
            trained = {trial.candidate for trial in leaders}
            kept = kept_members(earlier, self.space, self.encoded.corpus, self.resources.held_out, trained)
            delivery = replace(delivery, earlier=earlier, earlier_answers=earlier_answers, kept=list(kept))
        return delivery.deliver(leaders, self._most_members(plan))

    def _first_steps(self, standings: Standings) -> list[dict[str, Any]]:
        return [
            {"description": self.space.configure(trial.candidate).describe(), "score": trial.score}
            for trial in standings.ranking(FIRST_STEPS)
        ]

    def _first_starter(self, journal: Journal, plan: Plan) -> int | None:
        """The number of the last trial of the candidate that a rule would pick, with no search."""
        data = self.resources.data
        starters = pretrained_starters(self.space, data) if self._fine_tunes_first else plan.space.starters
        numbers = [trial.number for trial in journal.settled if trial.candidate in starters[:1]]
        return max(numbers, default=None)

    @property
    def _fine_tunes_first(self) -> bool:
        return self.space.fine_tunes_first(self.resources.data)

    @property
    def _refits(self) -> bool:
        """Whether the chosen members are refitted to learn the validation pairs too.

        On plenty of pairs, the validation part is too small a share to be worth a training.
        """
        has_few_labels = self.dataset.outline.is_small or self._fine_tunes_first
        return has_few_labels and self.space.base == "wide" and self.dataset.settings.rules > 1

    def _present(self, summary: dict[str, Any]) -> dict[str, Any]:
        """Compare the saved model with the baselines, and write the report."""
        left = self.settings.time - self.clock() - REPORT_SECONDS
        if self._seconds_to_compare and left < LEAST_SECONDS / 2:
            log.info(f"No time is left for the baselines. To add them: anas baselines --run {self.run.path}")
        elif self._seconds_to_compare:
            log.info("The model is saved. Training the baselines and the paper's network, to compare.")
            # Without a time limit, the clock decides nothing.
            seconds = left if math.isinf(left) else min(left, self._seconds_to_compare)
            comparison = Comparison(
                self.dataset, self.encoded.featurizer, self.settings.goals, self.run.read_answers()
            )
            training_seconds = max(1, seconds - seconds_for_each_member(self.dataset))
            baseline_figures = comparison.within(training_seconds, self.workers, self.settings.epochs)
            summary = summary | baseline_figures | {"seconds": round(self.clock(), 1)}
            write_json(self.run.summary, summary)
        if self.settings.presented:
            write_report(self.run)
        return summary

    @property
    def _seconds_to_compare(self) -> float:
        if not (self.settings.baselines and self.space.base == "wide" and self.dataset.task.has_baselines):
            return 0
        seconds = seconds_to_compare(self.settings.time)
        return min(seconds, 2 * LEAST_SECONDS) if self._fine_tunes_first else seconds

    @property
    def _seconds_to_present(self) -> float:
        return REPORT_SECONDS * self.settings.presented + self._seconds_to_compare

    def _save_best_so_far(self) -> None:
        # The interruption may have come halfway through an update, so only the disk is trusted.
        journal = Journal(self.run.journal)
        self.workers.cancel()
        self._write_trials(journal)
        leaders = Standings(journal).leaders()
        # One member, picked in haste, must not replace a finished model.
        model = self.run.model
        delivered = model.exists() and (self.run.summary.exists() or len(Manifest.load(model).members) > 1)
        # Nor may it pass for better than the model that the search went on from.
        if leaders and not delivered and self.settings.presented and not self.earlier:
            log.info("Stopping. Saving the best model so far; press Ctrl-C again to skip that.")
            self._delivery().write(leaders, most_members=1)
            log.info(f"The best model so far is in {self.run.path}.")

    def rows(self, journal: Journal) -> list[dict[str, Any]]:
        """The rows of `trials.csv`."""
        return candidate_rows(journal.trials, len(self.encoded.corpus.train), WordNetwork.space())

    def _write_trials(self, journal: Journal) -> list[dict[str, Any]]:
        rows = self.rows(journal)
        self.run.write_trials(rows)
        return rows

    def _delivery(self) -> Delivery:
        perform = partial(perform_all, self.workers)
        return Delivery(
            self.run, self.dataset, self.encoded, self.settings.families, self.settings.goals, perform
        )
