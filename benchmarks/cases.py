"""The tests' small collections of text as people write it, alone and among real tickets.

ANAS_TEST_DATA=DIR python -m benchmarks.cases [share] [cases] [as_written]

`cases` runs `anas dedupe` with the defaults, and again offline with nothing cached.
`share` measures how much of a `dedupe` of the tickets goes on preparing the texts.
`as_written` repeats the tickets of `benchmarks.matching` with their markup, replies and boilerplate left in.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import anas
from anas.data.texts import TextOptions, read_texts
from anas.text.folding import fold
from anas.text.preparation import Preparation
from benchmarks.common import data_file, save
from benchmarks.matcher.held_out import without
from benchmarks.tickets import figures, index_rankings, read_tickets
from harness.cases import CASES, FOLDER, NAME_CASES, mistakes, texts_of, wrong_answers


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


def as_written(_):
    texts, links = read_tickets()
    with (
        without("hadoop"),
        patch.object(Preparation, "learn", lambda texts: (Preparation(), list(texts))),
        patch.object(Preparation, "clean", lambda _, text: text),
    ):
        return {"as_written": figures(index_rankings(texts, links), links)}


def groups_by_command(folder, data, environment):
    (folder / "groups.csv").unlink(missing_ok=True)
    command = [sys.executable, "-m", "anas", "dedupe", "--data", data, "--output", folder / "groups.csv"]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    with (folder / "groups.csv").open(encoding="utf-8", newline="") as file:
        return [row["group"] for row in csv.DictReader(file)]


def wrong_cases(folder, others, environment):
    wrong = {}
    for name in CASES:
        data = folder / "mixed.csv" if others else FOLDER / f"{name}.csv"
        if others:
            with data.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([text] for text in ["text", *texts_of(name), *others])
        wrong[name] = mistakes(name, groups_by_command(folder, data, environment))
    return {name: found for name, found in wrong.items() if found}


def cases(tickets):
    found = {"cases": len(CASES), "name_cases": len(NAME_CASES)}
    with tempfile.TemporaryDirectory() as folder:
        offline = {"ANAS_OFFLINE": "1", "ANAS_CACHE": folder, "HF_HUB_CACHE": folder}
        for encoder, environment in {"none": offline, "auto": {}}.items():
            for place, others in {"alone": [], "among_tickets": tickets}.items():
                found[f"{encoder}_{place}"] = {"wrong": wrong_cases(Path(folder), others, environment)}
    for encoder in ("none", "auto"):
        wrong = {name: wrong_answers(name, "--encoder", encoder) for name in NAME_CASES}
        found[f"{encoder}_names"] = {"wrong": {name: each for name, each in wrong.items() if each}}
    return found


def main(names):
    csv.field_size_limit(sys.maxsize)
    tickets = read_texts(data_file("tickets/hadoop_bugs.csv"), TextOptions()).texts
    for part in (share, cases, as_written):
        if part.__name__ in names or not names:
            save("cases", found := part(tickets))
            print(json.dumps(found))


if __name__ == "__main__":
    main(sys.argv[1:])
