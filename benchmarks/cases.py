"""The tests' small collections of text as people write it, with each encoder, alone and among real tickets.

ANAS_TEST_DATA=DIR python -m benchmarks.cases [share] [cases]

`share` measures how much of a `dedupe` of the tickets goes on preparing the texts.
"""

import json
import sys
import time

import anas
from anas.data.texts import TextOptions, read_texts
from anas.text.folding import fold
from anas.text.preparation import Preparation
from benchmarks.common import data_file, load, save
from harness.cases import CASES, mistakes, texts_of


def cpu_seconds(work):
    started = time.process_time()
    work()
    return round(time.process_time() - started, 2)


def share(tickets):
    return {
        "cpu_seconds": {
            "preparation": cpu_seconds(lambda: list(map(fold, Preparation.learn(tickets)[1]))),
            "dedupe": cpu_seconds(lambda: anas.dedupe(tickets, encoder="none")),
            "default_dedupe": cpu_seconds(lambda: anas.dedupe(tickets)),
        }
    }


def cases(tickets):
    figures = {"cases": len(CASES)}
    for encoder in ("none", "auto"):
        for place, others in {"alone": [], "among_tickets": tickets}.items():
            groups = {name: anas.dedupe(texts_of(name) + others, encoder=encoder) for name in CASES}
            wrong = {name: found for name in CASES if (found := mistakes(name, groups[name]))}
            figures[f"{encoder}_{place}"] = {"wrong": wrong}
    return figures


def main(names):
    tickets = read_texts(data_file("tickets/hadoop_bugs.csv"), TextOptions()).texts
    for part in (share, cases):
        if part.__name__ in names or not names:
            save("cases", load("cases") | (figures := part(tickets)))
            print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1:])
