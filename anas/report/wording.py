"""How results are put into words, for the terminal and the report alike."""

from typing import Any

from anas.report import published
from anas.tools.clock import format_duration

_BASELINES = {"forest": "Random forest", "gbdt": "GBDT", "svm": "SVM", "paper": "The paper's network"}


def baseline_name(row: dict[str, Any]) -> str:
    return _BASELINES[row["model"]] + (" on token ids" if row["features"] == "paper" else "")


def share(row: dict[str, Any], part: str, figure: str = "accuracy") -> str:
    return f"{row[part][figure]:.1%}" if row[part] else "-"


def comparison(summary: dict[str, Any]) -> list[list[str]]:
    """A row for the majority answer, each baseline and the model: name, test, unseen, F1, training."""

    def cells(name: str, row: dict[str, Any], training: str) -> list[str]:
        accuracies = (share(row, part) for part in ("test", "unseen"))
        return [name, *accuracies, f"{row['test']['f1']:.3f}", training]

    majority = (share(summary, part, "majority") for part in ("test", "unseen"))
    return [
        ["The commoner answer", *majority, "-", "none"],
        *(
            cells(
                baseline_name(row), row, f"{row['training']}, {format_duration(max(1, row['fit_seconds']))}"
            )
            for row in summary.get("baselines", [])
        ),
        *(
            [_BASELINES[name], "-", "-", "-", "none, for lack of time"]
            for name in summary.get("without_time", [])
        ),
        cells("This model", summary, summary["training"]),
    ]


def published_column(summary: dict[str, Any]) -> list[str]:
    """The paper's test accuracy on Quora, for each row of `comparison`."""
    baselines = [row["model"] for row in summary.get("baselines", [])]
    names = [None, *baselines, *summary.get("without_time", []), "model"]
    return [published.accuracy_cell(name) for name in names]


def lead(summary: dict[str, Any]) -> str:
    """Whether the model differs from the most accurate baseline by more than chance."""
    rows = [row for row in summary.get("baselines", []) if row.get("paired")]
    if not rows:
        return ""
    best = max(rows, key=lambda row: row["test"]["accuracy"])
    ours, theirs, chance = (best["paired"][key] for key in ("only_model", "only_baseline", "p"))
    if chance >= 0.05:
        verdict = "The difference is within noise"
    else:
        verdict = f"The {'model' if ours > theirs else 'baseline'} leads beyond noise"
    p = "p < 0.001" if chance < 0.001 else f"p = {chance:.2g}"
    return (
        f"The best baseline is: {baseline_name(best)}. Where the two disagree, this model "
        f"is right on {ours:,} test pairs and the baseline on {theirs:,}. "
        f"{verdict} (McNemar's test, {p})."
    )
