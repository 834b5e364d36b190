"""`anas.baselines`, which the command line calls too. Its late imports count on its clock."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from anas.errors import AnasError
from anas.tools.clock import Stopwatch, as_seconds
from anas.tools.installation import naming_what_to_install
from anas.tools.notices import notices_shown, step

Named = str | os.PathLike[str]
FEATURES = ("engineered", "paper")


@naming_what_to_install()
def baselines(
    pairs: Any = None,
    labels: Any = None,
    *,
    run: Named | None = None,
    features: str = "engineered",
    time: str | float | None = None,
    embeddings: Named = "auto",
    split: str = "random",
    validation: Any = None,
    test: Any = None,
    seed: int = 0,
    columns: str | None = None,
    positive: object = None,
    positive_at: float | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    verbose: bool = True,
) -> dict[str, dict[str, Any] | None]:
    """Fit a random forest, a GBDT and an SVM on the split of a search, and return each one's figures.

    >>> anas.baselines("pairs.csv", time="1m")["gbdt"]["test"]["accuracy"]

    Args:
        pairs: A file, DataFrame or list of rows with two texts and a label. With `labels`, the texts alone.
        labels: One for each pair: duplicate or not.
        run: A finished run. Its data, split and vectors are used, and its summary and report get the rows.
        features: "engineered" for overlap and vector features, or "paper" for padded token ids.
        time: Like "2m", or seconds. The learners then train on a sample. By default there is no limit.
        embeddings: Word vectors. "auto" downloads none: it takes GloVe if at hand, and else learns them.
        validation: Your own validation pairs, like `pairs` or as a tuple of pairs and labels.
        test: Your own test pairs, likewise.
        verbose: Whether to show progress. Warnings go to the `anas` logger either way.

    All other arguments are the options of `anas baselines`. The result is that of its `--json`.
    """
    clock = Stopwatch()
    seconds = as_seconds(time)
    if pairs is None and run is None:
        raise AnasError("Give the pairs with --data, or a finished run with --run.")
    if features not in FEATURES:
        raise AnasError(f'--features must be engineered or paper, but is "{features}".')
    with notices_shown() if verbose else nullcontext():
        with step("Loading the learners"):
            from anas.api.baselines_run import fit_for_run, fit_on_data
            from anas.api.inputs import as_part, as_source
            from anas.data.options import ReadOptions
            from anas.dataset.dataset import DataSettings

        label = None if positive is None else str(positive)
        reading = ReadOptions(columns, label, positive_at, encoding, delimiter)
        source = "" if pairs is None else as_source(pairs, labels, None, reading)
        data = DataSettings(
            data=source,
            reading=reading,
            validation=as_part(validation, source, reading),
            test=as_part(test, source, reading),
            split=split,
            embeddings=os.fspath(embeddings),
            seed=int(seed),
        )
        if run is None:
            return fit_on_data(data, features, seconds, clock)
        return fit_for_run(Path(run), data, features, seconds, clock)
