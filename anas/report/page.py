"""A run as one page that needs nothing from the network."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jinja2

import anas
from anas.report import model_charts, search_charts
from anas.report.diagram import diagram
from anas.runs.trials import Trial
from anas.tools import wording
from anas.tools.clock import format_duration

FEWEST_TO_COMPARE = 4


@dataclass(frozen=True, kw_only=True)
class Story:
    """What a run folder holds. An unfinished run has no `summary` and no `answers`."""

    run: str
    settings: dict[str, Any]
    space: dict[str, Any]
    settled: Sequence[Trial]
    elapsed: float
    winner: Trial | None
    summary: dict[str, Any] | None
    answers: dict[str, Any] | None


def render(story: Story) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("anas.report"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters.update(percent="{:.1%}".format, thousands="{:,}".format, duration=format_duration)
    scored = [trial for trial in story.settled if trial.result and not trial.result.error]
    # Only scores under one budget compare.
    first_rung = [trial for trial in scored if trial.rung == 0]
    return templates.get_template("report.html").render(
        **vars(story),
        **{"model_charts": model_charts, "search_charts": search_charts, "wording": wording},
        diagram=diagram,
        quoted_run=shlex.quote(story.run),
        version=anas.__version__,
        scored=scored,
        first_rung=first_rung,
        choices=_choices(story.space, first_rung) if len(first_rung) >= FEWEST_TO_COMPARE else {},
    )


def _choices(space: dict[str, Any], trials: Sequence[Trial]) -> dict[str, bool]:
    """The fields in which the trials differ, depth first, and whether each is on a log scale."""
    return {
        name: isinstance(entry, dict) and entry["log"]
        for name, entry in sorted(space.items(), key=lambda item: item[0] != "blocks")
        if name != "base" and len({getattr(trial.blueprint, name) for trial in trials}) > 1
    }
