"""A run as one page that needs nothing from the network."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jinja2

from anas.families.base import Box
from anas.families.registry import Families
from anas.report import model_charts, published, search_charts, tried, wording
from anas.runs.trials import Trial
from anas.tasks import Task, task_from
from anas.tools.clock import format_duration
from anas.tools.masking import mask
from anas.tools.wording import counted
from anas.version import __version__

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
    on_quora: bool

    @property
    def task(self) -> Task:
        return task_from(self.settings.get("task"))


class _Choice(NamedTuple):
    family: str
    setting: str
    trials: Sequence[Trial]
    log_scale: bool


def render(story: Story) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("anas.report"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters.update(percent="{:.1%}".format, thousands="{:,}".format, duration=format_duration)
    # The answers of a run of format 2 or before are stored unmasked.
    templates.filters["mask"] = mask
    scored = [trial for trial in story.settled if trial.result and not trial.result.error]
    trained = [trial for trial in scored if not trial.is_brief(story.settings["sizes"]["train"])]
    # Only scores under one budget compare.
    first_rung = [trial for trial in trained if trial.rung == 0]
    families = dict.fromkeys(trial.candidate.family for trial in first_rung)
    return templates.get_template("report.html").render(
        **vars(story),
        **{"model_charts": model_charts, "search_charts": search_charts, "wording": wording},
        counted=counted,
        tried=tried,
        published=published,
        diagram=_diagram(story),
        task=story.task,
        version=__version__,
        scored=scored,
        trained=trained,
        first_rung=first_rung,
        families=list(families),
        choices=[each for family in families for each in _choices(story.space, family, first_rung)],
    )


def _diagram(story: Story) -> list[list[Box]]:
    if not story.winner:
        return []
    rows = Families().diagram(story.winner.candidate, has_encoder=story.settings["encoder"] is not None)
    return [
        [Box("First text"), Box("Second text")],
        *rows,
        [Box("Score" if story.task.scale else "Probability of a duplicate")],
    ]


def _choices(space: dict[str, Any], family: str, trials: Sequence[Trial]) -> list[_Choice]:
    """The settings in which a family's trials differ."""
    own = [trial for trial in trials if trial.candidate.family == family]
    # The space of a format 1 run has no sections.
    entries = space.get(family, space) if len(own) >= FEWEST_TO_COMPARE else {}
    return [
        _Choice(family, name, own, isinstance(entry, dict) and entry["log"])
        for name, entry in entries.items()
        if len({trial.candidate.settings.get(name) for trial in own}) > 1
    ]
