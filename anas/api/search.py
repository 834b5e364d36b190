"""`anas.search`, which the command line and the estimators call. Its late imports count on its clock."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anas.errors import AnasError
from anas.tools.clock import Stopwatch, parse_duration, parse_latency
from anas.tools.installation import naming_what_to_install

if TYPE_CHECKING:
    from anas.families.base import Family
    from anas.model.matcher import Matcher
    from anas.search.strategies import Strategy

Named = str | os.PathLike[str]


@dataclass(frozen=True)
class SearchResult:
    model: Matcher = field(repr=False)
    summary: dict[str, Any]
    """What `summary.json` holds: the figures, the best candidate and the frontier."""
    trials: list[dict[str, Any]] = field(repr=False)
    """The rows of `trials.csv`. `pandas.DataFrame(result.trials)` makes a table of them."""


@naming_what_to_install()
def search(
    pairs: Any,
    labels: Any = None,
    *,
    groups: Any = None,
    validation: Any = None,
    test: Any = None,
    time: str | float | None = None,
    out: Named | None = None,
    resume: bool = False,
    start: Named | None = None,
    final: bool = False,
    families: str | type[Family] | Sequence[str | type[Family]] | None = None,
    strategy: str | type[Strategy] | None = None,
    plugin: Named | Sequence[Named] | None = None,
    space: Named | Mapping[str, Any] | None = None,
    preset: str | None = None,
    predictor: str = "svm",
    candidates: int = 2000,
    epochs: int = 50,
    embeddings: Named = "auto",
    encoder: Named | None = "auto",
    max_tokens: int | None = None,
    split: str = "random",
    metric: str | None = None,
    min_precision: float | None = None,
    max_latency: str | None = None,
    baselines: bool = True,
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    cluster: str | None = None,
    columns: str | None = None,
    positive: object = None,
    positive_at: float | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    task: str = "auto",
    grades: Sequence[str] | None = None,
    all_positive: bool = False,
    text: str | Sequence[str] | None = None,
    group: str | None = None,
    id: str | None = None,
    link: str | Sequence[str] | None = None,
    links: Named | None = None,
    link_type: str | None = None,
    on_trial: Callable[[dict[str, Any]], object] | None = None,
    track: str | None = None,
    verbose: bool = True,
) -> SearchResult:
    """Search for the best model of whether two texts mean the same.

    >>> result = anas.search("pairs.csv", time="10m")
    >>> result.model.predict_proba([("How do I learn Go?", "How can I learn Go?")])

    Args:
        pairs: A file, DataFrame or list of rows with two texts and a label. With `labels`, the texts alone.
        labels: One for each pair: duplicate or not, or a graded score.
        groups: A value for each pair, or a DataFrame's column. A group is never split between parts or folds.
        validation: Your own validation pairs, like `pairs` or as a tuple of pairs and labels.
        test: Your own test pairs, likewise.
        time: Like "10m", or seconds. By default 30 minutes.
        out: The run folder. Without it the run is removed, and `result.model.save` keeps the model.
        start: The folder of an earlier run to go on from, as with `--from`.
        final: Whether the model learns the test pairs too, once they have judged it.
        families: The kinds of model to try: names of built-in ones, and subclasses of `anas.Family`.
        strategy: A name, or a subclass of `anas.Strategy`.
        space: A name, a space file, or such a file's content.
        on_trial: Called with each trial as it ends, as a dictionary like a row of `trials`.
        verbose: Whether to show progress. Warnings go to the `anas` logger either way.

    All other arguments are the options of `anas search`.
    """
    clock = Stopwatch()
    from anas.api.inputs import as_part, as_source
    from anas.api.search_run import run_search
    from anas.api.tracking import tracker
    from anas.data.options import ReadOptions
    from anas.dataset.dataset import RULES, DataSettings, is_demo
    from anas.ensemble.earlier import EarlierRun
    from anas.evaluation.goals import Goals
    from anas.model.card import CARD_FILE
    from anas.model.matcher import from_files, load, read_files
    from anas.runs.folder import RunFolder
    from anas.search.plugins import choose_parts
    from anas.search.progress import Progress, progress_display
    from anas.search.settings import SearchSettings
    from anas.tools.notices import notices_shown

    if resume and out is None:
        raise AnasError("resume needs out, the folder of the run.")
    with ExitStack() as stack:
        if verbose:
            stack.enter_context(notices_shown())
        run = RunFolder.choose(Path(out or stack.enter_context(tempfile.TemporaryDirectory())), resume=resume)
        stored = run.read_settings()
        rules = stored.get("rules", 1) if stored else RULES
        if start is not None and Path(start).resolve() == run.path.resolve():
            raise AnasError("--from and --out name the same run. The new run needs a folder of its own.")
        earlier = None if start is None else EarlierRun(Path(start))
        reading = ReadOptions(
            columns,
            None if positive is None else str(positive),
            positive_at,
            encoding,
            delimiter,
            task,
            grades,
        )
        source, origin = None, None
        if all_positive or any((text, group, id, link, links, link_type)):
            if groups is not None:
                raise AnasError(
                    "groups= keeps labelled pairs together, and these pairs are drawn from known duplicates, "
                    "whose groups stay together by themselves. Leave it out, or name a column with group=."
                )
            from anas.api.known_duplicates import Known, drawn_pairs

            known = Known(all_positive, text, group, id, link, links, link_type)
            source, origin = drawn_pairs(
                pairs, labels, known, reading, int(seed), with_names=rules > 1, earlier=earlier
            )
        given = source or as_source(pairs, labels, groups, reading)
        data = DataSettings(
            data=given,
            name=Path(pairs).name if isinstance(pairs, str | os.PathLike) else DataSettings.name,
            origin=origin,
            reading=reading,
            validation=as_part(validation, given, reading),
            test=as_part(test, given, reading),
            split=split,
            embeddings=os.fspath(embeddings),
            encoder=os.fspath(encoder or "none"),
            max_tokens=max_tokens and int(max_tokens),
            seed=int(seed),
            final=final,
            earlier=earlier,
            rules=rules,
        )
        if time is None:
            time = (stored or {}).get("time", "none" if preset else "2m" if is_demo(data.data) else "30m")
        latency = parse_latency(max_latency) if max_latency else None
        parts = choose_parts(families, strategy, plugin, usual="grid-random" if preset else "guided")
        settings = SearchSettings(
            time=parse_duration(time) if isinstance(time, str) else round(time),
            goals=Goals(metric=metric, min_precision=min_precision, max_latency=latency),
            candidates=int(candidates),
            epochs=int(epochs),
            space=space
            if isinstance(space, Mapping)
            else os.fspath(space or ("paper" if preset else "wide")),
            families=parts.families,
            only=parts.only,
            strategy=parts.strategy,
            predictor=predictor,
            preset=preset,
            resume=resume,
            workers=workers,
            device=device,
            cluster=cluster,
            baselines=baselines,
            presented=out is not None,
        )
        parameters = {"time": time, "seed": seed, "strategy": parts.strategy.name, "run": out}
        tracking = stack.enter_context(tracker(track, parameters)) if track else None
        display = stack.enter_context(progress_display()) if verbose else None

        def show(progress: Progress) -> None:
            for row, listener in product(progress.finished, (on_trial, tracking and tracking.trial)):
                if listener:
                    listener(row)
            if display:
                display(progress)

        summary, trials = run_search(run, data, settings, clock, show, earlier)
        if tracking:
            tracking.result(summary, run.model / CARD_FILE)
        if out is None:
            return SearchResult(from_files(read_files(run.model)), summary | {"run": None}, trials)
        return SearchResult(load(run.model), summary, trials)
