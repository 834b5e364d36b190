import sys
from typing import Any

from anas.cli.options import AsJson, OptionalPairFile
from anas.cli.printing import print_json, print_table
from anas.options.learning import BenchmarkOptions
from anas.report import published
from anas.tools.wording import counted


def benchmark(options: BenchmarkOptions, data: OptionalPairFile = None, as_json: AsJson = False) -> None:
    """Time a model's training and its answers on the CPU and on each GPU.

    Example: anas benchmark --config runs/first
    """
    from anas.api.benchmark import benchmark

    result = benchmark(data, **vars(options))
    if as_json:
        print_json(result)
        return
    for section in (_print_subject, _print_devices, _print_chart):
        section(result)
        print()
    print(result["verdict"])


def _print_subject(result: dict[str, Any]) -> None:
    from anas.report.speed import machine_name

    name = "the paper's network" if result["config"] == "paper" else result["config"]
    print(f"Timed {name} on {result['pairs']:,} training pairs of {result['data']}:")
    for number, member in enumerate(result["members"], 1):
        description = member["description"]
        family = "" if description.startswith(member["family"]) else f"{member['family']}: "
        print(f"  {number}. {family}{description}; {counted(member['epochs'], 'epoch')}")
    versions = ", ".join(f"{name} {number}" for name, number in result["versions"].items())
    print(f"On {machine_name(result)}, with {versions}.")


def _print_devices(result: dict[str, Any]) -> None:
    devices = result["devices"]
    names = [
        "compiling and the first step, s",
        "an epoch, s",
        "a whole training, s",
        *(f"Keras answering for {size}, ms" for size in devices[0]["latency_ms"]),
        "times as fast as the CPU",
    ]
    print_table(
        ["", *(row["device"] for row in devices)], list(zip(names, *map(_cells, devices), strict=True))
    )
    summed = " Each is the sum over the members." if len(result["members"]) > 1 else ""
    print(f"Medians, with the least and the most in brackets.{summed}")
    if saved := result["saved_model"]:
        sizes = " / ".join(saved["latency_ms"])
        milliseconds = " / ".join(f"{each:,.1f}" for each in saved["latency_ms"].values())
        print(
            f"\nThe saved model, in ONNX Runtime on the CPU: {milliseconds} ms for {sizes} pairs of texts, "
            f"and {saved['pairs_per_second']:,} pairs a second in bulk."
        )


def _cells(row: dict[str, Any]) -> list[str]:
    spread = "{:,.2f} ({:,.2f} to {:,.2f})".format
    return [
        f"{row['compile_seconds']:.1f}",
        spread(row["epoch_seconds"], *row["epoch_seconds_range"])
        + (", projected" if row["epoch_is_projected"] else ""),
        f"{row['training_seconds']:,.1f}" + (", projected" if row["training_is_projected"] else ""),
        *(spread(middle, *row["latency_ms_range"][size]) for size, middle in row["latency_ms"].items()),
        f"{row['times_the_cpu']:.2f}",
    ]


def _print_chart(result: dict[str, Any]) -> None:
    from anas.report.speed import as_text, epoch_bars

    block = "█" if sys.stdout.encoding.lower().startswith("utf") else "#"
    print(*as_text(epoch_bars(result), block), sep="\n")
    if result["published_epoch_seconds"]:
        print(published.SPEED_NOTE)
