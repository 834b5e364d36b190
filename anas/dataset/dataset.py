"""A user's pairs, read, split and encoded for training."""

import hashlib
import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from anas.data.pairs import Pairs, ReadOptions, read_with_account
from anas.data.sources import locate_data, locate_encoder, locate_vectors
from anas.data.vectors import open_vectors
from anas.dataset.encoding import PAPER_TOKENS, Encoded, choose_max_tokens, encode
from anas.dataset.evaluator import Evaluator
from anas.dataset.splits import Split, folds_by_question, split_pairs, with_own_splits
from anas.features.encoder import SentenceEncoder, rough_encoding_seconds
from anas.features.tokens import may_be_english
from anas.tools.clock import Stopwatch, format_duration

log = logging.getLogger(__name__)

FOLDS = 4
MOST_ENCODED_PAIRS, ENCODING_SHARE = 50_000, 0.25
"""`--encoder auto` takes one up to this size, and up to this share of the time."""


@dataclass(frozen=True, kw_only=True)
class DataSettings:
    data: str | Pairs
    reading: ReadOptions = field(default_factory=ReadOptions)
    validation: str | Pairs | None = None
    test: str | Pairs | None = None
    split: str = "random"
    embeddings: str = "auto"
    encoder: str = "auto"
    max_tokens: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Dataset:
    settings: DataSettings
    pairs: Pairs
    split: Split
    account: list[str]
    """What was read and what was skipped, in sentences."""

    @classmethod
    def read(cls, settings: DataSettings, clock: Stopwatch) -> "Dataset":
        account = []

        def read(name: str | Pairs) -> Pairs:
            if isinstance(name, Pairs):
                return name
            with clock.paused():
                source = locate_data(name)
            reading = read_with_account(source, settings.reading)
            skipped = "; ".join(reading.skipped.describe()) or "no rows"
            account.append(
                f"{reading.source.describe()}. Read {len(reading.pairs):,} pairs; skipped {skipped}."
            )
            return reading.pairs

        pairs = read(settings.data)
        own = (read(name) if name else None for name in (settings.validation, settings.test))
        pairs = with_own_splits(pairs, *own)
        return cls(settings, pairs, split_pairs(pairs, settings.seed, settings.split), account)

    def open_encoder(
        self, clock: Stopwatch, seconds: float = math.inf, max_latency: float | None = None
    ) -> SentenceEncoder | None:
        """The one that --encoder asks for, in a run of so many seconds."""
        name = self.settings.encoder
        wanted = name == "auto" and self._suits_an_encoder(seconds, max_latency or math.inf)
        with clock.paused():
            path = locate_encoder(name, wanted=wanted)
        return SentenceEncoder.open(path) if path else None

    def _suits_an_encoder(self, seconds: float, max_latency: float) -> bool:
        pairs = self.pairs
        if len(pairs) > MOST_ENCODED_PAIRS or is_demo(self.settings.data) or not may_be_english(pairs.left):
            return False
        texts = set(pairs.left + pairs.right)
        needed = rough_encoding_seconds(texts)
        if 2 * needed / len(texts) > max_latency:
            log.info("Going on without a sentence encoder, which alone would take longer than --max-latency.")
            return False
        if needed > ENCODING_SHARE * seconds:
            enough = format_duration(60 * math.ceil(needed / ENCODING_SHARE / 60))
            log.info(f"Going on without a sentence encoder, for lack of time. --time {enough} would get one.")
            return False
        return True

    def encode(
        self, clock: Stopwatch, *, wide: bool = False, encoder: SentenceEncoder | None = None
    ) -> Encoded:
        """For the paper's networks, or for those of the `wide` space."""
        name = self.settings.embeddings
        if name == "auto" and is_demo(self.settings.data):
            name = "corpus"
        # Downloads and a vector file's first parse happen once, and are not charged to the search.
        with clock.paused():
            path = locate_vectors(name, english=may_be_english(self.pairs.left))
            vectors = open_vectors(path) if path else None
        max_tokens = self.settings.max_tokens or (choose_max_tokens(self.pairs) if wide else PAPER_TOKENS)
        return encode(self.pairs, self.split, vectors, max_tokens, encoder)

    def with_folds_if_small(self, encoded: Encoded) -> Encoded:
        if not encoded.corpus.profile.is_small:
            return encoded
        folds = folds_by_question(self.pairs, self.split.train, FOLDS, self.settings.seed)
        log.info(f"With so few pairs, candidates are judged by {folds.max() + 1}-fold cross-validation.")
        return replace(encoded, corpus=replace(encoded.corpus, folds=folds))

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.pairs, self.split)

    @property
    def digest(self) -> str:
        named = self.pairs.split
        texts = "\0".join(self.pairs.left + self.pairs.right).encode(errors="surrogatepass")
        parts = b"" if named is None else "".join(named.tolist()).encode()
        groups = b"" if self.pairs.groups is None else self.pairs.groups.tobytes()
        return _digest([texts, np.asarray(self.pairs.labels).tobytes(), parts, groups])

    def describe(self, encoded: Encoded) -> dict[str, Any]:
        """What a run was trained on. The digests stay the same when a file is moved or saved anew."""
        featurizer = encoded.featurizer
        return {
            "max_tokens": featurizer.max_tokens,
            "seed": self.settings.seed,
            "split": self.settings.split,
            "data": self.digest,
            "embeddings": _digest([featurizer.table[:1000].tobytes(), "\0".join(featurizer.words).encode()]),
            "encoder": encoded.encoder.digest if encoded.encoder else None,
        }

    def provenance(self) -> dict[str, Any]:
        """The options that named the data and what they gave, for the reader of a run's settings."""
        settings = self.settings
        named = {
            name: getattr(settings, name) for name in ("data", "validation", "test", "embeddings", "encoder")
        }
        given = {
            **{name: each if isinstance(each, str) else None for name, each in named.items()},
            **asdict(settings.reading),
        }
        sizes = {name: len(rows) for name, rows in vars(self.split).items()}
        return {"given": given, "read": self.account, "sizes": sizes}


def is_demo(data: str | Pairs) -> bool:
    return data == "demo" and not Path("demo").is_file()


def _digest(parts: Sequence[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
