"""A search from end to end: the pairs, the workers, the trials, the model and its report."""

import logging
import math
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from anas.api.continuing import starts_from
from anas.api.search_setup import (
    FINE_TUNING_CORES,
    check_enough_time,
    encode_for,
    means_of,
    rival_for,
    teaching_for,
    without_unwanted_pretrained,
)
from anas.baselines.comparison import LEAST_SECONDS, Comparison, seconds_to_compare
from anas.dataset.dataset import Dataset, DataSettings
from anas.dataset.encoding import Encoded
from anas.ensemble.delivery import Delivery, seconds_for_each_member
from anas.ensemble.earlier import EarlierRun
from anas.ensemble.rival import Rival
from anas.errors import AnasError
from anas.families.base import Family
from anas.families.networks.words import WordNetwork
from anas.model.manifest import Manifest
from anas.report.writing import write_report
from anas.runs.folder import RunFolder
from anas.runs.journal import Journal
from anas.runs.starts import Starts
from anas.runs.trials import FIRST_STEPS, candidate_rows
from anas.search.coordinator import coordinate, perform_all
from anas.search.plans.base import Plan
from anas.search.pretrained import Means, dear_starters, student_for, within_means
from anas.search.progress import Progress
from anas.search.resuming import check_resumable, check_time
from anas.search.scheduler import Scheduler
from anas.search.settings import SearchSettings
from anas.search.space import Space
from anas.search.space_files import load_space
from anas.search.standings import Standings
from anas.tools.clock import Stopwatch, format_duration
from anas.tools.files import write_json
from anas.tools.memory import return_freed_memory
from anas.workers import Workers, open_workers

log = logging.getLogger(__name__)

REPORT_SECONDS = 4
DELIVERY_SHARE = 0.06
"""Of the time limit; what it pays for bounds the size of the ensemble."""
JUDGING_SHARE = 0.05
"""Of the time limit, what the student leaves for timing and scoring the model."""
FINAL_SHARE = 0.08
"""Of the time limit, set aside on large data for the members to learn the held-out pairs under --final."""
EARLY_SHARE = 0.75
"""Of the time to search. A user would wonder why one ends before that."""


def run_search(
    run: RunFolder,
    data: DataSettings,
    settings: SearchSettings,
    clock: Stopwatch,
    show: Callable[[Progress], None],
    earlier: EarlierRun | None = None,
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Run or resume a search, for its summary and its trials. Ctrl-C first saves the best model so far."""
    stored = run.read_settings()
    stored_space = load_space(stored["space"], settings.families) if stored and "space" in stored else None
    space = settings.load_space(stored_space)
    # Opened first, so that workers load TensorFlow while the pairs are read.
    opening = partial(open_workers, count=settings.workers, device=settings.device, cluster=settings.cluster)
    with ExitStack() as stack:
        workers = stack.enter_context(opening())
        dataset = Dataset.read(data, clock)
        dataset.task.check(settings.goals)
        check_enough_time(settings.time, dataset)
        means = means_of(dataset, settings, workers, clock, stored)
        space = without_unwanted_pretrained(space, dataset, means)
        student = student_for(space, means)
        if student:
            # It meets --max-latency, so its teachers need not.
            means = replace(means, max_latency=math.inf)
        rival = rival_for(space, means)
        space = within_means(space, means, clock)
        if space.pretrained and not (settings.workers or settings.cluster):
            # Time limits a transformer, so one that trains on several cores beats several that share them.
            workers.close()
            workers = stack.enter_context(opening(cores_each=FINE_TUNING_CORES))
        encoded = encode_for(dataset, space, settings, stored, clock)
        space = space.suited_to(encoded.corpus.profile)
        with run.locked(resume=settings.resume):
            starts = starts_from(earlier, space, encoded, means.data) if earlier else Starts()
            task = _Search(
                run, settings, dataset, encoded, space, workers, clock, means, rival, student, earlier, starts
            )
            journal = task.open_journal(
                stored | {"space": stored_space.to_dict()} if stored and stored_space else stored
            )
            if journal.ended and run.model.exists() and (summary := run.read_summary()):
                log.info(f"The search in {run.path} is finished. A longer --time extends it.")
                if not run.report.exists():
                    write_report(run)
                return summary, task.rows(journal)
            encoded.corpus.save(run.corpus)
            settings.families.share(run.corpus)
            starts.share(run.corpus)
            workers.share(run.corpus)
            return_freed_memory()
            try:
                summary = task.finish(journal, show)
            except KeyboardInterrupt:
                task.save_best_so_far()
                raise
            return_freed_memory()
            return task.present(summary), task.rows(journal)


def _warn_of_failed_families(rows: list[dict[str, Any]]) -> None:
    working = {row["family"] for row in rows if not row["error"]}
    for family, error in {
        row["family"]: row["error"] for row in rows if row["family"] not in working
    }.items():
        log.warning(
            f"Every candidate of the family {family} failed, with {error} (journal.jsonl has the traceback)."
        )


@dataclass(frozen=True)
class _Search:
    run: RunFolder
    settings: SearchSettings
    dataset: Dataset
    encoded: Encoded
    space: Space
    workers: Workers
    clock: Stopwatch
    means: Means
    rival: Rival | None
    student: Family | None
    earlier: EarlierRun | None
    starts: Starts

    def open_journal(self, stored: dict[str, Any] | None) -> Journal:
        run, limit = self.run, self.settings.time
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
            begun = {"time": format_duration(limit), "began_on_gpu": self.means.data.on_gpu}
            run.write_settings(wanted | begun | self.dataset.provenance())
            write_json(run.space, self.space.to_dict())
        if journal.limit != limit:
            journal.open_round(limit, self.clock())
        return journal

    def finish(self, journal: Journal, show: Callable[[Progress], None]) -> dict[str, Any]:
        settings, corpus, seed = self.settings, self.encoded.corpus, self.dataset.settings.seed
        plan = settings.plan(self.space, corpus, self.workers.size, self.means, list(self.starts.checkpoints))
        strategy = settings.strategy(
            plan.space, candidates=settings.candidates, seed=seed, predictor=settings.predictor
        )
        each = seconds_for_each_member(self.dataset)
        most_members = max(plan.members[0], int(min(plan.members[-1], DELIVERY_SHARE * settings.time / each)))
        teaching = teaching_for(self.student, self.space, self.encoded, self.means, settings)
        reserve = most_members * each + self._seconds_to_present
        if teaching and math.isfinite(teaching.seconds):
            reserve += teaching.seconds
        if self.rival and not self.encoded.encoder:
            reserve += self.rival.seconds
            # Made now, while the workers are starting and hold little memory.
            _ = self.rival.files
            return_freed_memory()
        if self.dataset.is_final:
            reserve += most_members * each
            reserve += 0 if self._refits or math.isinf(settings.time) else FINAL_SHARE * settings.time
        scheduler = Scheduler(
            strategy=strategy,
            plan=plan,
            journal=journal,
            clock=self.clock,
            deadline=settings.time - reserve,
            seed=seed,
        )
        families = ", ".join(self.space.families)
        log.info(
            f"Searching {families} by {strategy.name} in {self.run.path} with {self.workers.description}."
        )
        if announcement := plan.announcement(strategy.pool, self.workers.size):
            log.info(announcement)
        coordinate(scheduler, self.workers, self.run.checkpoints, show)

        rows = self._write_trials(journal)
        _warn_of_failed_families(rows)
        if untried := self.space.requested - {row["family"] for row in rows}:
            log.warning(
                f"No candidate of {', '.join(sorted(untried))} was tried. Give more --time or --candidates."
            )
        if len(rows) < settings.candidates and self.clock() < EARLY_SHARE * scheduler.deadline < math.inf:
            log.info("The search ends early: no further candidate is both likely to gain and quick enough.")
        leaders = scheduler.standings.leaders()
        if not leaders:
            raise AnasError(f"all {len(rows)} candidates failed; the first with {rows[0]['error']}")
        # With --final or --max-latency, a refit is still to come.
        if teaching and not (self.dataset.is_final or settings.goals.max_latency):
            end = (1 - JUDGING_SHARE) * settings.time - self._seconds_to_present
            teaching = replace(teaching, spare_seconds=lambda: end - self.clock())
        delivery = replace(
            self._delivery(),
            rival=self.rival,
            refits=self._refits,
            earlier=self.earlier,
            teaching=teaching,
        )
        model = delivery.deliver(leaders, most_members)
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

    def _first_steps(self, standings: Standings) -> list[dict[str, Any]]:
        return [
            {"description": self.space.configure(trial.candidate).describe(), "score": trial.score}
            for trial in standings.ranking(FIRST_STEPS)
        ]

    def _first_starter(self, journal: Journal, plan: Plan) -> int | None:
        """The number of the last trial of the candidate that a rule would pick, with no search."""
        starters = dear_starters(self.space, self.means.data) or plan.space.starters
        numbers = [trial.number for trial in journal.settled if trial.candidate in starters[:1]]
        return max(numbers, default=None)

    @property
    def _refits(self) -> bool:
        """On plenty of pairs, the validation part is too small a share to be worth a training."""
        has_few_labels = bool(self.dataset.outline.is_small or self.space.pretrained)
        return has_few_labels and self.space.base == "wide" and self.dataset.settings.rules > 1

    def present(self, summary: dict[str, Any]) -> dict[str, Any]:
        """What follows the saved model: the baselines, and the report."""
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
            training = max(1, seconds - seconds_for_each_member(self.dataset))
            rivals = comparison.within(training, self.workers, self.settings.epochs)
            summary = summary | rivals | {"seconds": round(self.clock(), 1)}
            write_json(self.run.summary, summary)
        if self.settings.presented:
            write_report(self.run)
        return summary

    @property
    def _seconds_to_compare(self) -> float:
        if not (self.settings.baselines and self.space.base == "wide" and self.dataset.task.has_baselines):
            return 0
        seconds = seconds_to_compare(self.settings.time)
        return min(seconds, 2 * LEAST_SECONDS) if self.space.pretrained else seconds

    @property
    def _seconds_to_present(self) -> float:
        return REPORT_SECONDS * self.settings.presented + self._seconds_to_compare

    def save_best_so_far(self) -> None:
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
        return candidate_rows(journal.trials, len(self.encoded.corpus.train), WordNetwork.space())

    def _write_trials(self, journal: Journal) -> list[dict[str, Any]]:
        self.run.write_trials(rows := self.rows(journal))
        return rows

    def _delivery(self) -> Delivery:
        perform = partial(perform_all, self.workers)
        return Delivery(
            self.run, self.dataset, self.encoded, self.settings.families, self.settings.goals, perform
        )
