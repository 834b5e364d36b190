import shlex
import signal
import sys
from typing import Annotated, Literal

from typer import Context, Option

from anas.cli.collection_options import IdColumn, TextColumn
from anas.cli.link_options import AllPositive, Group, Link, Links, LinkType
from anas.cli.options import AsJson, Columns, Delimiter, Encoding, Grades, Positive, PositiveAt, Task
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
    Plugin,
    Seed,
    Split,
    Test,
    Validation,
)


def search(
    context: Context,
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
        Option(metavar="wide|paper|FILE", help="The candidates to choose from.", show_default="wide"),
    ] = None,
    strategy: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="How candidates are chosen: guided, grid-random, evolution, random or tpe.",
            show_default="guided, or a plugin's",
        ),
    ] = None,
    families: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="The kinds of model to try: cross-encoder, bi-encoder, features, trees, words.",
            show_default="all that suit the data",
        ),
    ] = None,
    plugin: Plugin = None,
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
    start: Annotated[
        str | None, Option("--from", metavar="RUN", help="An earlier run whose model learns these pairs.")
    ] = None,
    final: Annotated[
        bool,
        Option("--final", help="In the end, learn the test pairs too. No figure then describes the model."),
    ] = False,
    track: Annotated[Literal["mlflow"] | None, Option(help="Log the trials and the result there.")] = None,
    columns: Columns = None,
    positive: Positive = None,
    positive_at: PositiveAt = None,
    task: Task = "auto",
    grades: Grades = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    all_positive: AllPositive = False,
    text: TextColumn = None,
    id: IdColumn = None,
    group: Group = None,
    link: Link = None,
    links: Links = None,
    link_type: LinkType = None,
    as_json: AsJson = False,
) -> None:
    """Search for the best model for your pairs, and save it.

    Example: anas search --data pairs.csv --time 10m --out runs/first

    Example: anas search --data faq.csv --text question --group intent --time 10m
    """
    # SIGINT too, since a script's background jobs start with it ignored.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    from anas.api.search import search as run_search
    from anas.runs.folder import RunFolder

    run = RunFolder.choose(out, resume=resume)
    # The options have the names of the API's arguments.
    options = {name: each for name, each in context.params.items() if name not in ("data", "out", "as_json")}
    try:
        summary = run_search(data, out=run.path, **options).summary
    except (KeyboardInterrupt, OSError):
        if run.journal.exists():
            additions = ([] if out else ["--out", str(run.path)]) + ([] if resume else ["--resume"])
            print(f"To carry on:\n  {shlex.join(['anas', *sys.argv[1:], *additions])}", file=sys.stderr)
        raise
    print_outcome(summary, as_json)
