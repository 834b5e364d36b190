"""A user's pairs, read, split and encoded for training."""

import hashlib
import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from anas.data.pairs import Pairs, ReadOptions, read_with_account
from anas.data.sources import locate_data, locate_encoder, locate_vectors
from anas.data.vectors import open_vectors
from anas.dataset.choosing_encoder import Allowance, automatic_encoder
from anas.dataset.corpus import DataProfile
from anas.dataset.encoding import PAPER_TOKENS, Encoded, choose_max_tokens, encode, learn_reader
from anas.dataset.evaluator import Evaluator
from anas.dataset.splits import Split, folds_by_question, split_pairs, with_own_splits
from anas.errors import AnasError
from anas.features.encoder import SentenceEncoder
from anas.features.pair_reader import PairReader
from anas.features.tokens import has_english_function_words, may_be_english, tokenize
from anas.tasks import Task, task_of
from anas.tools.clock import Stopwatch

log = logging.getLogger(__name__)

FOLDS = 4
RULES = 2
"""The current version of `DataSettings.rules`."""


class EarlierModel(Protocol):
    """The model of an earlier run, which a search continues from."""

    path: Path
    task: Task

    @property
    def digest(self) -> str: ...

    def has_learned(self, pairs: Sequence[Sequence[str]]) -> NDArray[np.bool_]: ...


@dataclass(frozen=True, kw_only=True)
class DataSettings:
    """Which pairs to read, and how to split and encode them."""

    data: str | Pairs
    reading: ReadOptions = field(default_factory=ReadOptions)
    validation: str | Pairs | None = None
    test: str | Pairs | None = None
    split: str = "random"
    embeddings: str = "auto"
    encoder: str = "auto"
    max_tokens: int | None = None
    seed: int = 0
    name: str = "data given in Python"
    """What to call pairs that were given in memory, and so have no file name."""
    origin: str | None = None
    """A sentence that says what the pairs were made from, if anas drew them itself."""
    final: bool = False
    """Whether the model is to learn the test pairs too, once they have judged it."""
    earlier: EarlierModel | None = None
    rules: int = RULES
    """The version of the rules from texts to a model's words. A resumed run keeps its own.

    Version 1 keeps rare words, takes a text without English function words for foreign, and reads past
    a sentence encoder's own limit, in float32. It learns no held-out pair and no group's name.
    """


@dataclass(frozen=True)
class Dataset:
    """Labelled pairs, split into training, validation and test parts."""

    settings: DataSettings
    pairs: Pairs
    split: Split
    account: list[str]
    """What was read and what was skipped, in sentences."""

    @classmethod
    def read(cls, settings: DataSettings, clock: Stopwatch) -> "Dataset":
        """Read the pairs, with any validation and test files, and split them."""
        account = [settings.origin] if settings.origin else []

        def read(name: str | Pairs, options: ReadOptions) -> Pairs:
            if isinstance(name, Pairs):
                return name
            with clock.paused():
                source = locate_data(name)
            reading = read_with_account(source, options)
            skipped = "; ".join(reading.skipped.describe()) or "no rows"
            account.append(
                f"{reading.source.describe()}. Read {len(reading.pairs):,} pairs; skipped {skipped}."
            )
            return reading.pairs

        pairs = read(settings.data, settings.reading)
        own_splits = (
            read(name, like(pairs, settings.reading)) if name else None
            for name in (settings.validation, settings.test)
        )
        pairs = with_own_splits(pairs, *own_splits)
        learned = settings.earlier.has_learned(pairs.texts()) if settings.earlier else None
        split = split_pairs(pairs, settings.seed, settings.split, learned)
        return cls(settings, pairs, split, account)

    @cached_property
    def task(self) -> Task:
        """The task that the labels set. The test pairs do not affect its scale."""
        seen = np.concatenate([self.split.train, self.split.validation])
        own = task_of(self.pairs.take(seen), self.settings.reading.grade_words)
        return _shared_task(self.settings.earlier.task, own) if self.settings.earlier else own

    @property
    def is_final(self) -> bool:
        """Whether the model learns the test pairs in the end. In a group, every example counts."""
        return self.settings.final or (self.pairs.has_queries and self.settings.rules > 1)

    @cached_property
    def scarcity(self) -> float:
        """How many texts the collection has for each one with a known duplicate. 1 unless pairs were drawn.

        A drawn non-duplicate joins such a text to any other, so the others are a sample of the collection.
        """
        if not self.pairs.assumed:
            return 1.0
        train = self.pairs.take(self.split.train)
        rows = list(zip(train.texts(), self.task.targets(train).tolist(), strict=True))
        linked = {text for pair, target in rows if target for text in pair}
        both_linked = [linked.issuperset(pair) for pair, target in rows if not target]
        return (len(both_linked) + 1) / (sum(both_linked) + 1)

    @cached_property
    def outline(self) -> DataProfile:
        """A profile of the data, as far as it is known before the texts are encoded."""
        step = max(1, len(self.pairs) // 500)
        lengths = [len(tokenize(text[:2000])) for text in self.pairs.left[::step] + self.pairs.right[::step]]
        is_english = has_english_function_words if self.settings.rules == 1 else may_be_english
        return DataProfile(
            pairs=len(self.split.train),
            tokens=2 * float(np.mean(lengths)),
            english=is_english(self.pairs.left),
            task=self.task.name,
        )

    def open_encoder(
        self, clock: Stopwatch, *, seconds: float = math.inf, share: float = 1, max_latency: float = math.inf
    ) -> SentenceEncoder | None:
        """Open the encoder that --encoder asks for. `auto` may take at most `share` of the `seconds`."""
        name = self.settings.encoder
        if name != "auto":
            with clock.paused():
                path = locate_encoder(name, wanted=True)
            return SentenceEncoder.open(path) if path else None
        if is_demo(self.settings.data):
            return None
        allowance = Allowance(seconds, share, max_latency)
        return automatic_encoder(self.pairs, self.outline.english, allowance, clock)

    def encode(
        self,
        clock: Stopwatch,
        *,
        wide: bool = False,
        encoder: SentenceEncoder | None = None,
        needs_glove: bool = True,
        prepared: bool = True,
    ) -> Encoded:
        """Turn the pairs into arrays, for the paper's networks or for the `wide` space.

        A run of format 1 has no `prepared` texts.
        """
        name = self.settings.embeddings
        english = self.outline.english
        if name == "auto" and is_demo(self.settings.data):
            name = "corpus"
        # Downloads and a vector file's first parse happen once, and are not charged to the search.
        with clock.paused():
            path = locate_vectors(name, english=english, worth_a_download=needs_glove)
            vectors = open_vectors(path) if path else None
        max_tokens = self.settings.max_tokens
        step = max(1, len(self.pairs) // 2000)
        if wide and prepared:
            reader = learn_reader(self.pairs, self.split, max_tokens, self.settings.rules)
        else:
            sample = self.pairs.left[::step] + self.pairs.right[::step]
            reader = PairReader(max_tokens or (choose_max_tokens(sample) if wide else PAPER_TOKENS))
        return encode(
            self.pairs,
            self.split,
            vectors,
            reader,
            encoder,
            self.task,
            english,
            keeps_rare_words=self.settings.rules == 1,
            with_test=self.is_final,
        )

    @property
    def folds(self) -> int:
        """The largest number of cross-validation folds. 0 where the validation pairs judge a candidate."""
        # Folds would judge on pairs that an earlier model has learned.
        return FOLDS * (self.outline.is_small and self.task.allows_folds and not self.settings.earlier)

    def with_folds_if_small(self, encoded: Encoded) -> Encoded:
        if not self.folds:
            return encoded
        folds, ties = folds_by_question(self.pairs, self.split.train, self.folds, self.settings.seed)
        log.info(f"With so few pairs, candidates are judged by {folds.max() + 1}-fold cross-validation.")
        return replace(encoded, corpus=replace(encoded.corpus, folds=folds, ties=ties))

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.pairs, self.split, self.task)

    @property
    def digest(self) -> str:
        named = self.pairs.split
        texts = "\0".join(self.pairs.left + self.pairs.right).encode(errors="surrogatepass")
        parts = b"" if named is None else "".join(named.tolist()).encode()
        groups = b"" if self.pairs.groups is None else self.pairs.groups.tobytes()
        labels = self.pairs.labels if self.pairs.scores is None else self.pairs.scores
        return _digest([texts, np.asarray(labels).tobytes(), parts, groups])

    def describe(self, encoded: Encoded) -> dict[str, Any]:
        """Describe what a run is trained on. The digests stay the same when a file is moved or saved anew."""
        featurizer = encoded.featurizer
        return {
            "max_tokens": featurizer.max_tokens,
            "seed": self.settings.seed,
            "split": self.settings.split,
            "data": self.digest,
            "embeddings": _digest([featurizer.table[:1000].tobytes(), "\0".join(featurizer.words).encode()]),
            "encoder": encoded.encoder.digest if encoded.encoder else None,
            "prepared": featurizer.boilerplate is not None or None,
            "final": self.settings.final or None,
            "from": self.settings.earlier.digest if self.settings.earlier else None,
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
            "from": str(settings.earlier.path) if settings.earlier else None,
        }
        sizes = {name: len(rows) for name, rows in vars(self.split).items()}
        return {
            "given": given,
            "read": self.account,
            "sizes": sizes,
            "task": self.task.to_dict(),
            "rules": settings.rules,
        }


def _shared_task(earlier: Task, own: Task) -> Task:
    """Return the earlier model's task. Refuse new labels of another kind, or outside its scale."""
    if own.name != earlier.name:
        raise AnasError(
            f"the model of --from is for the task {earlier.name}, and these labels set {own.name}."
        )
    if (
        own.scale
        and earlier.scale
        and not earlier.scale[0] <= own.scale[0] <= own.scale[1] <= earlier.scale[1]
    ):
        raise AnasError(
            "the model of --from scores from {:g} to {:g}, and these labels run from {:g} to {:g}. "
            "Search afresh on all labels.".format(*earlier.scale, *own.scale)
        )
    return earlier


def like(pairs: Pairs, reading: ReadOptions) -> ReadOptions:
    """The options for reading further files, whose labels must be of the same kind as those of `pairs`."""
    return reading if pairs.scores is None else replace(reading, task="graded")


def is_demo(data: str | Pairs) -> bool:
    return data == "demo" and not Path("demo").is_file()


def _digest(parts: Sequence[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
