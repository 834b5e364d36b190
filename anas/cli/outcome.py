"""The last screen of a search or a training."""

import shlex
from typing import Any

from anas.cli.printing import print_json
from anas.clock import format_duration


def describe(blueprint: dict[str, Any]) -> str:
    stack = "{blocks} × {units} units, dropout {dropout:.2g}" if blueprint["blocks"] else "no blocks"
    return f"{stack}, learning rate {{learning_rate:.2g}}, batch {{batch_size}}".format(**blueprint)


def print_outcome(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    print(f"\nFinished in {format_duration(summary['seconds'])}.")
    if counts := summary.get("candidates"):
        print("Candidates: {generated:,} generated, {trained:,} trained, {failed:,} failed.".format(**counts))
    print(f"Best network: {describe(summary['best'])}.")
    if summary.get("members", 1) > 1:
        print(f"The model averages it with {summary['members'] - 1} more.")

    print(f"\n{'':10}{'pairs':>9}{'accuracy':>10}{'F1':>8}{'AUC':>8}{'log loss':>10}")
    for part in ("train", "validation", "test"):
        row = summary[part]
        auc = "-" if row["auc"] is None else f"{row['auc']:.3f}"
        print(
            f"{part:10}{row['pairs']:9,}{row['accuracy']:10.1%}{row['f1']:8.3f}{auc:>8}{row['log_loss']:10.3f}"
        )
    test = summary["test"]
    low, high = test["accuracy_interval"]
    print(
        f"\nTest accuracy is {test['accuracy']:.1%} (95% interval {low:.1%} to {high:.1%}). "
        f"Always giving the commoner answer scores {test['majority']:.1%}."
    )
    print(f'\nUse it:\n  anas predict {shlex.quote(summary["run"])} "first text" "second text"')
