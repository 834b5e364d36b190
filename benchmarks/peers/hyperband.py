"""KerasTuner's Hyperband over the paper's space, in stock Keras layers, with the vectors that anas gets.

A real epoch takes a sixth of the whole time, so Hyperband's is a sample. It searches for half of the time.
"""

import time

import keras_tuner
import numpy as np
import tensorflow as tf

from anas.data.vectors import open_vectors
from anas.dataset.encoding import PAPER_TOKENS
from anas.families.networks.families import WordNetwork
from anas.features.featurizer import Featurizer
from anas.features.tokens import Tokens, tokenize
from benchmarks.common import GLOVE_300, data_file
from benchmarks.peers.tuning import StopAt, answer, start_no_trial_after, train_on
from harness.literal import literal_network

EPOCH_PAIRS, SCORED_PAIRS = 20_000, 4000


class PaperModel(keras_tuner.HyperModel):
    def __init__(self, table):
        super().__init__()
        self.table = table

    def build(self, choices):
        settings = WordNetwork(
            blocks=choices.Int("blocks", 0, 19),
            units=choices.Int("units", 10, 500),
            dropout=choices.Float("dropout", 0.0, 0.5),
            learning_rate=choices.Float("learning_rate", 1e-4, 0.1, sampling="log"),
        )
        choices.Int("batch_size", 50, 10_000, sampling="log")
        return literal_network(settings, self.table, PAPER_TOKENS)

    def fit(self, choices, model, sides, labels, **options):
        size = choices["batch_size"]
        batches = (
            tf.data.Dataset.from_tensor_slices((tuple(sides), labels)).shuffle(100_000).repeat().batch(size)
        )
        return model.fit(batches, steps_per_epoch=EPOCH_PAIRS // size, shuffle=False, **options)


def fit(train, validation, deadline, folder):
    tokens, vectors = Tokens.of(train.left + train.right, PAPER_TOKENS), open_vectors(data_file(GLOVE_300))
    featurizer = Featurizer.fit(
        dict.fromkeys(tokens.words[1:], 1), 1, vectors.rows(), vectors.table, PAPER_TOKENS
    )
    numbers = {word: number for number, word in enumerate(tokens.words)}

    def numbered(pairs):
        rows = [[numbers.get(word, 0) for word in tokenize(text)] for pair in pairs for text in pair]
        ids = np.array([(row + [0] * PAPER_TOKENS)[:PAPER_TOKENS] for row in rows], np.int32)
        return [ids[::2], ids[1::2]]

    sides, labels = np.split(tokens.ids, 2), train.labels.astype(np.float32)
    scored = numbered(validation.texts()[:SCORED_PAIRS]), validation.labels[:SCORED_PAIRS]
    hypermodel = PaperModel(featurizer.vectors_of(tokens.words))
    tuner = keras_tuner.Hyperband(hypermodel, "val_loss", max_epochs=9, seed=0, directory=folder)
    start_no_trial_after(halfway := (time.monotonic() + deadline) / 2, tuner)
    tuner.search(
        sides,
        labels,
        validation_data=scored,
        validation_batch_size=1000,
        callbacks=[StopAt(halfway)],
        verbose=0,
    )
    [model], [best] = tuner.get_best_models(), tuner.get_best_hyperparameters()
    train_on(model, sides, labels, scored, best["batch_size"], best["learning_rate"], deadline)
    candidates = {trial.hyperparameters["learning_rate"] for trial in tuner.oracle.trials.values()}
    return lambda pairs: answer(model, numbered(pairs)), len(candidates)
