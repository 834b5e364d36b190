"""The last screen of a search or a training."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anas.cli.printing import print_json, print_table
from anas.report import published, tried
from anas.report.wording import comparison, lead, published_column
from anas.tools.clock import format_duration

if TYPE_CHECKING:
    from anas.tasks import Task


def print_outcome(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    from anas.tasks import task_from

    run = shlex.quote(summary["run"])
    task = task_from(summary.get("task"))
    print(f"\nFinished in {format_duration(summary['seconds'])}.")
    # On very few pairs, every training is too brief to count.
    counts = summary.get("candidates")
    if counts and (counts["trained"] or counts["failed"]):
        print("Candidates: {trained:,} trained, {failed:,} failed.".format(**counts))
    if description := summary.get("description"):  # A summary of format 1 has none.
        print(f"Best candidate: {description}.")
        if others := summary["families"][1:]:
            print(f"The model combines it with {len(others)} more: {', '.join(others)}.")
    _print_search(summary, task)
    if len(summary["frontier"]) > 1:
        print("\nAccuracy against time, on the held-out pairs that chose the model.")
        print(f"Write any of these models with: anas export {run} --frontier N --out DIR")
        _print_frontier(summary["frontier"], task)
    _print_figures(summary, task)
    if task.has_baselines:
        _print_comparison(summary)
    report = Path(summary["run"], "report.html")
    if report.exists():
        print(f"\nThe report is {report}")
    if warning := summary.get("warning"):
        print(f"\nWarning: {warning}")
    if summary.get("needs_export"):
        print(
            "\nJAX has no ONNX exporter. Where TensorFlow is installed, complete the model:\n"
            f"  anas export {run} --out DIR"
        )
    else:
        print(f'\n{"Try" if warning else "Use"} it:\n  anas predict {run} "first text" "second text"')


def _print_search(summary: dict[str, Any], task: "Task") -> None:
    if rows := tried.rows(summary):
        print()
        print_table(tried.header(summary, task), rows, left=(0,))
    for sentence in tried.sentences(summary, task):
        print(sentence)


def _print_comparison(summary: dict[str, Any]) -> None:
    from anas.runs.folder import RunFolder

    settings = RunFolder(Path(summary["run"])).read_settings()
    on_quora = settings is not None and published.is_quora(settings)
    if not (on_quora or summary.get("baselines")):
        return
    header = ["", "test", "unseen", "F1", "training"]
    rows = comparison(summary)
    if on_quora:
        header.insert(2, "published")
        for row, cell in zip(rows, published_column(summary), strict=True):
            row.insert(2, cell)
    print()
    print_table(header, rows, left=(0, len(header) - 1))
    if on_quora:
        print(published.MODEL_NOTE)
    if verdict := lead(summary):
        print(verdict)


def _print_frontier(frontier: list[dict[str, Any]], task: "Task") -> None:
    forms = "{members}", task.headline_form, "{log_loss:.3f}", "{latency_ms:.2f} ms"
    rows = [
        [str(number), *(form.format(**row) for form in forms), _role(row)]
        for number, row in enumerate(frontier, 1)
    ]
    print_table(["N", "members", task.headline, "log loss", "one pair", ""], rows)


def _role(row: dict[str, Any]) -> str:
    return ", ".join(role for role in ("student", "delivered") if row.get(role))


def _print_figures(summary: dict[str, Any], task: "Task") -> None:
    print()
    print_table(["", *task.table], task.rows(summary))
    if rows := tried.untrained_rows(summary, task):
        print()
        print_table(["On the test pairs", "", "the model's gain"], rows, left=(0, 1))
    print()
    if "unseen" in task.parts:
        print(
            "Unseen pairs are the test pairs with neither text in training or validation."
            if summary["unseen"]
            else "Every test pair shares a text with training. For figures on new texts, use --split unseen."
        )
    if note := tried.learned(summary):
        print(note)
    print(task.note.format(threshold=task.to_scale(summary["threshold"])))
