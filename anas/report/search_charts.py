"""How the search went."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import FormatStrFormatter, LogLocator, MaxNLocator, NullFormatter

from anas.report.canvas import ACCENT, GREY, SECOND, chart
from anas.runs.trials import Trial

MOST_DOTS = 400
MOST_LEVELS = 8
TICK_CHARACTERS = 44
"""What fits along an axis."""


@chart
def score_over_time(axes: Axes, trials: Sequence[Trial], score_name: str) -> None:
    """`trials` have scores, and are in the order in which they ended."""
    minutes = np.array([(trial.started + trial.result.seconds) / 60 for trial in trials if trial.result])
    scores = np.array([trial.score for trial in trials])
    rungs = np.array([trial.rung for trial in trials])
    levels = np.unique(rungs)
    for rung, shade in zip(levels, np.linspace(0.9, 0.4, len(levels))[::-1], strict=True):
        rows = _some(np.flatnonzero(rungs == rung))
        label = f"rung {rung + 1}" if len(levels) > 1 else "candidate"
        axes.plot(minutes[rows], scores[rows], "o", ms=3.5, color=colormaps["BuGn"](shade), label=label)
    order = minutes.argsort()
    axes.step(
        minutes[order], np.maximum.accumulate(scores[order]), where="post", color=SECOND, lw=1.2, label="best"
    )
    axes.set(xlabel="minutes", ylabel=f"validation {score_name}", xlim=(0, None))
    axes.legend(loc="lower right", fontsize=8)


@chart
def score_by(axes: Axes, field: str, trials: Sequence[Trial], log_scale: bool, score_name: str) -> None:
    values = [t.candidate.to_dict()[field] for t in trials]
    scores = np.array([t.score for t in trials])
    levels = sorted(set(values))
    shown = _some(np.arange(len(trials)))
    discrete = len(levels) <= MOST_LEVELS or field == "blocks"
    places = np.array([levels.index(value) for value in values] if discrete else values)
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(shown)) * discrete
    axes.plot(places[shown] + jitter, scores[shown], "o", ms=3.5, alpha=0.45, mew=0, color=ACCENT)
    axes.set(xlabel=field.replace("_", " "), ylabel=f"validation {score_name}")
    if discrete:
        ticks = np.arange(len(levels))
        medians = [np.median(scores[places == tick]) for tick in ticks]
        axes.hlines(medians, ticks - 0.35, ticks + 0.35, color=SECOND, lw=1.6)
        labels = _labels(levels)
        step = 1 + len(labels) * (max(map(len, labels)) + 1) // TICK_CHARACTERS
        if isinstance(levels[0], str):
            # A name cannot be guessed from its neighbours, so none is left out.
            axes.set_xticks(
                ticks, [textwrap.fill(each, TICK_CHARACTERS // len(labels)) for each in labels], size=8
            )
        else:
            axes.set_xticks(ticks[::step], labels[::step])
        axes.grid(visible=False, axis="x")
    elif log_scale:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(values) < 100 * min(values) else (1,)))
        axes.xaxis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())


@chart
def loss_curves(axes: Axes, history: Sequence[dict[str, float]]) -> None:
    epochs = [each["epoch"] for each in history]
    for name, label, color in [("loss", "training", GREY), ("validation_log_loss", "validation", ACCENT)]:
        axes.plot(epochs, [each[name] for each in history], "o-", ms=3.5, color=color, label=label)
    axes.set(xlabel="epoch", ylabel="log loss")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()


def _some(rows: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    return rows[:: 1 + len(rows) // MOST_DOTS]


def _labels(levels: Sequence[object]) -> list[str]:
    """With as few digits as tell them apart."""
    attempts = ([_label(level, digits) for level in levels] for digits in range(3, 18))
    return next(labels for labels in attempts if len(set(labels)) == len(labels))


def _label(level: object, digits: int) -> str:
    if isinstance(level, bool):
        return "yes" if level else "no"
    return f"{level:.{digits}g}" if isinstance(level, float) else str(level)
