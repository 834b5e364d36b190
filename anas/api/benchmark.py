"""`anas.benchmark`, which the command line calls too."""

import os
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anas.options.declaring import takes
from anas.options.learning import BenchmarkOptions
from anas.tools.clock import as_seconds
from anas.tools.installation import naming_what_to_install
from anas.tools.notices import notices_shown


@dataclass(frozen=True)
class BenchmarkArguments(BenchmarkOptions):
    pairs: Any = None
    labels: Any = None
    verbose: bool = field(default=True, kw_only=True)


@takes(BenchmarkArguments)
@naming_what_to_install()
def benchmark(given: BenchmarkArguments) -> dict[str, Any]:
    """Time a model's training and its answers, on the CPU and on each GPU.

    The keywords are the options of `anas benchmark`. `time` may be a number of seconds.

    Args:
        pairs: A file, DataFrame or list of rows with two texts and a label. By default, those of the run.
        labels: One for each pair, if `pairs` has the texts alone.
        verbose: Whether to show progress. Warnings go to the `anas` logger either way.

    Returns:
        What `anas benchmark --json` prints.

    Example:
        >>> timings = anas.benchmark("pairs.csv", config="runs/first", repeats=1)
        >>> timings["devices"][0]["times_the_cpu"]
        1.0
    """
    from anas.dataset.dataset import DataSettings
    from anas.learning.benchmark import run_benchmark
    from anas.learning.inputs import as_source
    from anas.report import speed

    seconds = as_seconds(given.time)
    if given.chart:
        speed.check_picture(Path(given.chart))
    with notices_shown() if given.verbose else nullcontext():
        source = "" if given.pairs is None else as_source(given.pairs, given.labels, None, given.reading)
        result = run_benchmark(
            DataSettings(data=source, reading=given.reading, embeddings=os.fspath(given.embeddings)),
            config=os.fspath(given.config),
            plugins=given.plugin_files,
            epochs=given.epochs,
            repeats=given.repeats,
            seconds=seconds,
        )
    if given.chart:
        subtitle = f"{result['pairs']:,} pairs on {speed.machine_name(result)}"
        speed.write_picture(speed.epoch_bars(result), subtitle, Path(given.chart))
    return result
