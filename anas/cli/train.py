import sys
from typing import Annotated

from typer import Option

from anas.cli.options import AsJson, Columns, Delimiter, Encoding, Positive, PositiveAt
from anas.cli.outcome import print_outcome
from anas.cli.training_options import Data, Device, Embeddings, MaxTokens, Out, Seed
from anas.clock import format_duration
from anas.data.options import ReadOptions


def train(
    data: Data,
    config: Annotated[
        str, Option(metavar="paper|FILE|MODEL", help="The blueprint: a run's best.json, or a model's.")
    ] = "paper",
    epochs: Annotated[int, Option(metavar="N", min=1, help="All of them run, and the best is kept.")] = 50,
    batch_size: Annotated[int | None, Option(metavar="N", min=2, help="Replaces the blueprint's.")] = None,
    out: Out = None,
    embeddings: Embeddings = "auto",
    max_tokens: MaxTokens = 25,
    seed: Seed = 0,
    device: Device = "auto",
    columns: Columns = None,
    positive: Positive = None,
    positive_at: PositiveAt = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Train one network, with no search, and save it as a model.

    Example: anas train --data new-pairs.csv --config runs/first/best.json --epochs 10
    """
    from anas.workflows import train as workflow
    from anas.workflows.dataset import DataSettings

    def show(epoch: dict[str, float]) -> None:
        print(
            f"Epoch {epoch['epoch']}/{epochs} | {format_duration(epoch['seconds'])} | "
            f"loss {epoch['loss']:.3f} | validation accuracy {epoch['validation_accuracy']:.1%}, "
            f"AUC {epoch['validation_auc']:.3f}",
            file=sys.stderr,
        )

    reading = ReadOptions(columns, positive, positive_at, encoding, delimiter)
    source = DataSettings(data=data, reading=reading, embeddings=embeddings, max_tokens=max_tokens, seed=seed)
    summary = workflow.train(
        source, config=config, epochs=epochs, batch_size=batch_size, out=out, device=device, on_epoch=show
    )
    print_outcome(summary, as_json)
