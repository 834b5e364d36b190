from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from anas.cli.options import AsJson, Columns, Delimiter, Encoding, Positive, PositiveAt
from anas.cli.printing import print_json, print_table
from anas.cli.training_options import Seed, Split, Test, Validation
from anas.report import published
from anas.report.wording import baseline_name, share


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
        Option(metavar="2m|none", help="End within this time, by training on a sample."),
    ] = "none",
    embeddings: Annotated[
        str,
        Option(
            metavar="NAME|PATH",
            help="Word vectors: auto, which downloads none, corpus, glove.6B, glove.840B, or a vector file.",
        ),
    ] = "auto",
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
    from anas.api.baselines import baselines

    found = baselines(
        data,
        run=run,
        features=features,
        time=time,
        embeddings=embeddings,
        split=split,
        validation=validation,
        test=test,
        seed=seed,
        columns=columns,
        positive=positive,
        positive_at=positive_at,
        encoding=encoding,
        delimiter=delimiter,
    )
    if as_json:
        print_json(found)
    else:
        _print_rows(list(filter(None, found.values())))


def _print_rows(rows: list[dict[str, Any]]) -> None:
    on_quora = bool(rows[0]["published"])
    accuracies = ["train", "test", *["published"] * on_quora, "unseen"]
    header = ["", *accuracies, "F1", "fit", "ms for 1 / 10 / 100 pairs", "training"]
    cells = [
        [
            baseline_name(row),
            share(row, "train"),
            share(row, "test"),
            *[published.accuracy_cell(row["model"])] * on_quora,
            share(row, "unseen"),
            f"{row['test']['f1']:.3f}",
            f"{row['fit_seconds']} s",
            " / ".join(f"{each:.1f}" for each in row["latency_ms"].values()),
            row["training"],
        ]
        for row in rows
    ]
    print_table(header, cells, left=(0, len(header) - 1))
    print(f"\nAlways giving the commoner answer scores {rows[0]['test']['majority']:.1%} on the test pairs.")
    if on_quora:
        print(published.ACCURACY_NOTE)
