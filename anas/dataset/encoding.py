"""From split pairs to what workers train on."""

import logging
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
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
from anas.features.pair_reader import PairReader
from anas.features.similarity import Meanings
from anas.features.texts import key_of
from anas.features.tokens import tokenize
from anas.tasks import Task
from anas.text.preparation import Preparation

log = logging.getLogger(__name__)

PAPER_TOKENS = 25
PAIRS_FOR_BOILERPLATE = 10_000
LEAST_TEXTS = 5
"""A word that fewer training texts have may be a secret, such as a card number."""
TOKEN_LIMITS = range(PAPER_TOKENS, 257)


@dataclass(frozen=True)
class Encoded:
    featurizer: Featurizer
    corpus: Corpus
    encoder: SentenceEncoder | None
    remembered: Interpret | None
    """The encoder's answers for the texts of the run, looked up."""
    written: Pairs
    """The corpus's training, validation and test pairs, as they were written."""

    def forgetful_feeder(self) -> Feeder:
        """For timing: every text is new to its encoder."""

        def interpret(texts: Sequence[str], pairs: NDArray[np.integer]) -> Meanings:
            assert self.encoder
            self.encoder.forget()
            return self.encoder.interpret(texts, pairs)

        return Feeder(self.featurizer, interpret if self.encoder else None)

    def mapped_in(self, folder: Path) -> "Encoded":
        """Write the corpus to a folder, and read it from there, as the workers do."""
        self.corpus.save(folder)
        return replace(self, corpus=Corpus.load(folder))

    def save(self, folder: Path) -> None:
        """What a model needs of it."""
        self.featurizer.save(folder)
        if self.encoder:
            self.encoder.save(folder)


def choose_max_tokens(texts: Sequence[str]) -> int:
    """A limit that leaves 99.5% of the texts whole."""
    lengths = [len(tokenize(text[:10_000])) for text in texts]
    return int(np.clip(np.quantile(lengths, 0.995), TOKEN_LIMITS[0], TOKEN_LIMITS[-1]))


def learn_reader(pairs: Pairs, split: Split, max_tokens: int | None, version: int) -> PairReader:
    """It prepares texts, with the boilerplate of the training pairs."""
    some = pairs.take(split.train[:: 1 + len(split.train) // PAIRS_FOR_BOILERPLATE])
    preparation, cleaned = Preparation.learn(list(dict.fromkeys(some.left + some.right)), version)
    return PairReader(max_tokens or choose_max_tokens(cleaned), sorted(preparation.boilerplate), version)


def encode(
    pairs: Pairs,
    split: Split,
    vectors: WordVectors | None,
    reader: PairReader,
    encoder: SentenceEncoder | None,
    task: Task,
    english: bool,
    *,
    keeps_rare_words: bool,
    with_test: bool,
) -> Encoded:
    """Fit the featurizer on the training pairs; without `vectors`, learn them from that text."""
    validation = np.random.default_rng(0).permutation(split.validation)
    used = pairs.take(np.concatenate([split.train, validation, split.test if with_test else split.test[:0]]))
    numbers: dict[str, int] = {}
    read = reader.pairs(used.texts())
    max_tokens = reader.max_tokens
    sides = [[numbers.setdefault(pair[side], len(numbers)) for pair in read] for side in (0, 1)]
    levels, labels = np.unique(task.targets(used), return_inverse=True)
    rows = np.column_stack([*sides, labels]).astype(np.int32)
    train = rows[: len(split.train)]

    tokens = reader.tokens(list(numbers))
    training_texts = tokens.ids[np.unique(train[:, :2])]
    frequencies = _frequencies(tokens.words, training_texts)
    if not frequencies:
        raise AnasError("the training pairs hold no words. Name the text columns with --columns.")
    public = vectors.rows() if vectors else {}
    kept = frequencies
    if not keeps_rare_words:
        # A long text is cut differently for each of its pairs, and still counts once.
        written = [text for pair in used.texts()[: len(train)] for text in pair]
        distinct = set(dict(zip(written, train[:, :2].ravel().tolist(), strict=True)).values())
        kept = _storable(frequencies, _frequencies(tokens.words, tokens.ids[list(distinct)]), public)
    if vectors is None:
        from anas.dataset.cooccurrence import learn_vectors

        is_kept = np.array([word in kept for word in tokens.words])
        known, table = learn_vectors(tokens.words, training_texts * is_kept[training_texts])
    else:
        known = public
        table = vectors.table
    featurizer = replace(
        Featurizer.fit(kept, len(training_texts), known, table, max_tokens),
        boilerplate=reader.boilerplate,
        preparation_version=reader.preparation_version,
    )

    covered = np.array([word in featurizer.rows for word in tokens.words[1:]])
    counts = np.bincount(training_texts.ravel(), minlength=len(tokens.words))[1:]
    log.info(
        f"Vectors ({featurizer.table.shape[1]}-d) cover {counts[covered].sum() / counts.sum():.1%} of tokens "
        f"and {covered[counts > 0].mean():.1%} of {len(frequencies):,} distinct words. "
        f"{tokens.cut.mean():.1%} of texts are cut at {max_tokens} tokens."
    )
    remembered = (
        _encode_once(encoder, [*read, *reader.pairs(pairs.take(split.test).texts())]) if encoder else None
    )
    texts = featurizer.describe(tokens, rows, remembered(list(numbers), rows[:, :2]) if remembered else None)
    corpus = Corpus(
        texts=texts,
        strings=list(numbers),
        max_tokens=max_tokens,
        table=featurizer.vectors_of(tokens.words),
        train=train,
        validation=rows[len(train) :][: len(validation)],
        test=rows[len(train) + len(validation) :],
        levels=levels.astype(np.float32),
        english=english,
        task=task,
    )
    return Encoded(featurizer, corpus, encoder, remembered, used)


def _encode_once(encoder: SentenceEncoder, pairs: Sequence[Sequence[str]]) -> Interpret:
    rows = {text: row for row, text in enumerate(dict.fromkeys(text for pair in pairs for text in pair))}
    log.info(f"Encoding {len(rows):,} distinct texts with the sentence encoder ({encoder.dimensions}-d).")
    known = np.array([[rows[text] for text in pair] for pair in pairs])
    keys, firsts = np.unique(key_of(known), return_index=True)
    vectors, similarity = encoder.interpret(list(rows), known[firsts])
    encoder.forget()

    def look_up(texts: Sequence[str], wanted: NDArray[np.integer]) -> Meanings:
        if not all(text in rows for text in texts):
            return encoder.interpret(texts, wanted)
        own = np.array([rows[text] for text in texts])
        return Meanings(vectors[own], similarity[np.searchsorted(keys, key_of(own[wanted]))])

    return look_up


def _storable(frequencies: dict[str, int], texts: dict[str, int], public: Container[str]) -> dict[str, int]:
    """The frequencies of the words that a model may hold. `texts` says how many distinct texts have each.

    They are sorted, since the order in which they first occur would spell out the training texts.
    """
    return {
        word: frequencies[word]
        for word in sorted(frequencies)
        if texts.get(word, 0) >= LEAST_TEXTS or word in public
    }


def _frequencies(words: list[str], texts: NDArray[np.int32]) -> dict[str, int]:
    """In how many of the texts each word is."""
    ordered = np.sort(texts, axis=1)
    counts = np.bincount(ordered[np.diff(ordered, axis=1, prepend=0) > 0])
    return {words[index]: int(counts[index]) for index in np.flatnonzero(counts)}
