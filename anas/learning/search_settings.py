"""From the options of a search to its settings, with the defaults that depend on the data or the run."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from anas.data.pairs import Pairs
from anas.dataset.dataset import RULES, DataSettings, is_demo
from anas.ensemble.earlier import EarlierRun
from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.learning.inputs import as_source, run_data_settings
from anas.learning.known_duplicates import drawn_pairs
from anas.options.learning import Duration, SearchOptions
from anas.runs.folder import RunFolder
from anas.search.plugins import choose_parts
from anas.search.settings import SearchSettings
from anas.tools.clock import parse_duration, parse_latency


def earlier_run(options: SearchOptions, run: RunFolder) -> EarlierRun | None:
    """Open the run that `--from` names, if it names one."""
    if options.start is None:
        return None
    if Path(options.start).resolve() == run.path.resolve():
        raise AnasError("--from and --out name the same run. The new run needs a folder of its own.")
    return EarlierRun(Path(options.start))


def data_settings(
    pairs: Any, labels: Any, groups: Any, options: SearchOptions, run: RunFolder, earlier: EarlierRun | None
) -> DataSettings:
    """Build the settings of the search's data. Where only duplicates are known, draw the other pairs."""
    stored = run.read_settings()
    rules = stored.get("rules", 1) if stored else RULES
    source: str | Pairs
    origin = None
    if options.all_positive or options.has_one_text_a_row:
        if groups is not None:
            raise AnasError(
                "groups= keeps labelled pairs together, and these pairs are drawn from known duplicates, "
                "whose groups stay together by themselves. Leave it out, or name a column with group=."
            )
        source, origin = drawn_pairs(
            pairs, labels, options, options.reading, int(options.seed), with_names=rules > 1, earlier=earlier
        )
    else:
        source = as_source(pairs, labels, groups, options.reading)
    return replace(
        run_data_settings(source, options),
        name=Path(pairs).name if isinstance(pairs, str | os.PathLike) else DataSettings.name,
        origin=origin,
        final=options.final,
        earlier=earlier,
        rules=rules,
    )


def time_limit(options: SearchOptions, run: RunFolder, data: DataSettings) -> Duration:
    """Choose the time limit: the one that was given, else that of the resumed run, else the default."""
    if options.time is not None:
        return options.time
    stored = run.read_settings()
    if stored and "time" in stored:
        return str(stored["time"])
    if options.preset:
        return "none"
    return "2m" if is_demo(data.data) else "30m"


def search_settings(options: SearchOptions, time: Duration) -> SearchSettings:
    """Build the settings of the search itself, with the names in its options resolved."""
    default_strategy = "grid-random" if options.preset else "guided"
    parts = choose_parts(options.families, options.strategy, options.plugin_files, default=default_strategy)
    space = options.space
    if not isinstance(space, Mapping):
        space = os.fspath(space or ("paper" if options.preset else "wide"))
    max_latency = parse_latency(options.max_latency) if options.max_latency else None
    return SearchSettings(
        time=parse_duration(time) if isinstance(time, str) else round(time),
        goals=Goals(metric=options.metric, min_precision=options.min_precision, max_latency=max_latency),
        candidates=int(options.candidates),
        epochs=int(options.epochs),
        space=space,
        families=parts.families,
        only=parts.only,
        strategy=parts.strategy,
        predictor=options.predictor,
        preset=options.preset,
        resume=options.resume,
        workers=options.workers,
        device=options.device,
        cluster=options.cluster,
        baselines=options.baselines,
        presented=options.out is not None,
    )
