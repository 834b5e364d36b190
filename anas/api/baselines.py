"""`anas.baselines`, which the command line calls too. Its late imports count on its clock."""

import os
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from anas.errors import AnasError
from anas.options.declaring import takes
from anas.options.learning import BaselineOptions
from anas.tools.clock import Stopwatch, as_seconds
from anas.tools.installation import naming_what_to_install
from anas.tools.notices import notices_shown, step


@dataclass(frozen=True)
class BaselineArguments(BaselineOptions):
    pairs: Any = None
    labels: Any = None
    verbose: bool = field(default=True, kw_only=True)


@takes(BaselineArguments)
@naming_what_to_install()
def baselines(given: BaselineArguments) -> dict[str, dict[str, Any] | None]:
    """Fit a random forest, a GBDT and an SVM on the split of a search, and return each one's figures.

    The keywords are the options of `anas baselines`. `time`, `validation` and `test` are as in `anas.search`.

    Args:
        pairs: A file, DataFrame or list of rows with two texts and a label. With `labels`, the texts alone.
        labels: One for each pair: duplicate or not.
        verbose: Whether to show progress. Warnings go to the `anas` logger either way.

    Returns:
        What `anas baselines --json` prints.

    Example:
        >>> figures = anas.baselines("pairs.csv", time="1m")
        >>> figures["forest"]["test"]["accuracy"] > 0.5
        True
    """
    clock = Stopwatch()
    seconds = as_seconds(given.time)
    if given.pairs is None and given.run is None:
        raise AnasError("Give the pairs with --data, or a finished run with --run.")
    with notices_shown() if given.verbose else nullcontext():
        with step("Loading the learners"):
            from anas.learning.baselines import fit_for_run, fit_on_data
            from anas.learning.inputs import as_source, split_data_settings

        source = "" if given.pairs is None else as_source(given.pairs, given.labels, None, given.reading)
        data = replace(split_data_settings(source, given), embeddings=os.fspath(given.embeddings))
        if given.run is None:
            return fit_on_data(data, given.features, seconds, clock)
        return fit_for_run(Path(given.run), data, given.features, seconds, clock)
