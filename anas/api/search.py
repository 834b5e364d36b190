"""`anas search`: from labelled pairs to a run folder with a model in it."""

import logging
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from anas.api.closing import Closing
from anas.api.report import write_report
from anas.baselines.comparison import Comparison
from anas.dataset.dataset import Dataset, DataSettings
from anas.dataset.encoding import Encoded
from anas.ensemble.delivery import Delivery, seconds_for_each_member
from anas.errors import AnasError
from anas.model.manifest import Manifest
from anas.runs.folder import RunFolder
from anas.runs.journal import Journal
from anas.runs.trials import candidate_rows
from anas.search.coordinator import Progress, coordinate, perform_all
from anas.search.cost import rough_seconds
from anas.search.scheduler import Scheduler
from anas.search.settings import SearchSettings, check_resumable, check_time, with_starters
from anas.search.space import Space
from anas.search.standings import Standings
from anas.search.strategies import Strategy, make_strategy
from anas.tools.clock import Stopwatch, format_duration
from anas.tools.files import write_json
from anas.workers import Workers, open_workers

log = logging.getLogger(__name__)

MOST_MEMBERS = 6
DELIVERY_SHARE = 0.06
"""Of the time limit; what it pays for bounds the size of the ensemble."""
DISTILLING_SHARE = 0.15
"""Of the time limit, set aside under --max-latency."""


def search(
    run: RunFolder,
    data: DataSettings,
    settings: SearchSettings,
    clock: Stopwatch,
    show: Callable[[Progress], None],
) -> dict[str, Any]:
    """Run or resume a search, and return its summary. Ctrl-C first saves the best model so far."""
    space, stored = settings.load_space(), run.read_settings()
    # Opened first, so that workers load TensorFlow while the pairs are read.
    with open_workers(count=settings.workers, device=settings.device, cluster=settings.cluster) as workers:
        dataset = Dataset.read(data, clock)
        _check_enough_time(settings.time, dataset)
        encoded = _encode(dataset, space, settings, stored, clock)
        strategy = make_strategy(
            settings.strategy,
            with_starters(space, encoded.corpus),
            candidates=settings.candidates,
            seed=data.seed,
            predictor=settings.predictor,
        )
        with run.locked(resume=settings.resume):
            task = _Search(run, settings, dataset, encoded, strategy, workers, clock)
            journal = task.open_journal(space)
            if journal.ended and run.model.exists() and (summary := run.read_summary()):
                log.info(f"The search in {run.path} is finished. A longer --time extends it.")
                if not run.report.exists():
                    write_report(run)
                return summary
            encoded.corpus.save(run.corpus)
            workers.share(run.corpus)
            try:
                summary = task.finish(journal, show)
            except KeyboardInterrupt:
                task.save_best_so_far()
                raise
            return task.closing.present(summary, workers, clock)


def _encode(
    dataset: Dataset, space: Space, settings: SearchSettings, stored: dict[str, Any] | None, clock: Stopwatch
) -> Encoded:
    if space.base == "wide":
        # What `auto` once declined stays declined, though the run is given more time.
        declined = stored and dataset.settings.encoder == "auto" and not stored.get("encoder")
        encoder = None if declined else dataset.open_encoder(clock, settings.time, settings.goals.max_latency)
        return dataset.with_folds_if_small(dataset.encode(clock, wide=True, encoder=encoder))
    if dataset.settings.encoder not in ("auto", "none"):
        raise AnasError("the paper's networks have no use for --encoder. Leave it out, or use --space wide.")
    return dataset.encode(clock)


def _check_enough_time(limit: float, dataset: Dataset) -> None:
    starting = 25 + sum(map(len, dataset.pairs.left)) / 1_200_000
    least = 5 * math.ceil((starting + 10 + seconds_for_each_member(dataset)) / 5)
    if limit < least:
        raise AnasError(
            f"--time {format_duration(limit)} is too short to train anything "
            f"on {len(dataset.pairs):,} pairs. The least that would do is --time {least}s."
        )


@dataclass(frozen=True)
class _Search:
    run: RunFolder
    settings: SearchSettings
    dataset: Dataset
    encoded: Encoded
    strategy: Strategy
    workers: Workers
    clock: Stopwatch

    def open_journal(self, space: Space) -> Journal:
        run, limit = self.run, self.settings.time
        wanted = self.settings.describe(space) | self.dataset.describe(self.encoded)
        if stored := run.read_settings():
            check_resumable(run.path, stored, wanted)
        journal = Journal(run.journal)
        if journal.limit is not None:
            check_time(run.path, journal.limit, limit)
            log.info(
                f"Resuming after {format_duration(journal.elapsed)} and {len(journal.settled):,} trials."
            )
        self.clock.add(journal.elapsed)
        if journal.limit != limit:
            run.write_settings(wanted | {"time": format_duration(limit), **self.dataset.provenance()})
            write_json(run.space, space.to_dict())
            journal.open_round(limit, self.clock())
        return journal

    def finish(self, journal: Journal, show: Callable[[Progress], None]) -> dict[str, Any]:
        settings, corpus, space = self.settings, self.encoded.corpus, self.strategy.space
        each = seconds_for_each_member(self.dataset)
        affordable = min(MOST_MEMBERS, DELIVERY_SHARE * settings.time / each)
        most_members = 1 if settings.preset else max(2 if space.starters else 1, int(affordable))
        distils = settings.goals.max_latency and math.isfinite(settings.time) and not len(corpus.folds)
        distilling = DISTILLING_SHARE * settings.time if distils else None
        reserve = most_members * each + (distilling + each if distilling else 0) + self.closing.seconds
        scheduler = Scheduler(
            strategy=self.strategy,
            ladder=settings.ladder(corpus, space, self.workers.size),
            journal=journal,
            clock=self.clock,
            deadline=settings.time - reserve,
            seed=self.dataset.settings.seed,
        )
        log.info(f"Searching in {self.run.path} with {self.workers.description}.")
        if settings.preset:
            self._announce_full_protocol(scheduler.ladder.budgets[-1].pairs)
        coordinate(scheduler, self.workers, self.run.checkpoints, show)

        rows = self._write_trials(journal)
        leaders = scheduler.standings.leaders()
        if not leaders:
            raise AnasError(f"all {len(rows)} candidates failed; the first with {rows[0]['error']}")
        delivery = self._delivery()
        model = delivery.deliver(leaders, most_members, distilling)
        statuses = Counter(row["status"] for row in rows)
        measured = delivery.figures()
        summary = {
            "run": str(self.run.path),
            "seconds": round(self.clock(), 1),
            "strategy_seconds": round(scheduler.strategy_seconds, 1),
            "candidates": {
                "generated": self.strategy.generated or len(rows),
                "trained": statuses["trained"],
                "failed": statuses["failed"],
            },
            **model,
            **measured,
        }
        write_json(self.run.summary, summary)
        journal.end(self.clock())
        return summary

    @property
    def closing(self) -> Closing:
        compares = self.settings.baselines and self.strategy.space.base == "wide"
        rivals = Comparison(self.dataset, self.encoded.featurizer, self.settings.goals)
        return Closing(self.run, self.settings, rivals if compares else None)

    def save_best_so_far(self) -> None:
        # The interruption may have come halfway through an update, so only the disk is trusted.
        journal = Journal(self.run.journal)
        self.workers.cancel()
        self._write_trials(journal)
        leaders = Standings(journal).leaders()
        # One network, picked in haste, must not replace a finished model.
        model = self.run.model
        delivered = model.exists() and (self.run.summary.exists() or len(Manifest.load(model).members) > 1)
        if leaders and not delivered and self.settings.presented:
            log.info("Stopping. Saving the best model so far; press Ctrl-C again to skip that.")
            self._delivery().deliver(leaders, most_members=1)
            log.info(f"The best model so far is in {self.run.path}.")

    def _write_trials(self, journal: Journal) -> list[dict[str, Any]]:
        rows = candidate_rows(journal.trials, len(self.encoded.corpus.train))
        self.run.write_trials(rows)
        return rows

    def _delivery(self) -> Delivery:
        perform = partial(perform_all, self.workers)
        return Delivery(self.run, self.dataset, self.encoded, self.settings.goals, perform)

    def _announce_full_protocol(self, pairs: int) -> None:
        pool, dimensions = self.strategy.pool, self.encoded.corpus.sizes.dimensions
        seconds = sum(rough_seconds(each, dimensions, pairs) for each in pool) / max(1, self.workers.size)
        spelled = f"{seconds / 86400:.0f} days" if seconds > 172_800 else format_duration(seconds)
        log.info(
            f"The published protocol trains {len(pool):,} candidates for {self.settings.epochs} epochs each. "
            f"Its estimated duration on CPUs is about {spelled}.\n"
            "The quick alternative: anas search --space paper --strategy grid-random --time 60m"
        )
