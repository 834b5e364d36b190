"""From split pairs to what workers train on."""

import logging

import numpy as np

from anas.data.pairs import Pairs
from anas.data.splits import Split
from anas.data.vectors import Vectors
from anas.errors import AnasError
from anas.features.corpus import Corpus
from anas.features.featurizer import Featurizer
from anas.features.tokens import Tokens

log = logging.getLogger(__name__)


def encode(pairs: Pairs, split: Split, vectors: Vectors | None, max_tokens: int) -> tuple[Featurizer, Corpus]:
    """Fit the featurizer on the training pairs; without `vectors`, learn them from that text."""
    validation = np.random.default_rng(0).permutation(split.validation)
    used = pairs.take(np.concatenate([split.train, validation]))
    numbers: dict[str, int] = {}
    sides = [[numbers.setdefault(text, len(numbers)) for text in side] for side in (used.left, used.right)]
    rows = np.column_stack([*sides, np.asarray(used.labels)]).astype(np.int32)
    train = rows[: len(split.train)]

    tokens = Tokens.of(list(numbers), max_tokens)
    training_texts = tokens.ids[np.unique(train[:, :2])]
    counts = np.bincount(training_texts.ravel())[1:]
    if not counts.any():
        raise AnasError("the training pairs hold no words. Name the text columns with --columns.")
    seen = {tokens.words[index + 1]: int(counts[index]) for index in np.flatnonzero(counts)}
    if vectors is None:
        from anas.features.cooccurrence import learn_vectors

        featurizer = Featurizer.fit(seen, *learn_vectors(tokens.words, training_texts), max_tokens)
    else:
        featurizer = Featurizer.fit(seen, vectors.rows(), vectors.table, max_tokens)

    covered = [count for word, count in seen.items() if word in featurizer.rows]
    log.info(
        f"Vectors ({featurizer.table.shape[1]}-d) cover {sum(covered) / counts.sum():.1%} of tokens and "
        f"{len(covered) / len(seen):.1%} of {len(seen):,} distinct words. "
        f"{tokens.cut.mean():.1%} of texts are cut at {max_tokens} tokens."
    )
    table = featurizer.vectors_of(tokens.words)
    return featurizer, Corpus(table, tokens.ids, train, rows[len(train) :])
