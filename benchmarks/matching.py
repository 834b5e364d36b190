"""Matching with no labels and the same defaults on three unlike collections, beside peers.

ANAS_TEST_DATA=DIR python -m benchmarks.matching [METHOD ...]

banking: the share of questions whose best match, of ten examples an intent, has the right intent.
tickets: how many of Hadoop's duplicate links have the earlier ticket among the five best earlier ones.
products: the share of Abt's products that are linked to the right one of Buy's; and the same, one to one.
"""

import argparse
import csv
import json
import tempfile
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from anas import Index, link
from benchmarks.common import data_file, save
from benchmarks.matcher.held_out import without
from benchmarks.matcher.pools import collection
from benchmarks.peers.retrieval import PEERS
from benchmarks.tickets import figures, read_tickets, with_verdicts

ENCODERS = {"anas": "auto", "anas_static": "static", "anas_words": "none"}


def rows(name):
    with Path(data_file(f"suite/{name}.csv")).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def banking(method):
    (examples, intents), (questions, right) = (
        map(list, zip(*rows(f"banking/{part}"), strict=True)) for part in ("train", "test")
    )
    if method in PEERS:
        found = np.take(intents, PEERS[method](questions, examples).argmax(axis=1))
        return {"top_1": round((found == right).mean(), 4)}
    shares = {}
    for name, groups in {"top_1": None, "top_1_by_group": intents}.items():
        with tempfile.TemporaryDirectory() as folder:
            index = Index.build(
                folder, examples, ids=range(len(examples)), groups=groups, encoder=ENCODERS[method]
            )
            best = (index.query(question, top=1, reasons=False) for question in questions)
            found = np.array([intents[int(each[0].id)] if each else "" for each in best])
        shares[name] = round((found == right).mean(), 4)
    return shares


def tickets(method):
    texts, links = read_tickets()
    if method not in PEERS:
        unrelated = [text for name in ("quora", "mrpc") for (text,) in collection(name).rows[:100]]
        return with_verdicts(texts, links, unrelated, encoder=ENCODERS[method])
    later = sorted({later for _, later in links})
    scores = dict(zip(later, PEERS[method]([texts[row] for row in later], list(texts)), strict=True))
    return figures({row: np.argsort(-scores[row][:row]).tolist() for row in later}, links)


def products(method):
    pairs = rows("abt-buy/train") + rows("abt-buy/test")
    matches = {(left, right) for left, right, label in pairs if label == "1"}
    ours, theirs = sorted({left for left, _ in matches}), sorted({right for _, right, _ in pairs})

    def share(links):
        return round(sum((ours[left], theirs[right]) in matches for left, right in links) / len(ours), 4)

    def own(one_to_one):
        links = link(ours, theirs, encoder=ENCODERS[method], threshold=0, one_to_one=one_to_one)
        return share((each["left_id"], each["right_id"]) for each in links if each["right_id"] is not None)

    if method not in PEERS:
        return {"top_1": own(False), "one_to_one": own(True)}
    scores = PEERS[method](ours, theirs)
    assigned = zip(*linear_sum_assignment(scores, maximize=True), strict=True)
    return {"top_1": share(enumerate(scores.argmax(axis=1))), "one_to_one": share(assigned)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=[*ENCODERS, *PEERS])
    for method in parser.parse_args().methods:
        found = {}
        for part, source in {banking: "faq-banking", tickets: "hadoop", products: "abt-buy"}.items():
            with without(source):
                found[part.__name__] = part(method)
        save("matching", {method: found})
        print(method, json.dumps(found), flush=True)


if __name__ == "__main__":
    main()
