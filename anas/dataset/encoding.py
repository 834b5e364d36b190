"""From split pairs to what workers train on."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anas.data.pairs import Pairs
from anas.data.vectors import WordVectors
from anas.dataset.corpus import Corpus
from anas.dataset.splits import Split
from anas.errors import AnasError
from anas.features.encoder import SentenceEncoder
from anas.features.featurizer import Featurizer
from anas.features.feeder import Feeder, Interpret
from anas.features.similarity import Meanings
from anas.features.texts import key_of
from anas.features.tokens import Tokens, tokenize

log = logging.getLogger(__name__)

PAPER_TOKENS = 25
TOKEN_LIMITS = range(PAPER_TOKENS, 257)


@dataclass(frozen=True)
class Encoded:
    featurizer: Featurizer
    corpus: Corpus
    encoder: SentenceEncoder | None
    remembered: Interpret | None
    """The encoder's answers for the texts of the run, looked up."""

    def forgetful_feeder(self) -> Feeder:
        """For timing: every text is new to its encoder."""

        def interpret(texts: Sequence[str], pairs: NDArray[np.integer]) -> Meanings:
            assert self.encoder
            self.encoder.forget()
            return self.encoder.interpret(texts, pairs)

        return Feeder(self.featurizer, interpret if self.encoder else None)

    def save(self, folder: Path) -> None:
        """What a model needs of it."""
        self.featurizer.save(folder)
        if self.encoder:
            self.encoder.save(folder)


def choose_max_tokens(pairs: Pairs) -> int:
    """A limit that leaves 99.5% of the texts whole."""
    step = max(1, len(pairs) // 2000)
    lengths = [len(tokenize(text[:10_000])) for text in pairs.left[::step] + pairs.right[::step]]
    return int(np.clip(np.quantile(lengths, 0.995), TOKEN_LIMITS[0], TOKEN_LIMITS[-1]))


def encode(
    pairs: Pairs,
    split: Split,
    vectors: WordVectors | None,
    max_tokens: int,
    encoder: SentenceEncoder | None,
) -> Encoded:
    """Fit the featurizer on the training pairs; without `vectors`, learn them from that text."""
    used = pairs.take(np.concatenate([split.train, np.random.default_rng(0).permutation(split.validation)]))
    numbers: dict[str, int] = {}
    sides = [[numbers.setdefault(text, len(numbers)) for text in side] for side in (used.left, used.right)]
    rows = np.column_stack([*sides, np.asarray(used.labels)]).astype(np.int32)
    train = rows[: len(split.train)]

    tokens = Tokens.of(list(numbers), max_tokens)
    training_texts = tokens.ids[np.unique(train[:, :2])]
    frequencies = _frequencies(tokens.words, training_texts)
    if not frequencies:
        raise AnasError("the training pairs hold no words. Name the text columns with --columns.")
    if vectors is None:
        from anas.dataset.cooccurrence import learn_vectors

        known, table = learn_vectors(tokens.words, training_texts)
    else:
        known, table = vectors.rows(), vectors.table
    featurizer = Featurizer.fit(frequencies, len(training_texts), known, table, max_tokens)

    covered = np.array([word in featurizer.rows for word in tokens.words[1:]])
    counts = np.bincount(training_texts.ravel(), minlength=len(tokens.words))[1:]
    log.info(
        f"Vectors ({featurizer.table.shape[1]}-d) cover {counts[covered].sum() / counts.sum():.1%} of tokens "
        f"and {covered[counts > 0].mean():.1%} of {len(frequencies):,} distinct words. "
        f"{tokens.cut.mean():.1%} of texts are cut at {max_tokens} tokens."
    )
    remembered = _encode_once(encoder, pairs) if encoder else None
    texts = featurizer.describe(tokens, rows, remembered(list(numbers), rows[:, :2]) if remembered else None)
    corpus = Corpus(
        texts=texts,
        strings=list(numbers),
        max_tokens=max_tokens,
        table=featurizer.vectors_of(tokens.words),
        train=train,
        validation=rows[len(train) :],
    )
    return Encoded(featurizer, corpus, encoder, remembered)


def _encode_once(encoder: SentenceEncoder, pairs: Pairs) -> Interpret:
    rows = {text: row for row, text in enumerate(dict.fromkeys(pairs.left + pairs.right))}
    log.info(f"Encoding {len(rows):,} distinct texts with the sentence encoder ({encoder.dimensions}-d).")
    known = np.array([[rows[text] for text in side] for side in (pairs.left, pairs.right)]).T
    keys, firsts = np.unique(key_of(known), return_index=True)
    vectors, similarity = encoder.interpret(list(rows), known[firsts])
    encoder.forget()

    def look_up(texts: Sequence[str], wanted: NDArray[np.integer]) -> Meanings:
        own = np.array([rows[text] for text in texts])
        return Meanings(vectors[own], similarity[np.searchsorted(keys, key_of(own[wanted]))])

    return look_up


def _frequencies(words: list[str], texts: NDArray[np.int32]) -> dict[str, int]:
    """In how many of the texts each word is."""
    ordered = np.sort(texts, axis=1)
    counts = np.bincount(ordered[np.diff(ordered, axis=1, prepend=0) > 0])
    return {words[index]: int(counts[index]) for index in np.flatnonzero(counts)}
