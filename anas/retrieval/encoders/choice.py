"""What --encoder stands for in a collection."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from anas.data.cache import cache_folder
from anas.errors import AnasError
from anas.features.encoder import SentenceEncoder
from anas.features.tokens import may_be_english
from anas.model.matcher import Matcher
from anas.model.quantisation import in_int8
from anas.retrieval.encoders.base import Encoder
from anas.retrieval.encoders.passages import MOST_PASSAGES, PassageEncoder, encoding_seconds
from anas.retrieval.encoders.static import TABLE_FILE, StaticEncoder
from anas.retrieval.encoders.trained import TrainedEncoder
from anas.tools.clock import format_duration
from anas.tools.files import replacing
from anas.tools.wording import counted

log = logging.getLogger(__name__)

EncoderName = str | os.PathLike[str]

STATIC = "static"
MOST_SECONDS = 300
"""The most `encoding_seconds` for which `auto` takes an encoder. Beyond them it takes static vectors."""
SECONDS_WORTH_SAYING = 30


def choose_encoder(
    name: EncoderName, folded: Sequence[str], matcher: Matcher | None = None, stored: Encoder | None = None
) -> Encoder | None:
    """Open the encoder for a collection's texts. None means that they are matched by wording alone.

    `name` is auto, none, static, a model or a path, or `static:` and one of the last two.

    `auto` prefers the bi-encoder of `matcher`, if that has one. `stored` is an index's encoder, which
    stays in float32 if it is the one that is named.
    """
    from anas.data.sources import locate_encoder

    source, is_static = _parse(name)
    seconds = encoding_seconds(folded)
    if name == "auto" and matcher and matcher.has_bi_encoder and seconds <= MOST_SECONDS:
        return TrainedEncoder(matcher)
    step = max(1, len(folded) // 2000)
    english = may_be_english([text[:500] for text in folded[::step]])
    path = locate_encoder(source, wanted=True, english=english)
    if path is None:
        if name != "none":
            log.info("Texts are matched by their wording alone.")
        return None
    encoder = SentenceEncoder.open(path)
    if is_static:
        return _static(encoder)
    is_stored = stored is not None and stored.digest == encoder.digest
    chosen = PassageEncoder(encoder if is_stored else in_int8(encoder))
    # The multilingual encoder has twice the layers.
    seconds *= 1 if english else 2
    if name == "auto" and seconds > MOST_SECONDS:
        cost = _cost(chosen.measure_seconds(folded), folded)
        log.info(f"{cost}, so static vectors stand in for it. For closer matches, name it with --encoder.")
        return _static(encoder)
    if seconds > SECONDS_WORTH_SAYING and (measured := chosen.measure_seconds(folded)) > SECONDS_WORTH_SAYING:
        cost = _cost(measured, folded)
        log.info(f"{cost}. --encoder static is many times faster, and --encoder none goes by wording alone.")
    long_texts = sum(len(text) > chosen.most_characters for text in folded)
    if long_texts:
        log.info(
            f"Of {counted(long_texts, 'long text')}, the encoder reads {MOST_PASSAGES} passages spread "
            "from start to end. Their wording counts in full."
        )
    return chosen


def check_encoder(name: EncoderName) -> None:
    """Refuse a model or path that cannot be opened, before any work depends on it."""
    from anas.data.sources import locate_encoder

    if path := locate_encoder(_parse(name)[0], wanted=False):
        SentenceEncoder.open(path)


def load_encoder(folder: Path) -> Encoder:
    """Load the encoder that was saved in a folder."""
    encoder = SentenceEncoder.load(folder) if not (folder / TABLE_FILE).exists() else None
    if encoder is not None:
        return PassageEncoder(encoder)
    return StaticEncoder.load(folder)


def _parse(name: EncoderName) -> tuple[str, bool]:
    """The source of the encoder, and whether its static vectors are meant."""
    if not isinstance(name, str | os.PathLike):
        raise AnasError(f'expected an encoder such as "auto", "none", a name or a path, got {name!r:.80}.')
    kind, _, source = os.fspath(name).partition(":")
    return (source or "auto", True) if kind == STATIC else (os.fspath(name), False)


def _cost(seconds: float, texts: Sequence[str]) -> str:
    return f"The encoder would take about {format_duration(seconds)} for {len(texts):,} new texts"


def _static(encoder: SentenceEncoder) -> StaticEncoder:
    """Load the encoder's static vectors from the cache, or distil them and keep them there."""
    folder = cache_folder() / STATIC / encoder.digest
    with suppress(OSError, ValueError, EOFError):
        return StaticEncoder.load(folder)
    distilled = StaticEncoder.distil(encoder)
    # Without a cache to write to, the next run distils again.
    with suppress(OSError, AnasError):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder) as scratch:
            scratch.mkdir()
            distilled.save(scratch)
    return distilled
