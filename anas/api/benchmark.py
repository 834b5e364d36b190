"""`anas.benchmark`, which the command line calls too."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from numbers import Integral
from pathlib import Path
from typing import Any

from anas.errors import AnasError
from anas.tools.clock import as_seconds
from anas.tools.installation import naming_what_to_install
from anas.tools.notices import notices_shown

Named = str | os.PathLike[str]


@naming_what_to_install()
def benchmark(
    pairs: Any = None,
    labels: Any = None,
    *,
    config: Named = "paper",
    time: str | float | None = "1m",
    epochs: int | None = None,
    repeats: int = 3,
    chart: Named | None = None,
    plugin: Named | Sequence[Named] | None = None,
    embeddings: Named = "auto",
    columns: str | None = None,
    positive: object = None,
    positive_at: float | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    task: str = "auto",
    grades: Sequence[str] | None = None,
    verbose: bool = True,
) -> dict[str, Any]:
    """Time a model's training and its answers, on the CPU and on each GPU.

    >>> anas.benchmark(config="runs/first", chart="speed.png")["verdict"]

    Args:
        pairs: A file, DataFrame or list of rows with two texts and a label. By default, those of the run.
        labels: One for each pair, if `pairs` has the texts alone.
        config: "paper", a blueprint such as a run's best.json, or the folder of a run or a model.
        time: About how long each device trains: like "1m", or seconds. What takes longer is projected.
        epochs: Those of a whole training. By default each member's own, or 50.
        repeats: The epochs to time, after one to warm up.
        chart: A .png, .svg or .pdf file to draw the comparison in.
        plugin: Python files with the families of your own that the model holds.
        verbose: Whether to show progress. Warnings go to the `anas` logger either way.

    All other arguments are the options of `anas benchmark`. The result is that of its `--json`.
    """
    from anas.api.benchmark_run import run_benchmark
    from anas.api.inputs import as_source
    from anas.data.options import ReadOptions
    from anas.dataset.dataset import DataSettings
    from anas.report import speed

    seconds = as_seconds(time)
    for name, number in {"epochs": 1 if epochs is None else epochs, "repeats": repeats}.items():
        if not isinstance(number, Integral) or number < 1:
            raise AnasError(f"{name} takes a whole number from 1, but is {number!r}.")
    if chart:
        speed.check_picture(Path(chart))
    plugins = [plugin] if isinstance(plugin, str | os.PathLike) else plugin or []
    label = None if positive is None else str(positive)
    reading = ReadOptions(columns, label, positive_at, encoding, delimiter, task, grades)
    with notices_shown() if verbose else nullcontext():
        source = "" if pairs is None else as_source(pairs, labels, None, reading)
        result = run_benchmark(
            DataSettings(data=source, reading=reading, embeddings=os.fspath(embeddings)),
            config=os.fspath(config),
            plugins=[Path(each) for each in plugins],
            epochs=epochs,
            repeats=repeats,
            seconds=seconds,
        )
    if chart:
        subtitle = f"{result['pairs']:,} pairs on {speed.machine_name(result)}"
        speed.write_picture(speed.epoch_bars(result), subtitle, Path(chart))
    return result
