"""The last screen of a search or a training."""

import shlex
from pathlib import Path
from typing import Any

from anas.cli.printing import print_json, print_table
from anas.report.wording import comparison
from anas.tools.clock import format_duration


def print_outcome(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    run = shlex.quote(summary["run"])
    print(f"\nFinished in {format_duration(summary['seconds'])}.")
    if counts := summary.get("candidates"):
        print("Candidates: {generated:,} generated, {trained:,} trained, {failed:,} failed.".format(**counts))
    if description := summary.get("description"):  # A summary of format 1 has none.
        print(f"Best candidate: {description}.")
        if others := summary["families"][1:]:
            print(f"The model combines it with {len(others)} more: {', '.join(others)}.")
    if len(summary["frontier"]) > 1:
        print(f"\nAccuracy against time. Write any of them with: anas export {run} --frontier N --out DIR")
        _print_frontier(summary["frontier"])
    _print_figures(summary)
    if summary.get("baselines"):
        print()
        print_table(["", "test", "unseen", "F1", "training"], comparison(summary), left=(0, 4))
    if (report := Path(summary["run"], "report.html")).exists():
        print(f"\nThe report is {report}")
    if summary.get("needs_export"):
        print(
            "\nJAX has no ONNX exporter. Where TensorFlow is installed, complete the model:\n"
            f"  anas export {run} --out DIR"
        )
    else:
        print(f'\nUse it:\n  anas predict {run} "first text" "second text"')


def _print_frontier(frontier: list[dict[str, Any]]) -> None:
    forms = "{members}", "{accuracy:.1%}", "{log_loss:.3f}", "{latency_ms:.2f} ms"
    rows = [
        [str(number), *(form.format(**row) for form in forms), "delivered" if row["delivered"] else ""]
        for number, row in enumerate(frontier, 1)
    ]
    print_table(["N", "members", "accuracy", "log loss", "one pair", ""], rows)


def _print_figures(summary: dict[str, Any]) -> None:
    forms = (
        "{pairs:,}",
        "{accuracy:.1%}",
        "{accuracy_interval[0]:.1%}-{accuracy_interval[1]:.1%}",
        "{majority:.1%}",
        "{f1:.3f}",
    )
    rows = [
        [part, *(form.format(**row) for form in forms), "-" if row["auc"] is None else f"{row['auc']:.3f}"]
        for part in ("train", "validation", "test", "unseen")
        if (row := summary[part])
    ]
    print()
    print_table(["", "pairs", "accuracy", "95% interval", "majority", "F1", "AUC"], rows)
    print(
        "\nUnseen pairs are the test pairs with neither text in training."
        if summary["unseen"]
        else "\nEvery test pair shares a text with training. For figures on new texts, use --split unseen."
    )
    print(f"Majority is always giving the commoner answer. The threshold is {summary['threshold']:.2f}.")
