from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from anas.cli.options import AsJson, Columns, Delimiter, Encoding, Positive, PositiveAt
from anas.cli.printing import print_json, print_table
from anas.cli.training_options import Embeddings, Seed, Split, Test, Validation
from anas.data.options import ReadOptions
from anas.errors import AnasError
from anas.report.wording import baseline_name, share
from anas.tools.clock import parse_duration


def baselines(
    data: Annotated[
        str | None, Option(metavar="FILE", help="Labelled pairs, demo or quora.", show_default="the run's")
    ] = None,
    features: Annotated[
        Literal["engineered", "paper"], Option(help="Overlap and vector features, or padded token ids.")
    ] = "engineered",
    run: Annotated[
        Path | None, Option(metavar="DIR", help="Use this run's split and vectors, and add to its results.")
    ] = None,
    time: Annotated[
        str,
        Option(metavar="2m|none", help="Train on a sample that takes about so long."),
    ] = "none",
    embeddings: Embeddings = "auto",
    split: Split = "random",
    validation: Validation = None,
    test: Test = None,
    seed: Seed = 0,
    columns: Columns = None,
    positive: Positive = None,
    positive_at: PositiveAt = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Fit a random forest, a GBDT and an SVM, to see whether a network is worth it.

    Example: anas baselines --data pairs.csv
    """
    from anas.api import baselines as workflow
    from anas.dataset.dataset import DataSettings

    reading = ReadOptions(columns, positive, positive_at, encoding, delimiter)
    if not (data or run):
        raise AnasError("Give the pairs with --data, or a finished run with --run.")
    source = DataSettings(
        data=data or "",
        reading=reading,
        split=split,
        embeddings=embeddings,
        seed=seed,
        validation=validation,
        test=test,
    )
    seconds = parse_duration(time)
    if run:
        found = workflow.baselines_of_run(run, source, features, seconds)
    else:
        found = workflow.baselines(source, features, seconds)
    if as_json:
        print_json(found)
        return
    rows = list(filter(None, found.values()))
    print_table(
        ["", "train", "test", "unseen", "F1", "fit", "ms for 1 / 10 / 100 pairs", "training"],
        [
            [
                baseline_name(row),
                *(share(row, part) for part in ("train", "test", "unseen")),
                f"{row['test']['f1']:.3f}",
                f"{row['fit_seconds']} s",
                " / ".join(f"{each:.1f}" for each in row["latency_ms"].values()),
                row["training"],
            ]
            for row in rows
        ],
        left=(0, 7),
    )
    print(f"\nAlways giving the commoner answer scores {rows[0]['test']['majority']:.1%} on the test pairs.")
