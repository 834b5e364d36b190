"""From measured times to the figures of `anas benchmark`."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from anas.speed.member import MemberTimes
from anas.tools.timing import BATCH_SIZES


def device_figures(device: str, members: Sequence[MemberTimes]) -> dict[str, Any]:
    """Those of the whole model, and under `members` those of each."""
    return {
        "device": device.removesuffix(":0"),
        **_sum_of(members),
        "members": [_sum_of([member]) for member in members],
    }


def with_speed_ups(devices: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each beside the first, which is the CPU. A model that is not trained is as fast on all."""
    cpu = devices[0]["epoch_seconds"]
    return [
        row | {"times_the_cpu": round(cpu / row["epoch_seconds"], 2) if row["epoch_seconds"] else 1.0}
        for row in devices
    ]


def _sum_of(members: Sequence[MemberTimes]) -> dict[str, Any]:
    trainings = [member.training for member in members]
    epoch, epoch_range = _spread([each.epochs for each in trainings])
    answering = [member.latencies for member in members if member.latencies]
    latencies = {
        str(size): _spread([each[size] for each in answering], unit=1000) for size in BATCH_SIZES if answering
    }
    return {
        "compile_seconds": round(sum(each.set_up for each in trainings), 2),
        "epoch_seconds": epoch,
        "epoch_seconds_range": epoch_range,
        "epoch_is_projected": any(each.epoch_is_projected for each in trainings),
        "training_seconds": round(sum(each.whole for each in trainings), 1),
        "training_is_projected": any(each.whole_is_projected for each in trainings),
        "latency_ms": {size: middle for size, (middle, _) in latencies.items()},
        "latency_ms_range": {size: extremes for size, (_, extremes) in latencies.items()},
    }


def _spread(members: Sequence[Sequence[float]], unit: float = 1) -> tuple[float, list[float]]:
    """The sum of the members' medians, and those of their least and their most."""
    middle = sum(median(each) for each in members)
    least = sum(min(each) for each in members)
    most = sum(max(each) for each in members)
    return round(unit * middle, 4), [round(unit * least, 4), round(unit * most, 4)]
