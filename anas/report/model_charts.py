"""How good the delivered model is."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from anas.report.canvas import ACCENT, GREY, SECOND, chart

MARKED_THRESHOLDS = (0.1, 0.3, 0.7, 0.9)

Rows = Sequence[dict[str, Any]]


@chart
def frontier(axes: Axes, models: Rows, figure: str) -> None:
    axes.plot(*_columns(models, "latency_ms", figure), "o-", color=ACCENT, lw=1)
    for number, model in enumerate(models, 1):
        _mark(axes, (model["latency_ms"], model[figure]), str(number), (-5, 4), chosen=model["delivered"])
    axes.margins(0.2)
    axes.set(xlabel="milliseconds for one pair", ylabel=f"validation {figure}", xlim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))


@chart
def precision_and_recall(axes: Axes, cuts: Rows, threshold: float) -> None:
    axes.plot(*_columns(cuts, "recall", "precision"), color=ACCENT)
    for cut in cuts:
        chosen = cut["threshold"] == threshold
        if chosen or (cut["threshold"] in MARKED_THRESHOLDS and abs(cut["threshold"] - threshold) > 0.08):
            _mark(
                axes, (cut["recall"], cut["precision"]), f"{cut['threshold']:.2g}", (-5, -12), chosen=chosen
            )
    _in_per_cent(axes, "recall", "precision")


@chart
def calibration(axes: Axes, bins: Rows) -> None:
    axes.plot([0, 1], [0, 1], "--", color=GREY, lw=1)
    most = max(each["pairs"] for each in bins)
    axes.plot(*_columns(bins, "probability", "rate"), color=ACCENT, lw=1)
    sizes = [8 + 90 * each["pairs"] / most for each in bins]
    axes.scatter(*_columns(bins, "probability", "rate"), s=sizes, color=ACCENT)  # type: ignore[misc]
    _in_per_cent(axes, "the model's probability", "labelled as duplicates")


@chart
def score_against_label(axes: Axes, points: Sequence[Sequence[float]], scale: tuple[float, float]) -> None:
    axes.plot(scale, scale, "--", color=GREY, lw=1)
    axes.plot(*zip(*points, strict=True), "o", ms=3.5, alpha=0.35, mew=0, color=ACCENT)
    axes.set(xlabel="label", ylabel="the model's score")


def _columns(rows: Rows, *names: str) -> list[list[float]]:
    return [[row[name] for row in rows] for name in names]


def _mark(axes: Axes, point: tuple[float, float], text: str, shift: tuple[int, int], *, chosen: bool) -> None:
    color = SECOND if chosen else ACCENT
    axes.plot(*point, "o", ms=7 if chosen else 4, color=color)
    axes.annotate(text, point, shift, textcoords="offset points", ha="right", color=color)


def _in_per_cent(axes: Axes, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up, xlim=(-0.03, 1.03), ylim=(-0.03, 1.05))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
