"""What a search settles before its first trial: its resources, families, rival and encoded pairs."""

import logging
import math
from dataclasses import replace
from functools import partial
from typing import Any

from anas.dataset.dataset import Dataset, is_demo
from anas.dataset.encoding import Encoded
from anas.ensemble.delivery import seconds_for_each_member
from anas.ensemble.distillation import Teaching
from anas.ensemble.judging import SLOW_SAMPLE
from anas.ensemble.rival import Rival
from anas.errors import AnasError
from anas.families.base import Family
from anas.families.networks.families import WordNetwork
from anas.families.transformers.bi_encoder import BiEncoder
from anas.families.transformers.untrained import UntrainedEncoder
from anas.features.encoder import SentenceEncoder
from anas.features.encoder_settings import MAX_PIECES
from anas.model.quantisation import in_int8
from anas.retrieval.retrievers.neighbours import look_alikes
from anas.search.pretrained import Resources, model_finder, pretrained_starters
from anas.search.settings import SearchSettings
from anas.search.space import Space
from anas.tools.clock import Stopwatch, format_duration
from anas.workers import Workers
from anas.workers.local import processor_speed

log = logging.getLogger(__name__)

ENCODING_SHARE = 0.25
"""The largest share of the time limit that `--encoder auto` may take."""
ENCODING_SHARE_BESIDE_FINE_TUNING = 0.1
RIVAL_SHARE = 0.3
"""The largest share of the time limit that the comparison with the untrained encoder may take."""
CHEAP_STUDENT_SHARE = 0.04
"""The share of the time limit for a student that is not a transformer."""
FINE_TUNING_CORES = 8


def measure_resources(
    dataset: Dataset,
    space: Space,
    settings: SearchSettings,
    workers: Workers,
    clock: Stopwatch,
    stored: dict[str, Any] | None,
) -> Resources:
    """Gather what the search plans with: the time, the machine's speed and the sizes of the data."""
    # A run keeps the candidates that it began with, on whichever device it is resumed.
    began_on_gpu = bool(stored.get("began_on_gpu")) if stored else workers.on_gpu
    beside_networks = bool(space.pretrained) and not space.fine_tunes_first(dataset.outline)
    return Resources(
        data=replace(dataset.outline, on_gpu=began_on_gpu),
        seconds=settings.time,
        speed=workers.speed(1 if settings.workers or beside_networks else FINE_TUNING_CORES),
        scoring_speed=processor_speed(FINE_TUNING_CORES) if workers.on_gpu or beside_networks else None,
        folds=dataset.folds,
        validation_pairs=len(dataset.split.validation),
        delivery_pairs=len(dataset.split.test) + SLOW_SAMPLE * (1 + dataset.is_final),
        final_pairs=len(dataset.split.test) * dataset.is_final,
        has_model=model_finder(clock),
        max_latency=settings.goals.max_latency or math.inf,
        beside_networks=beside_networks,
    )


def without_unwanted_pretrained(space: Space, dataset: Dataset) -> Space:
    """Leave out the pretrained families that do not suit the data, unless they were asked for by name."""
    unasked = space.pretrained & space.optional
    if dataset.settings.encoder != "none" and not is_demo(dataset.settings.data):
        unasked = {name for name in unasked if not space.families[name].family.suits(dataset.outline)}
    return space.without(unasked)


def rival_for(space: Space, resources: Resources) -> Rival | None:
    """Choose the untrained encoder that the model must beat, or None if none is quick enough.

    It is the model that a bi-encoder would start from, whether or not there is time to train one.
    """
    starters = (space.configure(each) for each in pretrained_starters(space, resources.data))
    start = next((each for each in starters if isinstance(each, BiEncoder)), None)
    if start is None:
        return None
    encoder = UntrainedEncoder(model=start.model)
    rival = Rival(
        encoder,
        resources.held_out,
        resources.scoring_seconds(encoder),
        partial(resources.has_model, start.model),
    )
    if rival.pair_seconds > resources.max_latency:
        return None
    if rival.seconds > RIVAL_SHARE * resources.seconds:
        log.info("The model will not be compared with the untrained encoder, for lack of time.")
        return None
    return rival


def teaching_for(
    student: Family | None, space: Space, encoded: Encoded, resources: Resources, settings: SearchSettings
) -> Teaching | None:
    """Plan the distillation of a student. None where the model itself will be about as fast as one."""
    corpus = encoded.corpus
    needs_transformer = bool(space.pretrained or encoded.encoder)
    has_large_networks = space.base == "wide" and not len(corpus.folds) and math.isfinite(settings.time)
    # A model for groups is asked for vectors, which a student cannot give in its place.
    is_slow = (needs_transformer or has_large_networks) and not corpus.task.retrieves
    if not (is_slow or settings.goals.max_latency):
        return None
    seconds = CHEAP_STUDENT_SHARE * settings.time
    if student and math.isfinite(seconds):
        seconds = resources.student_seconds(student)
    return Teaching(
        pretrained=student,
        seconds=seconds,
        held_out=resources.held_out,
        look_alikes=lambda texts, count: look_alikes(texts, count)[0],
    )


def encode_for(
    dataset: Dataset, space: Space, settings: SearchSettings, stored: dict[str, Any] | None, clock: Stopwatch
) -> Encoded:
    """Turn the pairs into the arrays that the space's families read."""
    if space.base == "wide":
        encoder = _open_encoder(dataset, space, settings, stored, clock)
        if encoder and dataset.settings.rules == 1:
            encoder = encoder.with_settings(most_pieces=MAX_PIECES)
        elif encoder:
            encoder = in_int8(encoder)
        # On little data, or where transformers get the time, word networks are not what wins.
        needs_glove = WordNetwork.name in space.families and not (
            dataset.outline.is_small or space.fine_tunes_first(dataset.outline)
        )
        prepared = not stored or bool(stored.get("prepared"))
        encoded = dataset.encode(
            clock, wide=True, encoder=encoder, needs_glove=needs_glove, prepared=prepared
        )
        return dataset.with_folds_if_small(encoded)
    if dataset.settings.encoder not in ("auto", "none"):
        raise AnasError("the paper's networks have no use for --encoder. Leave it out, or use --space wide.")
    return dataset.encode(clock)


def _open_encoder(
    dataset: Dataset, space: Space, settings: SearchSettings, stored: dict[str, Any] | None, clock: Stopwatch
) -> SentenceEncoder | None:
    if stored and dataset.settings.encoder == "auto":
        # A resumed run keeps what `auto` chose, even with more time or on a busier machine.
        return dataset.open_encoder(clock) if stored.get("encoder") else None
    return dataset.open_encoder(
        clock,
        seconds=settings.time,
        share=ENCODING_SHARE_BESIDE_FINE_TUNING if space.pretrained else ENCODING_SHARE,
        max_latency=settings.goals.max_latency or math.inf,
    )


def check_enough_time(limit: float, dataset: Dataset) -> None:
    """Refuse a time limit that starting up and delivering one member would use up."""
    start_up_seconds = 25 + sum(map(len, dataset.pairs.left)) / 1_200_000
    needed_seconds = start_up_seconds + 10 + seconds_for_each_member(dataset)
    least = 5 * math.ceil(needed_seconds / 5)
    if limit < least:
        raise AnasError(
            f"--time {format_duration(limit)} is too short to train anything "
            f"on {len(dataset.pairs):,} pairs. The least that would do is --time {least}s."
        )
