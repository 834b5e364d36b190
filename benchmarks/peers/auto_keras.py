"""AutoKeras's `AutoModel` with two text inputs. It takes no pretrained vectors, so it learns its own.

Its tokenizer's defaults are 500 words, split at spaces and padded to 100. It gets the tokens of anas, 20,000
words and a length of 25 instead. It searches on a sample for a third of the time.
"""

import time

import autokeras
import keras
import numpy as np
from autokeras.hyper_preprocessors import DefaultHyperPreprocessor
from autokeras.preprocessors import TextTokenizer

from anas.dataset.encoding import PAPER_TOKENS
from anas.features.tokens import tokenize
from benchmarks.peers.tuning import StopAt, answer, start_no_trial_after, train_on

WORDS, BATCH, LEARNING_RATE = 20_000, 256, 1e-3
SEARCHED_PAIRS, SCORED_PAIRS = 60_000, 4000


@keras.saving.register_keras_serializable()
class Question(autokeras.TextInput):
    def get_hyper_preprocessors(self):
        return [DefaultHyperPreprocessor(TextTokenizer(max_len=PAPER_TOKENS, max_vocab=WORDS))]


def spaced(pairs):
    return [
        np.array([" ".join(tokenize(text)[:PAPER_TOKENS]) for text in side])
        for side in zip(*pairs, strict=True)
    ]


def fit(train, validation, deadline, folder):
    inputs = [Question(), Question()]
    texts = [autokeras.TextBlock(max_tokens=WORDS)(each) for each in inputs]
    head = autokeras.ClassificationHead()(autokeras.DenseBlock()(autokeras.Merge()(texts)))
    search = autokeras.AutoModel(inputs, head, directory=folder, seed=0)
    sides, scored_sides = spaced(train.texts()), spaced(validation.texts()[:SCORED_PAIRS])
    scored_labels = validation.labels[:SCORED_PAIRS]
    start_no_trial_after(stop := time.monotonic() + (deadline - time.monotonic()) / 3, search.tuner)
    search.fit(
        [side[:SEARCHED_PAIRS] for side in sides],
        train.labels[:SEARCHED_PAIRS],
        batch_size=BATCH,
        epochs=1,
        validation_data=(scored_sides, scored_labels),
        callbacks=[StopAt(stop), keras.callbacks.EarlyStopping()],
        verbose=0,
    )
    model, pipeline = search.export_model(), search.tuner.get_best_pipeline()
    numbered, labels = list(pipeline.transform_x(sides)), train.labels.astype(np.float32)
    scored = list(pipeline.transform_x(scored_sides)), scored_labels.astype(np.float32)
    train_on(model, numbered, labels, scored, BATCH, LEARNING_RATE, deadline)
    candidates = len(search.tuner.oracle.trials)
    return lambda pairs: answer(model, list(pipeline.transform_x(spaced(pairs)))), candidates
