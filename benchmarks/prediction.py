"""How fast models answer, beside Keras on the paper's network and beside all-MiniLM-L6-v2.

ANAS_TEST_DATA=DIR python -m benchmarks.prediction QUORA_MODEL PAPER_MODEL

The second model comes from `anas train --config paper` on the same Quora file.
"""

import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from statistics import median

import numpy as np

import anas
from anas.data.pairs import read_pairs
from anas.data.sources import locate_encoder
from anas.dataset.splits import split_pairs
from anas.families.networks.words import WordNetwork
from anas.features.encoder import SentenceEncoder
from anas.features.featurizer import Featurizer
from anas.features.tokens import tokenize
from anas.model.matcher import opening
from anas.training.loading import warm_up
from benchmarks.common import data_file, save

SIZES = (1, 10, 100)
ENCODED_PAIRS = 3000


def seconds_of(action, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def milliseconds(answer, pairs, repeats):
    """The median for each batch size, on new pairs each time."""
    rows, medians = cycle(pairs), {}
    for size in SIZES:
        times = [seconds_of(answer, [next(rows) for _ in range(size)]) for _ in range(repeats + 3)]
        medians[size] = round(1000 * median(times[3:]), 3)
    return medians


def keras_times(model, pairs):
    warm_up()
    from harness.literal import literal_network

    with opening(model) as folder:
        featurizer = Featurizer.load(folder)
    network = literal_network(WordNetwork(), np.array(featurizer.table), 25)

    def numbered(batch):
        rows = [[featurizer.rows.get(word, 0) for word in tokenize(text)] for pair in batch for text in pair]
        ids = np.array([(row + [0] * 25)[:25] for row in rows], np.int32)
        return [ids[::2], ids[1::2]]

    return {
        "keras_predict": milliseconds(lambda batch: network.predict(numbered(batch), verbose=0), pairs, 30),
        "keras_predict_on_batch": milliseconds(
            lambda batch: network.predict_on_batch(numbered(batch)), pairs, 100
        ),
    }


def cold_seconds(*arguments):
    command = [sys.executable, *arguments]
    times = [seconds_of(subprocess.run, command, check=True, capture_output=True) for _ in range(4)]
    return round(median(times[1:]), 3)


def bulk(matcher, pairs, labels, screen_at):
    started = time.perf_counter()
    probabilities = matcher.predict_proba(pairs, screen_at=screen_at)[:, 1]
    return {
        "pairs_a_second": round(len(pairs) / (time.perf_counter() - started)),
        "accuracy": float(np.mean((probabilities >= matcher.threshold) == labels)),
    }


def main(quora_model, paper_model):
    everything = read_pairs(data_file("quora.tsv.gz"))
    test = everything.take(np.random.default_rng(0).permutation(split_pairs(everything, 0).test))
    pairs = test.texts()
    quora, paper = anas.load(quora_model), anas.load(paper_model)
    encoder = SentenceEncoder.open(Path(locate_encoder("all-MiniLM-L6-v2", wanted=True)))
    texts = [text for pair in pairs[:ENCODED_PAIRS] for text in pair]
    results = {
        "milliseconds": {
            "paper": milliseconds(paper.predict_proba, pairs, 200),
            "quora": milliseconds(quora.predict_proba, pairs, 200),
        },
        "bulk": {
            "whole": bulk(quora, pairs, test.labels, None),
            "screened": bulk(quora, pairs, test.labels, quora.threshold),
            "minilm": {"pairs_a_second": round(ENCODED_PAIRS / seconds_of(encoder.encode, texts))},
        },
        "cold_seconds": {
            "predict": cold_seconds("-m", "anas", "predict", quora_model, *pairs[0]),
            "import_keras": cold_seconds("-c", "import keras"),
        },
    }
    results["milliseconds"] |= keras_times(paper_model, pairs)
    print(results)
    save("prediction", results)


if __name__ == "__main__":
    main(*sys.argv[1:])
