"""A search from end to end: the pairs, the workers, the trials, the model and its report."""

import logging
import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.earlier import EarlierRun
from anas.learning.continuing import starts_from
from anas.learning.search_run import SearchRun
from anas.learning.setup import (
    FINE_TUNING_CORES,
    check_enough_time,
    encode_for,
    measure_resources,
    rival_for,
    without_unwanted_pretrained,
)
from anas.runs.folder import RunFolder
from anas.runs.starts import Starts
from anas.search.pretrained import affordable_space, student_for
from anas.search.progress import Progress
from anas.search.settings import SearchSettings
from anas.search.space_files import load_space
from anas.tools.clock import Stopwatch
from anas.workers import open_workers

log = logging.getLogger(__name__)


def run_search(
    run: RunFolder,
    data: DataSettings,
    settings: SearchSettings,
    clock: Stopwatch,
    on_progress: Callable[[Progress], None],
    earlier: EarlierRun | None = None,
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Run or resume a search, and return its summary and trials. Ctrl-C saves the best model so far."""
    stored = run.read_settings()
    stored_space = None
    if stored and "space" in stored:
        stored_space = load_space(stored["space"], settings.families)
        # An older run's space file lacks the settings that have been added since.
        stored = stored | {"space": stored_space.to_dict()}
    space = settings.load_space(stored_space)

    start_workers = partial(
        open_workers, count=settings.workers, device=settings.device, cluster=settings.cluster
    )
    with ExitStack() as stack:
        # The workers start first, so that they load TensorFlow while the pairs are read.
        workers = stack.enter_context(start_workers())
        dataset = Dataset.read(data, clock)
        dataset.task.check(settings.goals)
        check_enough_time(settings.time, dataset)

        space = without_unwanted_pretrained(space, dataset)
        resources = measure_resources(dataset, space, settings, workers, clock, stored)
        student = student_for(space, resources)
        if student:
            # The student meets --max-latency, so its teachers need not.
            resources = replace(resources, max_latency=math.inf)
        rival = rival_for(space, resources)
        space = affordable_space(space, resources, clock)
        if space.fine_tunes_first(resources.data) and not (settings.workers or settings.cluster):
            # A transformer is short of time, so one worker with several cores beats several with one each.
            workers.close()
            workers = stack.enter_context(start_workers(cores_each=FINE_TUNING_CORES))
        encoded = encode_for(dataset, space, settings, stored, clock)
        space = space.suited_to(encoded.corpus.profile)

        with run.locked(resume=settings.resume):
            encoded = encoded.mapped_in(run.corpus)
            search = SearchRun(
                run=run,
                settings=settings,
                dataset=dataset,
                encoded=encoded,
                space=space,
                workers=workers,
                clock=clock,
                resources=resources,
                rival=rival,
                student=student,
                earlier=earlier,
                starts=starts_from(earlier, space, encoded, resources.data) if earlier else Starts(),
            )
            journal = search.open_journal(stored)
            summary = search.finished_summary(journal) or search.complete(journal, on_progress)
            return summary, search.rows(journal)
