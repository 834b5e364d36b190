"""`anas.search`, which the command line and the estimators call.

Slow imports happen inside the function, so that they count towards the time limit.
"""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anas.errors import AnasError
from anas.options.declaring import takes
from anas.options.learning import SearchOptions
from anas.tools.clock import Stopwatch
from anas.tools.installation import naming_what_to_install
from anas.tools.notices import notices_shown

if TYPE_CHECKING:
    from anas.model.matcher import Matcher


@dataclass(frozen=True)
class SearchArguments(SearchOptions):
    """The arguments of `anas.search`: the command's options, and those that only Python can give."""

    pairs: Any
    labels: Any = None
    groups: Any = field(default=None, kw_only=True)
    on_trial: Callable[[dict[str, Any]], object] | None = field(default=None, kw_only=True)
    verbose: bool = field(default=True, kw_only=True)


@dataclass(frozen=True)
class SearchResult:
    """What `anas.search` returns.

    Attributes:
        model: The delivered model, as `anas.load` gives it.
        summary: What `summary.json` holds: the figures, the best candidate and the frontier.
        trials: The rows of `trials.csv`. `pandas.DataFrame(result.trials)` makes a table of them.
    """

    model: Matcher = field(repr=False)
    summary: dict[str, Any]
    trials: list[dict[str, Any]] = field(repr=False)


@takes(SearchArguments)
@naming_what_to_install()
def search(given: SearchArguments) -> SearchResult:
    """Search for the best model of whether two texts mean the same.

    The keywords are the options of `anas search`, and some take more than a command line can give.
    `time` may be a number of seconds. `validation` and `test` are like `pairs`, or a tuple of pairs and
    labels. `families` and `strategy` may be your own classes, and `space` a space file's content.
    Without `out` the run folder is removed, and `result.model.save` keeps the model.

    Args:
        pairs: A file, DataFrame or list of rows with two texts and a label. With `labels`, the texts alone.
        labels: One for each pair: duplicate or not, or a graded score.
        groups: A value for each pair, or a DataFrame's column. A group is never split between parts or folds.
        on_trial: Called with each trial as it ends, as a dictionary like a row of `trials`.
        verbose: Whether to show progress. Warnings go to the `anas` logger either way.

    Returns:
        The `model`, its `summary` and the `trials`.

    Example:
        >>> result = anas.search("pairs.csv", families="trees", candidates=1, baselines=False)
        >>> result.model.predict_proba([("How do I learn Go?", "How can I learn Go?")]).shape
        (1, 2)
    """
    clock = Stopwatch()
    from anas.learning.search import run_search
    from anas.learning.search_settings import data_settings, earlier_run, search_settings, time_limit
    from anas.learning.tracking import tracker
    from anas.model.card import CARD_FILE
    from anas.model.matcher import from_files, load, read_files
    from anas.runs.folder import RunFolder
    from anas.search.progress import Progress, progress_display

    if given.resume and given.out is None:
        raise AnasError("resume needs out, the folder of the run.")
    with ExitStack() as stack:
        if given.verbose:
            stack.enter_context(notices_shown())
        folder = given.out or stack.enter_context(tempfile.TemporaryDirectory())
        run = RunFolder.choose(Path(folder), resume=given.resume)
        earlier = earlier_run(given, run)
        data = data_settings(given.pairs, given.labels, given.groups, given, run, earlier)
        time = time_limit(given, run, data)
        settings = search_settings(given, time)

        parameters = {"time": time, "seed": given.seed, "strategy": settings.strategy.name, "run": given.out}
        tracking = stack.enter_context(tracker(given.track, parameters)) if given.track else None
        display = stack.enter_context(progress_display()) if given.verbose else None

        def on_progress(progress: Progress) -> None:
            for trial in progress.finished:
                if given.on_trial:
                    given.on_trial(trial)
                if tracking:
                    tracking.trial(trial)
            if display:
                display(progress)

        summary, trials = run_search(run, data, settings, clock, on_progress, earlier)
        if tracking:
            tracking.result(summary, run.model / CARD_FILE)
        if given.out is None:
            return SearchResult(from_files(read_files(run.model)), summary | {"run": None}, trials)
        return SearchResult(load(run.model), summary, trials)
