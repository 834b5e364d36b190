"""`anas dedupe` on Quora's questions, with a model that was trained on the default split of seed 0.

ANAS_TEST_DATA=DIR python -m benchmarks.dedupe MODEL [groups] [scale] [candidates]

groups: the test split's questions alone, beside TF-IDF cosine, and the threshold on their neighbours.
scale: the time and memory of the command on all distinct questions.
candidates: how many of the test split's duplicates the candidates connect among all questions.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, identity
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer

import anas
from anas.collection.duplicates import candidate_pairs, dedupe
from anas.collection.retrievers.neighbours import TfidfVectors
from anas.data.pairs import read_pairs
from anas.dataset.splits import split_pairs
from benchmarks.common import data_file, load, save

WRONGLY_JOINED = 0.12
"""The baselines get the threshold that joins this share of the validation split's non-duplicates."""


def questions(pairs):
    """Sorted, since the file's order would put the two texts of a pair side by side."""
    return sorted({*pairs.left, *pairs.right})


def ends(pairs, texts):
    rows = {text: row for row, text in enumerate(texts)}
    return (np.array([rows[text] for text in side]) for side in (pairs.left, pairs.right))


def shares(joined, labels):
    return {
        "duplicates": round(joined[labels == 1].mean(), 4),
        "non_duplicates": round(joined[labels == 0].mean(), 4),
    }


def in_one_group(pairs, **options):
    texts = questions(pairs)
    groups = np.array([membership.group for membership in dedupe(texts, **options)])
    left, right = ends(pairs, texts)
    sizes = np.bincount(groups)
    return {**shares(groups[left] == groups[right], pairs.labels), "largest_group": int(sizes.max())}


def cosines(pairs):
    texts = questions(pairs)
    vectors, (left, right) = TfidfVectorizer(sublinear_tf=True).fit_transform(texts), ends(pairs, texts)
    return vectors[left].multiply(vectors[right]).sum(axis=1).A1


def threshold_on_neighbours(matcher, pairs):
    """What the model accepts of all labelled pairs, of those that are candidates, and of all candidates."""
    texts = questions(pairs)
    candidates, (left, right) = candidate_pairs(TfidfVectors(texts)), ends(pairs, texts)
    near = np.isin(np.minimum(left, right) * len(texts) + np.maximum(left, right), candidates)
    accepted = matcher.predict(pairs.texts())
    sample = np.divmod(np.random.default_rng(0).permutation(candidates)[:10_000], len(texts))
    scores = matcher.predict_proba([(texts[a], texts[b]) for a, b in zip(*sample, strict=True)])[:, 1]
    return {
        "labelled_pairs": shares(accepted, pairs.labels),
        "labelled_candidates": shares(accepted[near], pairs.labels[near]),
        "all_candidates": round((scores >= matcher.threshold).mean(), 4),
    }


def groups(model, pairs, split):
    matcher, validation, test = anas.load(model), pairs.take(split.validation), pairs.take(split.test)
    cut = np.quantile(cosines(validation)[validation.labels == 0], 1 - WRONGLY_JOINED)
    tuned = next(
        threshold
        for threshold in np.arange(60, 101, 2) / 100
        if in_one_group(validation, threshold=threshold)["non_duplicates"] <= WRONGLY_JOINED
    )
    return {
        "questions": len(questions(test)),
        "model": {"threshold": matcher.threshold, **in_one_group(test, model=matcher)},
        "no_model": in_one_group(test),
        "no_model_tuned": {"threshold": tuned, **in_one_group(test, threshold=tuned)},
        "tfidf_pair_by_pair": {"threshold": round(cut, 4), **shares(cosines(test) > cut, test.labels)},
        "accepted_on_validation": threshold_on_neighbours(matcher, validation),
    }


def scale(model, pairs, split):
    texts, test = questions(pairs), pairs.take(split.test)
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "questions.jsonl"), Path(folder, "groups.csv")
        source.write_text("".join(json.dumps({"question": text}) + "\n" for text in texts))
        command = [sys.executable, "-m", "anas", "dedupe", model, "--data", source, "--output", output]
        started = time.monotonic()
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        seconds = time.monotonic() - started
        assert status == 0
        with output.open(encoding="utf-8", newline="") as file:
            found = np.array([int(row["group"]) for row in csv.DictReader(file)])
    left, right = ends(test, texts)
    return {
        "questions": len(texts),
        "seconds": round(seconds),
        "peak_gigabytes": round(usage.ru_maxrss * 1024 / 1e9, 2),
        "groups": int(found.max()),
        "largest_group": max(Counter(found).values()),
        "test_pairs_in_one_group": shares(found[left] == found[right], test.labels),
    }


def candidates(model, pairs, split):
    """A path of any length says little where one component holds most texts, so short paths count too."""
    texts, test = questions(pairs), pairs.take(split.test)
    left, right = (side[test.labels == 1] for side in ends(test, texts))
    started = time.monotonic()
    found = candidate_pairs(TfidfVectors(texts))
    seconds = time.monotonic() - started
    graph = csr_matrix((np.ones(len(found), bool), np.divmod(found, len(texts))), (len(texts),) * 2)
    step = graph + graph.T + identity(len(texts), bool, "csr")
    reached, within = identity(len(texts), bool, "csr")[left], {}
    for steps in (1, 2, 3):
        reached = reached @ step
        within[steps] = round(reached[np.arange(len(left)), right].mean(), 4)
    components = connected_components(graph, directed=False)[1]
    return {
        "pairs": len(found),
        "seconds": round(seconds),
        "duplicates_within_steps": within,
        "duplicates_connected": round((components[left] == components[right]).mean(), 4),
        "largest_component_share": round(np.bincount(components).max() / len(texts), 4),
    }


def main():
    parts = {part.__name__: part for part in (groups, scale, candidates)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    pairs = read_pairs(data_file("quora.tsv.gz"))
    split = split_pairs(pairs, 0)
    for name in arguments.parts:
        figures = parts[name](arguments.model, pairs, split)
        save("dedupe", load("dedupe") | {name: figures})
        print(name, json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
