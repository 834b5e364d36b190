"""Train one pool of candidates on each shared set at several sizes. It resumes.

ANAS_TEST_DATA=DIR python -m benchmarks.prior.record SCRATCH

Only the sets' training files are read. SCRATCH is a folder for the encoded pairs and the partial results.
"""

import json
import os
import pickle
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from anas.data.options import ReadOptions
from anas.data.pairs import read_pairs
from anas.dataset.corpus import Corpus, DataProfile
from anas.dataset.dataset import Dataset, DataSettings
from anas.runs.jobs import Budget, Training
from anas.search.breeding import breed
from anas.search.plans.folds import Folds
from anas.tools.clock import Stopwatch
from anas.training.loading import warm_up
from anas.training.trainer import Monitor
from anas.workers.hardware import usable_cores, worker_environment
from benchmarks.common import data_file, save
from benchmarks.prior.table import FOLDER, SPACE, candidates, store

SUITE = ["mrpc", "medical", "paws", "korean", "abt-buy", "stsb", "stsb-zh"]
SIZES = dict.fromkeys(SUITE, (800, 3000)) | {"quora": (800, 2500, 6000)}
QUORA_ROWS, MOST_HELD_OUT = 9400, 2000
POOL = {"features": (12, 6), "trees": (8, 8), "words": (7, 5)}
"""Beside a family's starters: so many descendants of them, and so many random draws."""
GENERATIONS = 7
CALM = {"word_scale": 0.3, "weight_decay": 0.3, "dropout": 0.15, "batch_size": 128, "epochs": 4}
SIAMESE = {"convolution": False, "alignments": 0, "width": 128}
DESIGNS = [
    SIAMESE | {"optimizer": "adam", "learning_rate": 0.008},
    SIAMESE | {"learning_rate": 0.006, "width": 192, "offsets": 0, "word_scale": 0.1},
    SIAMESE
    | {"optimizer": "adam", "learning_rate": 0.01, "sentence_vectors": True, "width": 64, "epochs": 3},
    {"optimizer": "adam", "learning_rate": 0.008, "width": 48, "epochs": 3},
    {"optimizer": "adam", "learning_rate": 0.008, "convolution": False, "word_scale": 0.1},
    {"learning_rate": 0.006, "word_scale": 0.1, "offsets": 0},
]
"""Word networks with what helps on plenty of data. Few draws among their many settings are any good."""


def pool():
    rng, found = np.random.default_rng(0), []
    for name, (bred, drawn) in POOL.items():
        space = SPACE.families[name]
        starters = [each.candidate for each in space.family.starters(DataProfile(pairs=3000))]
        for number in range(bred):
            child = starters[number % len(starters)]
            for _ in range(GENERATIONS):
                child = space.candidate(breed(space.ranges, [(child.settings, 0.0)], rng)[0])
            found.append(child)
        found += starters + [space.draw(rng) for _ in range(drawn)]
    aligner = SPACE.families["words"].family.starters(DataProfile(pairs=3000))[-1].candidate
    return list(dict.fromkeys([*found, *(aligner.replace(**CALM | each) for each in DESIGNS)]))


def without_encoder(corpus):
    texts = corpus.texts
    nothing = {
        "sentence_vectors": texts.sentence_vectors[:, :0],
        "pair_keys": texts.pair_keys[:0],
        "similarity": texts.similarity[:0, :0],
    }
    return replace(corpus, texts=replace(texts, **nothing))


def encode(source, scratch):
    """Sizes with the sentence encoder and without take turns, so that neither goes with a size."""
    if source == "quora":
        data = read_pairs(data_file("quora.tsv.gz")).take(np.arange(QUORA_ROWS))
    else:
        data = data_file(f"suite/{source}/train.csv")
    clock = Stopwatch()
    dataset = Dataset.read(
        DataSettings(data=data, reading=ReadOptions(task="auto"), embeddings="corpus"), clock
    )
    encoded = dataset.encode(clock, wide=True, encoder=dataset.open_encoder(clock))
    whole = dataset.with_folds_if_small(encoded).corpus
    rng, part = np.random.default_rng(0), whole.without_fold(0)
    held_out = rng.permutation(np.concatenate([part.validation, whole.validation]))[:MOST_HELD_OUT]
    for turn, size in enumerate(SIZES[source], list(SIZES).index(source)):
        corpus = replace(part, train=rng.permutation(part.train)[:size], validation=held_out)
        (without_encoder(corpus) if turn % 2 else corpus).save(scratch / f"{source}-{size}")


@cache
def corpora(scratch):
    names = [f"{source}-{size}" for source, sizes in SIZES.items() for size in sizes]
    return {name: Corpus.load(scratch / name) for name in names}


def train_everywhere(scratch, number):
    """CPU seconds and held-out logits, by recording. The seconds leave out tracing, as most trials do."""
    warm_up()
    outcomes, traced = {}, set()
    for name, corpus in corpora(scratch).items():
        space = SPACE.started_on(corpus.profile)
        candidate = space.nearest(candidates()[number])
        train = partial(space.configure(candidate).train, corpus=corpus, monitor=Monitor())
        budget = Folds(space, corpus.profile, epochs=50, noise=0).budget(candidate)
        job = Training(candidate=candidate, budget=replace(budget, validation_pairs=MOST_HELD_OUT), seed=0)
        started = time.process_time()
        try:
            if corpus.sizes.sentence_dimensions not in traced:
                traced.add(corpus.sizes.sentence_dimensions)
                train(replace(job, budget=Budget(pairs=64, validation_pairs=64)))
                started = time.process_time()
            logits = train(job).logits
        except FloatingPointError:
            logits = np.zeros(len(corpus.validation))
        outcomes[name] = time.process_time() - started, logits
    (scratch / f"{number}.pickle").write_bytes(pickle.dumps(outcomes))
    print(number, candidate.family, round(sum(seconds for seconds, _ in outcomes.values())), "s", flush=True)


def main(scratch):
    for folder in (scratch, FOLDER):
        folder.mkdir(exist_ok=True)
    lines = ",\n".join(json.dumps(each.to_dict()) for each in pool())
    (FOLDER / "blueprints.json").write_text(f"[\n{lines}\n]\n")
    for source, sizes in SIZES.items():
        if not (scratch / f"{source}-{sizes[-1]}" / "corpus.json").exists():
            encode(source, scratch)

    os.environ.update(worker_environment(threads=1, gpu=None))
    paths = [scratch / f"{number}.pickle" for number in range(len(candidates()))]
    with ProcessPoolExecutor(usable_cores(), get_context("spawn")) as processes:
        missing = [number for number, path in enumerate(paths) if not path.exists()]
        list(processes.map(partial(train_everywhere, scratch), reversed(missing)))
    outcomes = [pickle.loads(path.read_bytes()) for path in paths]
    for name, corpus in corpora(scratch).items():
        source, targets = name.rpartition("-")[0], corpus.targets(corpus.validation)
        store(name, source, corpus.profile, targets, [each[name] for each in outcomes])
    save("prior", {"table": {"candidates": len(paths), "recordings": list(corpora(scratch))}})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
