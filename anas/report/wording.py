"""How results are put into words, for the terminal and the report alike."""

from typing import Any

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
        cells("This model", summary, summary["training"]),
    ]
