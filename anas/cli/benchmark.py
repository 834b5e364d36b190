from typing import Annotated, Any

from typer import Option

from anas.cli.options import AsJson, Columns, Delimiter, Encoding, Positive, PositiveAt
from anas.cli.printing import print_json, print_table
from anas.cli.training_options import Config, Data, Embeddings
from anas.data.options import ReadOptions


def benchmark(
    data: Data,
    config: Config = "paper",
    embeddings: Embeddings = "auto",
    epochs: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Those of a whole training.", show_default="the blueprint's, or 50"),
    ] = None,
    repeats: Annotated[int, Option(metavar="N", min=1, help="Epochs to time, after one to warm up.")] = 3,
    columns: Columns = None,
    positive: Positive = None,
    positive_at: PositiveAt = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Time a network's training and its answers on the CPU and on each GPU.

    Example: anas benchmark --data pairs.csv --config runs/first
    """
    from anas.api import benchmark as workflow
    from anas.dataset.dataset import DataSettings

    reading = ReadOptions(columns, positive, positive_at, encoding, delimiter)
    source = DataSettings(data=data, reading=reading, embeddings=embeddings)
    result = workflow.benchmark(source, config=config, epochs=epochs, repeats=repeats)
    if as_json:
        print_json(result)
        return
    devices, hardware = result["devices"], result["hardware"]
    names = [
        "compiling and the first steps, s",
        f"an epoch of {result['pairs']:,} pairs, s",
        f"{result['epochs']} epochs, s",
        *(f"answering for {size}, ms" for size in devices[0]["latency_ms"]),
        "times as fast as the CPU",
    ]
    print_table(
        ["", *(row["device"] for row in devices)], list(zip(names, *map(_cells, devices), strict=True))
    )
    print("\nMedians, with the least and the most in brackets.")
    print(", ".join([hardware["processor"], f"{hardware['cores']} cores", *(hardware["gpus"] or ["no GPU"])]))
    print(", ".join(f"{name} {number}" for name, number in result["versions"].items()))


def _cells(row: dict[str, Any]) -> list[str]:
    spread = "{:.2f} ({:.2f} to {:.2f})".format
    return [
        f"{row['compile_seconds']:.1f}",
        spread(row["epoch_seconds"], *row["epoch_seconds_range"]),
        f"{row['training_seconds']:,.0f}" + " (projected)" * row["training_is_projected"],
        *(spread(middle, *row["latency_ms_range"][size]) for size, middle in row["latency_ms"].items()),
        f"{row['times_the_cpu']:.2f}",
    ]
