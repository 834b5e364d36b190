"""Whether `--encoder auto` takes a frozen sentence encoder."""

import logging
import math
from typing import NamedTuple

import numpy as np

from anas.data.pairs import Pairs
from anas.data.sources import locate_encoder
from anas.features.encoder import SentenceEncoder, rough_encoding_seconds
from anas.tools.clock import Stopwatch, format_duration

log = logging.getLogger(__name__)

MOST_PAIRS = 50_000
TIMED_PAIRS = 24


class Allowance(NamedTuple):
    seconds: float
    """Of the whole run."""
    share: float
    """Of those, for encoding."""
    max_latency: float


def automatic_encoder(
    pairs: Pairs, english: bool, allowance: Allowance, clock: Stopwatch
) -> SentenceEncoder | None:
    """The one for the language, if it is quick enough."""
    if len(pairs) > MOST_PAIRS:
        return None
    texts = set(pairs.left + pairs.right)

    def fits(needed: float) -> bool:
        if 2 * needed / len(texts) > allowance.max_latency:
            log.info("Going on without a sentence encoder, which alone would take longer than --max-latency.")
        elif needed > allowance.share * allowance.seconds:
            enough = format_duration(60 * math.ceil(needed / allowance.share / 60))
            log.info(f"Going on without a sentence encoder, for lack of time. --time {enough} would get one.")
        else:
            return True
        return False

    # The rough figure is that of a fast machine, and spares a download.
    if not fits(rough_encoding_seconds(texts)):
        return None
    with clock.paused():
        path = locate_encoder("auto", wanted=True, english=english)
    encoder = SentenceEncoder.open(path) if path else None
    return encoder if encoder and fits(_timed(encoder, pairs) * sum(map(len, texts))) else None


def _timed(encoder: SentenceEncoder, pairs: Pairs) -> float:
    """Seconds a character, on this machine."""
    sample = pairs.take(np.random.default_rng(0).permutation(len(pairs))[:TIMED_PAIRS])
    texts = list(dict.fromkeys(sample.left + sample.right))
    clock = Stopwatch()
    encoder.encode(texts)
    encoder.forget()
    return clock() / max(1, sum(map(len, texts)))
