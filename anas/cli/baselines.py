from typing import Any

from anas.cli.options import AsJson, OptionalPairFile
from anas.cli.printing import print_json, print_table
from anas.options.learning import BaselineOptions
from anas.report import published
from anas.report.wording import baseline_name, share


def baselines(options: BaselineOptions, data: OptionalPairFile = None, as_json: AsJson = False) -> None:
    """Fit a random forest, a GBDT and an SVM, to see whether a network is worth it.

    Example: anas baselines --data pairs.csv
    """
    from anas.api.baselines import baselines

    found = baselines(data, **vars(options))
    if as_json:
        print_json(found)
    else:
        _print_rows(list(filter(None, found.values())))


def _print_rows(rows: list[dict[str, Any]]) -> None:
    on_quora = bool(rows[0]["published"])
    accuracies = ["train", "test", *(["published"] if on_quora else []), "unseen"]
    header = ["", *accuracies, "F1", "fit", "ms for 1 / 10 / 100 pairs", "training"]
    cells = [
        [
            baseline_name(row),
            share(row, "train"),
            share(row, "test"),
            *([published.accuracy_cell(row["model"])] if on_quora else []),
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
