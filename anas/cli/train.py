import sys
from typing import Annotated

from typer import Option

from anas.cli.options import AsJson, Columns, Delimiter, Encoding, Grades, Positive, PositiveAt, Task
from anas.cli.outcome import print_outcome
from anas.cli.training_options import (
    Config,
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
from anas.data.options import ReadOptions
from anas.tools.clock import format_duration


def train(
    data: Data,
    config: Config = "paper",
    plugin: Plugin = None,
    epochs: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            help="All of them run, and the best is kept.",
            show_default="the blueprint's, or 50",
        ),
    ] = None,
    batch_size: Annotated[int | None, Option(metavar="N", min=2, help="Replaces the blueprint's.")] = None,
    out: Out = None,
    embeddings: Embeddings = "auto",
    encoder: Encoder = "auto",
    max_tokens: MaxTokens = None,
    split: Split = "random",
    validation: Validation = None,
    test: Test = None,
    metric: Metric = None,
    min_precision: MinPrecision = None,
    seed: Seed = 0,
    device: Device = "auto",
    columns: Columns = None,
    positive: Positive = None,
    positive_at: PositiveAt = None,
    task: Task = "auto",
    grades: Grades = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Train one candidate, or those of a found model, with no search.

    Example: anas train --data new-pairs.csv --config runs/first
    """
    from anas.api import train as workflow
    from anas.dataset.dataset import DataSettings
    from anas.evaluation.goals import Goals

    def show(epoch: dict[str, float]) -> None:
        forms = {"accuracy": "accuracy {:.1%}", "auc": "AUC {:.3f}", "spearman": "Spearman {:.3f}"}
        figures = [
            form.format(epoch[key]) for name, form in forms.items() if (key := f"validation_{name}") in epoch
        ]
        print(
            f"Epoch {epoch['epoch']} | {format_duration(epoch['seconds'])} | "
            f"loss {epoch['loss']:.3f} | validation {', '.join(figures)}",
            file=sys.stderr,
        )

    reading = ReadOptions(columns, positive, positive_at, encoding, delimiter, task, grades)
    source = DataSettings(
        data=data,
        reading=reading,
        validation=validation,
        test=test,
        split=split,
        embeddings=embeddings,
        encoder=encoder,
        max_tokens=max_tokens,
        seed=seed,
    )
    goals = Goals(metric=metric, min_precision=min_precision)
    summary = workflow.train(
        source,
        config=config,
        plugins=plugin or [],
        epochs=epochs,
        batch_size=batch_size,
        goals=goals,
        out=out,
        device=device,
        on_epoch=show,
    )
    print_outcome(summary, as_json)
