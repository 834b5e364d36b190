"""`anas dedupe` on Quora's questions, with no model.

ANAS_TEST_DATA=DIR python -m benchmarks.dedupe [PART ...]

no_model, tfidf, cosine, semhash: the labelled pairs that are joined among the test split's questions.
million: the time and memory of the command on a million texts, with static vectors.
tenth: the same on 100,000 texts, to show how the time grows.
million_release, million_semhash: the same for anas 0.2, which is taken from the history, and for SemHash.
    That has its own default model if the hub gives it, and else the static vectors of anas.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from anas.data.pairs import read_pairs
from anas.dataset.splits import split_pairs
from anas.matching.pipeline import Pipeline
from anas.matching.records import Records
from benchmarks.common import cold_cache, data_file, release_code, save
from benchmarks.matcher.held_out import without
from benchmarks.peers.retrieval import encoder, semhash_of, static_model

WRONGLY_JOINED = 0.09
"""A tuned threshold is the lowest that joins at most this share of the validation split's non-duplicates."""
ENCODED_PAIRS = 2000
"""The encoder is too slow for all pairs."""
SEMHASH_SECONDS = 360
"""It is stopped after so long on the million texts."""


def questions(pairs):
    """Sorted, since the file's order would put the two texts of a pair side by side."""
    return sorted({*pairs.left, *pairs.right})


def many_texts(pairs, count):
    """The questions, and then texts made of the first half of one and the second half of another."""
    random, real = Random(0), questions(pairs)
    texts = dict.fromkeys(random.sample(real, min(count, len(real))))
    while len(texts) < count:
        one, other = (random.choice(real).split() for _ in range(2))
        texts[" ".join(one[: len(one) // 2] + other[len(other) // 2 :])] = None
    return list(texts)


def ends(pairs, texts):
    rows = {text: row for row, text in enumerate(texts)}
    return (np.array([rows[text] for text in side]) for side in (pairs.left, pairs.right))


def shares(joined, labels):
    return {
        "duplicates": round(joined[labels == 1].mean(), 4),
        "non_duplicates": round(joined[labels == 0].mean(), 4),
    }


def in_one_group(pairs, texts, groups):
    """Only the pairs of which both texts are in the collection count."""
    present = set(texts)
    are_present = [present.issuperset(pair) for pair in zip(pairs.left, pairs.right, strict=True)]
    pairs = pairs.take(np.flatnonzero(are_present))
    left, right = ends(pairs, texts)
    return shares(groups[left] == groups[right], pairs.labels)


def tuned(method, validation, test, default=None):
    """`method` takes pairs, and gives a function from a threshold to the shares that are joined."""
    on_validation, on_test = method(validation), method(test)
    low, high = 0.2, 1.0
    while high - low > 0.01:
        middle = (low + high) / 2
        low, high = (
            (low, middle) if on_validation(middle)["non_duplicates"] <= WRONGLY_JOINED else (middle, high)
        )
    thresholds = {"tuned": round(high, 3), **({"default": default} if default else {})}
    return {name: {"threshold": cut, **on_test(cut)} for name, cut in thresholds.items()}


def no_model(pairs):
    texts = questions(pairs)
    # By default, the test split is large enough to get static vectors, and the validation split is not.
    with without("quora"):
        dendrogram = Pipeline(encoder="static").decide(Records.of_texts(texts)).dendrogram(0.2)
    return lambda threshold: in_one_group(pairs, texts, dendrogram.groups(threshold))


def tfidf(pairs):
    texts = questions(pairs)
    vectors, (left, right) = TfidfVectorizer(sublinear_tf=True).fit_transform(texts), ends(pairs, texts)
    cosines = vectors[left].multiply(vectors[right]).sum(axis=1).A1
    return lambda threshold: shares(cosines >= threshold, pairs.labels)


def cosine(pairs):
    pairs = pairs.take(np.random.default_rng(0).permutation(len(pairs.labels))[:ENCODED_PAIRS])
    cosines = (encoder().encode(list(pairs.left)) * encoder().encode(list(pairs.right))).sum(axis=1)
    return lambda threshold: shares(cosines >= threshold, pairs.labels)


def semhash(pairs):
    found = semhash_of(texts := questions(pairs))

    def joined(threshold):
        removed = found.self_deduplicate(threshold).filtered
        kept = {each.record: each.duplicate_of for each in removed}
        return in_one_group(pairs, texts, np.array([kept.get(text, text) for text in texts], object))

    return joined


def timed(texts, test, code=None):
    """With a cache that has the static vectors and no earlier run's scores. `code` holds another anas."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "questions.jsonl"), Path(folder, "groups.csv")
        source.write_text("".join(json.dumps({"question": text}) + "\n" for text in texts))
        environment = cold_cache(folder) | ({"PYTHONPATH": code} if code else {})
        command = [
            sys.executable,
            "-m",
            "anas",
            "dedupe",
            "--encoder",
            "static",
            "--data",
            source,
            "--output",
            output,
        ]
        started = time.monotonic()
        _, status, usage = os.wait4(subprocess.Popen(command, env=environment, cwd=code).pid, 0)
        seconds = time.monotonic() - started
        assert status == 0
        with output.open(encoding="utf-8", newline="") as file:
            groups = np.array([int(row["group"]) for row in csv.DictReader(file)])
    return {
        "texts": len(texts),
        "seconds": round(seconds, 1),
        "peak_gigabytes": round(usage.ru_maxrss * 1024 / 1e9, 2),
        "largest_group": int(np.bincount(groups).max()),
        **in_one_group(test, texts, groups),
    }


def timed_release(texts, test):
    with release_code() as code:
        return timed(texts, test, code)


def semhash_groups(texts, has_own_model):
    from semhash import SemHash

    (SemHash.from_records(texts) if has_own_model else semhash_of(texts)).self_deduplicate()


def fetch_semhash_model():
    """Whether its default model can be had. Either model is in the cache before the clock starts."""
    from semhash import SemHash

    try:
        SemHash.from_records(["one text", "another"])
    except OSError:
        static_model()
        return False
    return True


def timed_semhash(texts):
    has_own_model = fetch_semhash_model()
    process = get_context("spawn").Process(target=semhash_groups, args=[texts, has_own_model])
    started = time.monotonic()
    process.start()
    process.join(SEMHASH_SECONDS)
    seconds, code = round(time.monotonic() - started), process.exitcode
    process.kill()
    assert not code, f"SemHash ended with {code}."
    return {"texts": len(texts), "seconds": seconds, "finished": code == 0, "own_model": has_own_model}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    arguments = parser.parse_args()
    pairs = read_pairs(data_file("quora.tsv.gz"))
    split = split_pairs(pairs, 0)
    validation, test = pairs.take(split.validation), pairs.take(split.test)
    parts = {
        "no_model": lambda: tuned(no_model, validation, test, 0.5),
        **{peer.__name__: partial(tuned, peer, validation, test) for peer in (tfidf, cosine, semhash)},
        "million": lambda: timed(many_texts(pairs, 1_000_000), test),
        "tenth": lambda: timed(many_texts(pairs, 100_000), test),
        "million_release": lambda: timed_release(many_texts(pairs, 1_000_000), test),
        "million_semhash": lambda: timed_semhash(many_texts(pairs, 1_000_000)),
    }
    for name in arguments.parts or parts:
        figures = parts[name]()
        save("dedupe", {name: figures})
        print(name, json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
