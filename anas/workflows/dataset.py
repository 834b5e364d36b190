"""A user's pairs, read, split and encoded for training."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from anas.clock import Stopwatch
from anas.data.pairs import Pairs, ReadOptions, read_pairs
from anas.data.sources import locate_data, locate_vectors
from anas.data.splits import Split, split_pairs
from anas.data.vectors import open_vectors
from anas.features.corpus import Corpus
from anas.features.featurizer import Featurizer
from anas.features.tokens import may_be_english
from anas.workflows.encoding import encode

TRAINING_SAMPLE = 5000
"""The training figures are measured on so many pairs."""


@dataclass(frozen=True, kw_only=True)
class DataSettings:
    data: str
    reading: ReadOptions
    embeddings: str
    max_tokens: int
    seed: int


@dataclass(frozen=True)
class Dataset:
    settings: DataSettings
    pairs: Pairs
    split: Split

    @classmethod
    def read(cls, settings: DataSettings, clock: Stopwatch) -> "Dataset":
        with clock.paused():
            source = locate_data(settings.data)
        pairs = read_pairs(source, settings.reading)
        return cls(settings, pairs, split_pairs(pairs, settings.seed))

    def encode(self, clock: Stopwatch) -> tuple[Featurizer, Corpus]:
        name = self.settings.embeddings
        if name == "auto" and is_demo(self.settings.data):
            name = "corpus"
        # Downloads and a vector file's first parse happen once, and are not charged to the search.
        with clock.paused():
            path = locate_vectors(name, english=may_be_english(self.pairs.left))
            vectors = open_vectors(path) if path else None
        return encode(self.pairs, self.split, vectors, self.settings.max_tokens)

    def scored_parts(self) -> dict[str, Pairs]:
        """The pairs behind each of a run's figures."""
        sample = np.random.default_rng(0).permutation(self.split.train)[:TRAINING_SAMPLE]
        parts = {"train": sample, "validation": self.split.validation, "test": self.split.test}
        return {name: self.pairs.take(rows) for name, rows in parts.items()}

    def describe(self, featurizer: Featurizer) -> dict[str, Any]:
        """What a run was trained on. The digests stay the same when a file is moved or saved anew."""
        texts = "\0".join(self.pairs.left + self.pairs.right).encode(errors="surrogatepass")
        given_split = b"" if self.pairs.split is None else self.split.test.tobytes()
        return {
            "max_tokens": self.settings.max_tokens,
            "seed": self.settings.seed,
            "data": _digest(texts, np.asarray(self.pairs.labels).tobytes(), given_split),
            "embeddings": _digest(featurizer.table[:1000].tobytes(), "\0".join(featurizer.words).encode()),
        }

    def given(self) -> dict[str, Any]:
        """The options that named the data, for the reader of a run's settings."""
        return {
            "data": self.settings.data,
            "embeddings": self.settings.embeddings,
            **asdict(self.settings.reading),
        }


def is_demo(data: str) -> bool:
    return data == "demo" and not Path(data).is_file()


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
