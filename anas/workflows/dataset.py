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
from numpy.typing import NDArray

from anas.clock import Stopwatch
from anas.data.pairs import Pairs, ReadOptions, read_pairs
from anas.data.sources import locate_data, locate_encoder, locate_vectors
from anas.data.splits import Split, folds_by_question, split_pairs, unseen_rows, with_own_splits
from anas.data.vectors import open_vectors
from anas.features.encoder import SentenceEncoder, rough_encoding_seconds
from anas.features.tokens import may_be_english
from anas.workflows.encoding import Encoded, choose_max_tokens, encode

log = logging.getLogger(__name__)

TRAINING_SAMPLE = 5000
"""The training figures are measured on so many pairs."""
PAPER_TOKENS = 25
LITTLE_DATA = 8000
"""With at most so many training pairs, validation is too small to choose by."""
FOLDS = 4
MOST_ENCODED_PAIRS, ENCODING_SHARE = 50_000, 0.25
"""`--encoder auto` takes one up to this size, and up to this share of the time."""


@dataclass(frozen=True, kw_only=True)
class DataSettings:
    data: str | Pairs
    reading: ReadOptions = field(default_factory=ReadOptions)
    validation: str | None = None
    test: str | None = None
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

    @classmethod
    def read(cls, settings: DataSettings, clock: Stopwatch) -> "Dataset":
        def read(name: str) -> Pairs:
            with clock.paused():
                source = locate_data(name)
            return read_pairs(source, settings.reading)

        pairs = read(settings.data) if isinstance(settings.data, str) else settings.data
        own = (read(name) if name else None for name in (settings.validation, settings.test))
        pairs = with_own_splits(pairs, *own)
        return cls(settings, pairs, split_pairs(pairs, settings.seed, settings.split))

    def open_encoder(self, clock: Stopwatch, seconds: float = math.inf) -> SentenceEncoder | None:
        """The one that --encoder asks for, in a run of so many seconds."""
        pairs = self.pairs
        wanted = (
            len(pairs) <= MOST_ENCODED_PAIRS
            and not is_demo(self.settings.data)
            and may_be_english(pairs.left)
            and rough_encoding_seconds(pairs.left + pairs.right) <= ENCODING_SHARE * seconds
        )
        with clock.paused():
            path = locate_encoder(self.settings.encoder, wanted=wanted)
        return SentenceEncoder.open(path) if path else None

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
        if len(self.split.train) > LITTLE_DATA:
            return encoded
        folds = folds_by_question(self.pairs, self.split.train, FOLDS, self.settings.seed)
        log.info(f"With so few pairs, candidates are judged by {folds.max() + 1}-fold cross-validation.")
        return replace(encoded, corpus=replace(encoded.corpus, folds=folds))

    def scored_parts(self) -> dict[str, Pairs]:
        """The pairs behind each of a run's figures."""
        sample = np.random.default_rng(0).permutation(self.split.train)[:TRAINING_SAMPLE]
        parts = {"train": sample, "validation": self.split.validation, "test": self.split.test}
        return {name: self.pairs.take(rows) for name, rows in parts.items()}

    @cached_property
    def unseen(self) -> NDArray[np.bool_]:
        """Which test pairs have neither question in training."""
        return unseen_rows(self.pairs, self.split.train, self.split.test)

    def describe(self, encoded: Encoded) -> dict[str, Any]:
        """What a run was trained on. The digests stay the same when a file is moved or saved anew."""
        featurizer, named = encoded.featurizer, self.pairs.split
        texts = "\0".join(self.pairs.left + self.pairs.right).encode(errors="surrogatepass")
        parts = b"" if named is None else "".join(named.tolist()).encode()
        return {
            "max_tokens": featurizer.max_tokens,
            "seed": self.settings.seed,
            "split": self.settings.split,
            "data": _digest([texts, np.asarray(self.pairs.labels).tobytes(), parts]),
            "embeddings": _digest([featurizer.table[:1000].tobytes(), "\0".join(featurizer.words).encode()]),
            "encoder": encoded.encoder.digest if encoded.encoder else None,
        }

    def given(self) -> dict[str, Any]:
        """The options that named the data, for the reader of a run's settings."""
        settings = self.settings
        return {
            "data": settings.data if isinstance(settings.data, str) else None,
            **{name: getattr(settings, name) for name in ("validation", "test", "embeddings", "encoder")},
            **asdict(settings.reading),
        }


def is_demo(data: str | Pairs) -> bool:
    return data == "demo" and not Path("demo").is_file()


def _digest(parts: Sequence[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
