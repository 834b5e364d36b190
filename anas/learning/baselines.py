"""The baselines from end to end: the pairs, their words, the learners and a run's report."""

import logging
from dataclasses import replace
from pathlib import Path

from anas.baselines.budget import TimeLimit, for_vocabulary, pairs_within
from anas.baselines.comparison import Comparison, Row
from anas.baselines.learners import LEARNERS
from anas.dataset.dataset import Dataset, DataSettings
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.features.featurizer import Featurizer
from anas.learning.run_data import data_of_run
from anas.model.matcher import opening
from anas.report import published
from anas.report.writing import write_report
from anas.runs.folder import RunFolder
from anas.tasks import task_from
from anas.tools.clock import Stopwatch, format_duration
from anas.tools.cores import usable_cores
from anas.tools.files import write_json
from anas.tools.notices import step

log = logging.getLogger(__name__)

CLOSING_SECONDS = 2
"""For the start and the end of the process, which no clock of its own sees."""
REPORT_SECONDS = 4

Rows = dict[str, Row | None]
"""By learner; None for one that cannot run here."""


def fit_on_data(data: DataSettings, features: str, seconds: float, clock: Stopwatch) -> Rows:
    """With the split that a search would make."""
    limit = TimeLimit(seconds - CLOSING_SECONDS, clock)
    if features == "paper" and data.embeddings == "auto":
        # Token ids need no vectors, so no file of them is read.
        data = replace(data, embeddings="corpus")
    with step("Reading the pairs"):
        dataset = Dataset.read(data, clock)
    with step("Learning the words"):
        part = for_vocabulary(dataset, pairs_within(limit.left, usable_cores()))
        featurizer = part.encode(clock, wide=True, needs_glove=False, prepared=features != "paper").featurizer
    rows = _fit(Comparison(dataset, featurizer, Goals()), features, limit)
    _warn_if_late(seconds, clock)
    return rows


def fit_for_run(path: Path, data: DataSettings, features: str, seconds: float, clock: Stopwatch) -> Rows:
    """With the run's split, vectors and goals. The rows join its summary and its report."""
    limit = TimeLimit(seconds - CLOSING_SECONDS - REPORT_SECONDS, clock)
    run = RunFolder(path)
    settings = run.read_settings()
    summary = run.read_summary()
    if not settings or not summary:
        raise AnasError(f"--run takes the folder of a finished run, which {path} is not.")
    if (data.split, data.seed, data.embeddings) != ("random", 0, "auto"):
        raise AnasError("--run brings its own split and vectors. Leave out --split, --seed and --embeddings.")
    task = task_from(settings.get("task"))
    if not task.has_baselines:
        raise AnasError(
            f"the baselines need labelled duplicates and non-duplicates, and this run is {task.name}."
        )
    with step("Reading the pairs"):
        dataset = Dataset.read(data_of_run(settings, data), clock)
        if dataset.digest != settings["data"]:
            name = dataset.settings.data if isinstance(dataset.settings.data, str) else dataset.settings.name
            raise AnasError(f"{name} does not hold the pairs and labels that {path} was made from.")
        with opening(path) as folder:
            featurizer = Featurizer.load(folder)
    goals = Goals(metric=settings.get("metric"), min_precision=settings.get("min_precision"))
    with run.locked(resume=True):
        found = _fit(Comparison(dataset, featurizer, goals, run.read_answers()), features, limit)
        rows = [*summary.get("baselines", []), *filter(None, found.values())]
        summary["baselines"] = list({(row["model"], row["features"]): row for row in rows}.values())
        write_json(run.summary, summary)
    with step("Writing the report"):
        write_report(run)
    _warn_if_late(seconds, clock)
    return found


def _fit(comparison: Comparison, features: str, limit: TimeLimit) -> Rows:
    on_quora = published.is_quora(comparison.dataset.provenance())
    found: Rows = dict.fromkeys(LEARNERS)
    for row in comparison.baselines(features, usable_cores(), limit=limit, telling=step):
        found[row["model"]] = row | {"published": published.ACCURACY[row["model"]] if on_quora else None}
    return found


def _warn_if_late(seconds: float, clock: Stopwatch) -> None:
    if clock() > seconds:
        log.warning(
            f"This took {clock():.1f} s, and --time is {format_duration(seconds)}. "
            "However short it is, all pairs are read and all test pairs are scored."
        )
