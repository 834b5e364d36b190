"""A frozen encoder in int8, which a processor runs about twice as fast as the published graph."""

import logging
from contextlib import suppress
from pathlib import Path

import numpy as np

from anas.data.cache import cache_folder
from anas.errors import AnasError
from anas.features.encoder import SentenceEncoder
from anas.tools.files import replacing

log = logging.getLogger(__name__)

VERSION = 2
"""Of the quantisation, so that the cache never serves an earlier one."""
DIGEST_FILE = "digest.txt"
LEAST_COSINE = 0.99
"""Between a text's vectors before and after, on the mean of `SAMPLES`."""
SAMPLES = (
    "Blank page at login",
    "How long does a refund take?",
    "KX-TG1032 cordless phone, 2 handsets",
    "The committee met on Tuesday, and put off its vote until the report is ready.",
    "Wo kann ich meine Rechnung finden?",
    "14 North Larkspur Street",
)


def in_int8(encoder: SentenceEncoder) -> SentenceEncoder:
    """Give the encoder in int8, or as it is if rounding would move its vectors too far.

    The result is an encoder with a digest of its own. It is made once, and then comes from the cache.
    """
    folder = cache_folder() / "encoders" / f"{encoder.digest}-int8-{VERSION}"
    with suppress(OSError, ValueError, AnasError):
        digest = (folder / DIGEST_FILE).read_text(encoding="ascii")
        cached = SentenceEncoder.load(folder) or encoder
        if cached.digest == digest:
            return cached
    chosen = _quantised(encoder)
    # Without a cache to write to, the next run quantises again.
    with suppress(OSError, AnasError):
        _keep(folder, chosen, with_files=chosen is not encoder)
    return chosen


def _quantised(encoder: SentenceEncoder) -> SentenceEncoder:
    from anas.data.pretrained.rewriting import int8_graph
    from anas.data.pretrained.smoothing import SAMPLE

    try:
        graph = int8_graph(encoder.graph, encoder.inputs(SAMPLE))
        if graph is None:
            return encoder
        quantised = encoder.with_graph(graph)
        cosines = np.sum(quantised.encode(SAMPLES) * encoder.encode(SAMPLES), axis=1)
    except Exception as error:  # A user's graph may be of any shape, and ONNX Runtime has no base error.
        log.debug(f"The encoder stays in float32: {error}")
        return encoder
    return quantised if cosines.mean() >= LEAST_COSINE else encoder


def _keep(folder: Path, encoder: SentenceEncoder, *, with_files: bool) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with replacing(folder) as scratch:
        scratch.mkdir()
        (scratch / DIGEST_FILE).write_text(encoder.digest, encoding="ascii")
        if with_files:
            encoder.save(scratch)
