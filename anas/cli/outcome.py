"""The last screen of a search or a training."""

import shlex
from pathlib import Path
from typing import Any

from anas.cli.printing import print_json, print_table
from anas.clock import format_duration
from anas.wording import comparison, describe


def print_outcome(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    run = shlex.quote(summary["run"])
    print(f"\nFinished in {format_duration(summary['seconds'])}.")
    if counts := summary.get("candidates"):
        print("Candidates: {generated:,} generated, {trained:,} trained, {failed:,} failed.".format(**counts))
    print(f"Best network: {describe(summary['best'])}.")
    if summary["members"] > 1:
        print(f"The model averages it with {summary['members'] - 1} more.")
    if len(summary["frontier"]) > 1:
        print(f"\nAccuracy against time. Write any of them with: anas export {run} --frontier N --out DIR")
        _print_frontier(summary["frontier"])
    _print_figures(summary)
    if summary.get("baselines"):
        print()
        print_table(["", "test", "unseen", "F1", "training"], comparison(summary), left=(0, 4))
    if (report := Path(summary["run"], "report.html")).exists():
        print(f"\nThe report is {report}")
    print(f'\nUse it:\n  anas predict {run} "first text" "second text"')


def _print_frontier(frontier: list[dict[str, Any]]) -> None:
    print(f"{'N':>3}{'networks':>10}{'accuracy':>10}{'log loss':>10}{'one pair':>11}")
    for number, row in enumerate(frontier, 1):
        figures = "{members:10}{accuracy:10.1%}{log_loss:10.3f}{latency_ms:8.2f} ms".format(**row)
        print(f"{number:3}{figures}{'  delivered' * row['delivered']}")


def _print_figures(summary: dict[str, Any]) -> None:
    print(
        f"\n{'':12}{'pairs':>8}{'accuracy':>10}{'95% interval':>15}{'majority':>10}"
        f"{'F1':>7}{'AUC':>7}{'log loss':>10}"
    )
    for part in ("train", "validation", "test", "unseen"):
        if row := summary[part]:
            interval = "{:.1%}-{:.1%}".format(*row["accuracy_interval"])
            auc = "-" if row["auc"] is None else f"{row['auc']:.3f}"
            print(
                f"{part:12}{row['pairs']:8,}{row['accuracy']:10.1%}{interval:>15}{row['majority']:10.1%}"
                f"{row['f1']:7.3f}{auc:>7}{row['log_loss']:10.3f}"
            )
    print(
        "\nUnseen pairs are the test pairs with neither text in training."
        if summary["unseen"]
        else "\nEvery test pair shares a text with training. For figures on new texts, use --split unseen."
    )
    print(f"Majority is always giving the commoner answer. The threshold is {summary['threshold']:.2f}.")
