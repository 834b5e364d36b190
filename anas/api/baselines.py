"""`anas baselines`: a random forest, a GBDT and an SVM on the split of a search."""

import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from anas.baselines.comparison import Comparison, Row, pairs_within
from anas.baselines.learners import LEARNERS
from anas.data.options import ReadOptions
from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.earlier import EarlierRun
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.features.featurizer import Featurizer
from anas.model.matcher import opening
from anas.report.writing import write_report
from anas.runs.folder import RunFolder
from anas.tasks import task_from
from anas.tools.clock import Stopwatch
from anas.tools.files import write_json
from anas.workers.hardware import usable_cores

log = logging.getLogger(__name__)


def baselines(data: DataSettings, features: str, seconds: float) -> dict[str, Row | None]:
    """By learner; None for one that cannot run here. They train on as many pairs as the seconds allow."""
    clock = Stopwatch()
    if features == "paper" and data.embeddings == "auto":
        # Token ids need no vectors, so none are downloaded.
        data = replace(data, embeddings="corpus")
    dataset = Dataset.read(data, clock)
    featurizer = dataset.encode(clock, wide=True, prepared=features != "paper").featurizer
    return _fit(Comparison(dataset, featurizer, Goals()), features, seconds - clock())


def baselines_of_run(path: Path, data: DataSettings, features: str, seconds: float) -> dict[str, Row | None]:
    """With the run's split, vectors and goals. The rows join its summary and its report."""
    clock = Stopwatch()
    run = RunFolder(path)
    settings, summary = run.read_settings(), run.read_summary()
    if not settings or not summary:
        raise AnasError(f"--run takes the folder of a finished run, which {path} is not.")
    dataset = Dataset.read(_data_of(settings, data), clock)
    if dataset.digest != settings["data"]:
        raise AnasError(
            f"{dataset.settings.data} does not hold the pairs and labels that {path} was made from."
        )
    with opening(path) as folder:
        featurizer = Featurizer.load(folder)
    goals = Goals(metric=settings.get("metric"), min_precision=settings.get("min_precision"))
    with run.locked(resume=True):
        found = _fit(Comparison(dataset, featurizer, goals, run.read_answers()), features, seconds - clock())
        rows = [*summary.get("baselines", []), *filter(None, found.values())]
        summary["baselines"] = list({(row["model"], row["features"]): row for row in rows}.values())
        write_json(run.summary, summary)
    write_report(run)
    return found


def _data_of(settings: dict[str, Any], data: DataSettings) -> DataSettings:
    """The run's own, but for the files and the reading options that are named anew."""
    given = settings["given"]
    if (data.split, data.seed, data.embeddings) != ("random", 0, "auto"):
        raise AnasError("--run brings its own split and vectors. Leave out --split, --seed and --embeddings.")
    if given["data"] in ("-", None) and not data.data:
        raise AnasError("the run did not read its pairs from a file. Name them with --data.")
    if not (task := task_from(settings.get("task"))).has_baselines:
        raise AnasError(
            f"the baselines need labelled duplicates and non-duplicates, and this run is {task.name}."
        )
    reading = {name: given.get(name) if each is None else each for name, each in asdict(data.reading).items()}
    # What the earlier model had learned decided the split.
    earlier = EarlierRun(Path(given["from"])) if given.get("from") else None
    if earlier and earlier.digest != settings["from"]:
        raise AnasError(f"the run went on from {earlier.path}, which now holds another model.")
    return DataSettings(
        earlier=earlier,
        reading=ReadOptions(**reading),
        **{name: getattr(data, name) or given[name] for name in ("data", "validation", "test")},
        **{name: settings[name] for name in ("split", "seed")},
    )


def _fit(comparison: Comparison, features: str, seconds: float) -> dict[str, Row | None]:
    found: dict[str, Row | None] = dict.fromkeys(LEARNERS)
    for row in comparison.baselines(features, usable_cores(), pairs_within(seconds)):
        log.info(f"Fitted the {row['model']} in {row['fit_seconds']} s.")
        found[row["model"]] = row
    return found
