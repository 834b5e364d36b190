"""Which pretrained models a search can afford to fine-tune, and can get."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from anas.data import catalogue, hub
from anas.dataset.corpus import DataProfile
from anas.families.base import Family
from anas.runs.candidate import Candidate
from anas.search.space import Space
from anas.tasks import TASKS
from anas.tools.clock import Stopwatch, format_duration
from anas.training.continuing import AFRESH_WORK
from anas.training.trainer import SCORING_COST

log = logging.getLogger(__name__)

SET_UP_SECONDS = 15.0
"""The seconds to load, trace and export one pretrained model."""
FEWEST_PAIRS = 400
"""The fewest pairs to fine-tune on. Fewer change the model too little to be worth its set-up."""
HELD_OUT_A_SECOND = 0.8
"""The held-out pairs for each second of the time limit, within the range `HELD_OUT`."""
HELD_OUT = range(200, 2001)
WHOLE_VALIDATION = 1500
"""The most pairs in a validation part that is scored whole."""
MEMBER_PAIRS_SHARE = 0.03
"""Beside word networks that see all pairs, a transformer must have time for this share of them."""
MEMBER_HELD_OUT_A_SECOND = 4
"""Its held-out pairs there, for each second of the time limit. They fit the weights of all members."""
BULK_GAIN = 8.0
"""How many times quicker a processor scores many pairs with an export than `scoring_speed` says of one."""
STUDENT_SHARE = 0.12
"""The largest share of the time limit for a student that is a transformer."""
STUDENT_WORK = 2.5
"""The cost of a student as a multiple of a plain training, counting the labelling and the further pairs."""
USABLE_SHARE = 0.7
"""The rough share of the time limit that is left after the start, the cheap families and the report."""


@dataclass(frozen=True, kw_only=True)
class Resources:
    """What the search has to work with."""

    data: DataProfile
    seconds: float
    speed: float
    """How many times faster a worker is than the one core of a family's `cost`."""
    scoring_speed: float | None = None
    """The same ratio for this machine's CPU, which scores the delivered model. None if it is `speed`."""
    folds: int
    validation_pairs: int
    delivery_pairs: int
    """How many pairs the delivered model is scored on."""
    final_pairs: int = 0
    """The number of test pairs, if the model is to learn them in the end."""
    has_model: Callable[[str], bool]
    max_latency: float = math.inf
    beside_networks: bool = False
    """Whether a transformer is one member among word networks, which get most of the time."""

    @property
    def held_out(self) -> int:
        """The number of pairs on which a pretrained candidate is scored."""
        if self.beside_networks:
            return int(min(self.validation_pairs, MEMBER_HELD_OUT_A_SECOND * self.seconds))
        wanted = int(np.clip(HELD_OUT_A_SECOND * self.seconds, HELD_OUT[0], HELD_OUT[-1]))
        if self.folds:
            return min(wanted, self.validation_pairs + self.data.pairs // (2 * self.folds))
        return self.validation_pairs if self.validation_pairs <= WHOLE_VALIDATION else wanted

    @property
    def refit_pairs(self) -> int:
        """The number of pairs in a chosen transformer's refit: those it has not seen, and as many it has."""
        if self.beside_networks and not self.final_pairs:
            return 0
        pairs = 2 * (max(self.held_out, self.validation_pairs) + self.final_pairs)
        return round(pairs * AFRESH_WORK) if TASKS[self.data.task].retrieves else pairs

    def least_seconds(self, model: Family, fewest_pairs: int = FEWEST_PAIRS) -> float:
        """The seconds of the shortest worthwhile training. Infinite if the model would miss --max-latency."""
        if self.scoring_seconds(model) > self.max_latency:
            return math.inf
        return self.training_seconds(model, fewest_pairs) + self.delivery_seconds(model)

    def training_seconds(self, model: Family, fewest_pairs: int = FEWEST_PAIRS) -> float:
        """The part of `least_seconds` that is spent before the delivery."""
        if self.beside_networks:
            fewest_pairs = max(fewest_pairs, round(MEMBER_PAIRS_SHARE * self.data.pairs))
        pairs = min(fewest_pairs, self.data.pairs) + SCORING_COST * self.held_out
        return SET_UP_SECONDS + pairs * model.cost(self.data) / self.speed

    def delivery_seconds(self, model: Family) -> float:
        """The seconds to refit a trained model, and to score the test pairs with it."""
        refitting = self.refit_pairs * model.cost(self.data) / self.speed
        gain = BULK_GAIN if self.scoring_speed else 1
        return refitting + self.delivery_pairs * self.scoring_seconds(model) / gain

    def scoring_seconds(self, model: Family, pace: float | None = None) -> float:
        """The seconds to score one pair once delivered. `pace` is its measured training pairs a second."""
        if pace and not self.scoring_speed:
            return SCORING_COST / pace
        return SCORING_COST * model.cost(self.data) / (self.scoring_speed or self.speed)

    def student_seconds(self, student: Family) -> float:
        """The seconds for a small transformer's labelling, training and export."""
        whole = student.recipe.epochs * STUDENT_WORK * self.data.pairs * student.cost(self.data) / self.speed
        return min(STUDENT_SHARE * self.seconds, 2 * SET_UP_SECONDS + whole)

    def allow(self, model: Family, seconds: float) -> bool:
        """Whether the model fits in the seconds and is available. It is downloaded only if it fits."""
        least = self.least_seconds(model)
        return math.isfinite(least) and least <= seconds and all(map(self.has_model, model.downloads))


def model_finder(clock: Stopwatch) -> Callable[[str], bool]:
    """Make a function that tells whether a model is available. Its downloads do not count on the clock."""

    @cache
    def has_model(name: str) -> bool:
        with clock.paused():
            return bool(
                hub.model_if_available(name, catalogue.Form.WEIGHTS, without=f"the pretrained {name}")
            )

    return has_model


def pretrained_starters(space: Space, data: DataProfile) -> list[Candidate]:
    """The starters of the pretrained families, in the order in which they get the time."""
    starters = [each for each in space.started_on(data).starters if each.family in space.pretrained]
    return sorted(starters, key=lambda each: -space.families[each.family].family.precedence(data))


def student_for(space: Space, resources: Resources) -> Family | None:
    """The small transformer that will learn from the ensemble, if there is time for one."""
    if resources.beside_networks:
        return None
    if TASKS[resources.data.task].retrieves or STUDENT_SHARE * resources.seconds < 2 * SET_UP_SECONDS:
        return None
    starters = [space.configure(each) for each in pretrained_starters(space, resources.data)]
    # The quickest starter loses least of what it knows.
    for starter in sorted(starters, key=lambda each: each.scoring_cost(resources.data)):
        student = starter.as_student(resources.data)
        if student and resources.allow(student, resources.seconds):
            return student
    return None


def affordable_space(space: Space, resources: Resources, clock: Stopwatch) -> Space:
    """Leave out the pretrained families if none can be used, unless they were asked for by name."""
    models = [space.configure(each) for each in pretrained_starters(space, resources.data)]
    if asked := [each for each in models if each.name not in space.optional]:
        with clock.paused():
            for name in asked[0].downloads:
                hub.locate_model(name, catalogue.Form.WEIGHTS)
        return space
    if not models or any(resources.allow(each, USABLE_SHARE * resources.seconds) for each in models):
        return space
    needed = min(map(resources.least_seconds, models)) / USABLE_SHARE
    if resources.seconds < needed < math.inf:
        enough = format_duration(60 * math.ceil(needed / 60))
        log.info(f"Going on without fine-tuning, for lack of time. --time {enough} would allow it.")
    return space.without(space.pretrained)
