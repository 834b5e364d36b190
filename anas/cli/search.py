import shlex
import signal
import sys
from typing import Annotated, Literal

from typer import Option

from anas.cli.options import AsJson, Columns, Delimiter, Encoding, Positive, PositiveAt
from anas.cli.outcome import print_outcome
from anas.cli.training_options import (
    Data,
    Device,
    Embeddings,
    Encoder,
    MaxTokens,
    Metric,
    MinPrecision,
    Out,
    Seed,
    Split,
    Test,
    Validation,
)
from anas.data.options import ReadOptions
from anas.tools.clock import Stopwatch, parse_duration, parse_latency

Strategy = Literal["guided", "grid-random", "evolution", "random", "tpe"]


def search(
    data: Data,
    out: Out = None,
    time: Annotated[
        str | None,
        Option(
            metavar="30m|none",
            help="The wall clock of the whole command. none runs one whole halving schedule.",
            show_default="30m; 2m for demo",
        ),
    ] = None,
    candidates: Annotated[int, Option(metavar="N", min=1, max=10**6, help="How many to generate.")] = 2000,
    epochs: Annotated[int, Option(metavar="N", min=1, help="The most that a finalist trains.")] = 50,
    space: Annotated[
        str | None,
        Option(metavar="wide|paper|FILE", help="The networks to choose from.", show_default="wide"),
    ] = None,
    strategy: Annotated[
        Strategy | None, Option(help="How candidates are chosen.", show_default="guided")
    ] = None,
    predictor: Annotated[
        Literal["svm", "gbdt", "tree", "forest"], Option(help="The learner that guides the strategy.")
    ] = "svm",
    preset: Annotated[
        Literal["paper"] | None, Option(help="The published protocol: every candidate in full. Takes weeks.")
    ] = None,
    embeddings: Embeddings = "auto",
    encoder: Encoder = "auto",
    max_tokens: MaxTokens = None,
    split: Split = "random",
    validation: Validation = None,
    test: Test = None,
    metric: Metric = None,
    min_precision: MinPrecision = None,
    max_latency: Annotated[
        str | None, Option(metavar="TIME", help="The most that the model may take for one pair, like 2ms.")
    ] = None,
    baselines: Annotated[
        bool, Option(help="End by comparing with the baselines and the paper's network, in the wide space.")
    ] = True,
    seed: Seed = 0,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, help="Candidates at a time.", show_default="what fits")
    ] = None,
    device: Device = "auto",
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to train on.")] = None,
    resume: Annotated[bool, Option("--resume", help="Carry on the run in --out, or start it.")] = False,
    columns: Columns = None,
    positive: Positive = None,
    positive_at: PositiveAt = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Search for the best network for your pairs, and save it as a model.

    Example: anas search --data pairs.csv --time 10m --out runs/first
    """
    clock = Stopwatch()
    # SIGINT too, since a script's background jobs start with it ignored.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    from anas.api import search as workflow
    from anas.cli.progress import progress_display
    from anas.dataset.dataset import DataSettings, is_demo
    from anas.evaluation.goals import Goals
    from anas.runs.folder import RunFolder
    from anas.search.settings import SearchSettings

    run = RunFolder.choose(out, resume=resume)
    usual_time = "none" if preset else "2m" if is_demo(data) else "30m"
    settings = SearchSettings(
        time=parse_duration(time or (run.read_settings() or {}).get("time", usual_time)),
        goals=Goals(
            metric=metric,
            min_precision=min_precision,
            max_latency=parse_latency(max_latency) if max_latency else None,
        ),
        candidates=candidates,
        epochs=epochs,
        space=space or ("paper" if preset else "wide"),
        strategy=strategy or ("grid-random" if preset else "guided"),
        predictor=predictor,
        preset=preset,
        resume=resume,
        workers=workers,
        device=device,
        cluster=cluster,
        baselines=baselines,
    )
    reading = ReadOptions(columns, positive, positive_at, encoding, delimiter)
    source = DataSettings(
        data=data,
        reading=reading,
        validation=validation,
        test=test,
        split=split,
        embeddings=embeddings,
        encoder=encoder,
        max_tokens=max_tokens,
        seed=seed,
    )
    try:
        with progress_display() as show:
            summary = workflow.search(run, source, settings, clock, show)
    except (KeyboardInterrupt, OSError):
        if run.journal.exists():
            additions = ([] if out else ["--out", str(run.path)]) + ([] if resume else ["--resume"])
            print(f"To carry on:\n  {shlex.join(['anas', *sys.argv[1:], *additions])}", file=sys.stderr)
        raise
    print_outcome(summary, as_json)
