"""Rows with known groups, from public data. Collections are drawn from these pools."""

import csv
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from anas.data.pairs import read_pairs
from benchmarks.common import data_file
from benchmarks.tickets import read_tickets

LINKED = ("abt-buy", "dblp-acm", "movies", "names", "faq-banking")
DEDUPLICATED = ("cora", "restaurants", "quora", "mrpc", "korean")
SETS = (*LINKED, *DEDUPLICATED)
INCOMPLETE = ("quora", "mrpc", "korean")
"""Pairs that nobody labelled count as different in these, so precision is understated."""


@dataclass
class Pool:
    source: str
    """The set that it was made from. To judge a set, all pools of its source are left out."""
    names: list[str]
    rows: list[list[str]]
    groups: list[object]
    left_rows: int = 0
    """So many of the first rows are a left file, and the rest a right one. Without them, it is one file."""
    jobs: tuple[str, ...] = ("dedupe", "dedupe", "link", "query")
    weight: float = 1.0
    draws: int = 33
    is_made_up: bool = False
    is_complete: bool = True
    """Whether rows of two groups are known to differ."""
    most_left: tuple[int, ...] = field(default=(1, 1, 3, 30))
    """How many left rows of a collection may share one right row."""


def table(name):
    csv.field_size_limit(sys.maxsize)
    with Path(data_file(name)).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def collection(name):
    """One of the ten sets, whole and in the order of its files."""
    truth = dict(table(f"collections/{name}/true.csv")[1:])
    files = [
        table(f"collections/{name}/{part}.csv")
        for part in (("left", "right") if name in LINKED else ("rows",))
    ]
    rows = [row for file in files for row in file[1:]]
    pool = Pool(name, files[0][0][1:], [row[1:] for row in rows], [truth.get(row[0], row[0]) for row in rows])
    pool.draws = 55
    pool.is_complete = name not in INCOMPLETE
    if name in LINKED:
        pool.left_rows = len(files[0]) - 1
        pool.jobs = ("link", "link", "link", "query", "dedupe")
    if name == "faq-banking":
        pool.jobs = ("link",)
        pool.most_left = (10, 30)
    return pool


def of_pairs(source, pairs, **options):
    """From (text, text, whether they are the same)."""
    texts = list(dict.fromkeys(text for *both, _ in pairs for text in both))
    numbers = {text: number for number, text in enumerate(texts)}
    links = np.array([(numbers[a], numbers[b]) for a, b, same in pairs if same]).T
    groups = connected_components(coo_matrix((np.ones(links.shape[1]), links), (len(texts),) * 2))[1]
    return Pool(source, ["text"], [[text] for text in texts], groups.tolist(), is_complete=False, **options)


def medical():
    rows = table("suite/medical/train.csv")[1:]
    return of_pairs("medical", [(a, b, label == "1") for a, b, label in rows], weight=0.5)


def graded(name):
    """Pairs in the middle of the scale are neither, and are left out."""
    rows = [(a, b, float(score)) for a, b, score in table(f"suite/{name}/train.csv")[1::2]]
    return of_pairs("stsb", [(a, b, score >= 4) for a, b, score in rows if not 3 <= score < 4], weight=0.4)


@cache
def quora_questions():
    pairs = read_pairs(data_file("quora.tsv.gz"))
    return of_pairs("quora", list(zip(pairs.left, pairs.right, pairs.labels.tolist(), strict=True)))


def quora_groups():
    """Questions that were asked many times."""
    everything = quora_questions()
    members = defaultdict(list)
    for row, group in zip(everything.rows, everything.groups, strict=True):
        members[group].append(row)
    large = Random(0).sample([group for group, rows in members.items() if len(rows) >= 5], 500)
    rows = [(row, group) for group in large for row in members[group][:20]]
    return Pool(
        "quora",
        ["text"],
        *map(list, zip(*rows, strict=True)),
        weight=1.0,
        is_complete=False,
        most_left=(3, 10, 30),
    )


def quora_topics():
    """Questions that share a word stand in for those of one intent, which are worded far apart."""
    by_word = defaultdict(list)
    for (text,) in quora_questions().rows:
        for word in set(text.lower().strip("?").split()):
            by_word[word].append(text)
    topics = sorted(word for word, texts in by_word.items() if 60 <= len(texts) <= 400 and len(word) > 4)
    random = Random(0)
    rows = [
        ([text], word) for word in random.sample(topics, 130) for text in random.sample(by_word[word], 30)
    ]
    rows, groups = map(list, zip(*rows, strict=True))
    return Pool(
        "quora",
        ["text"],
        rows,
        groups,
        jobs=("link",),
        weight=0.8,
        draws=22,
        is_complete=False,
        most_left=(10, 30),
    )


def banking():
    rows = table("suite/banking/train.csv")[1:]
    texts = [[text] for text, _ in rows]
    groups = [group for _, group in rows]
    return Pool("faq-banking", ["text"], texts, groups, jobs=("query", "link"), weight=0.4, most_left=(10,))


def tickets():
    """Most of its duplicates have no link, so the tickets with none are thinned out."""
    texts, links = read_tickets()
    others = Random(0).sample(range(len(texts)), 500)
    pairs = [(texts[a], texts[b], True) for a, b in links] + [(texts[row], "", False) for row in others]
    return of_pairs("hadoop", pairs, jobs=("query", "query", "dedupe", "link"), weight=0.5)


def reports(source):
    """Long texts, each of a sentence of a set and of unrelated ones, as a ticket has a title and details."""
    pool = collection(source)
    random = Random(0)
    members = defaultdict(list)
    for (text,), group in zip(pool.rows, pool.groups, strict=True):
        members[group].append(text)
    groups = [texts for texts in members.values() if len(texts) > 1]
    rows = []
    for group, texts in enumerate(groups[:400]):
        related = random.sample(groups[400:], random.randint(0, 1))
        for number, title in enumerate(texts[:3]):
            details = [each[number % len(each)] for each in related]
            details += [text for (text,) in random.sample(pool.rows, random.randint(1, 5))]
            rows.append(([" ".join([title, *random.sample(details, len(details))])], group))
    return Pool(
        source,
        ["text"],
        *map(list, zip(*rows, strict=True)),
        jobs=("query", "dedupe", "link"),
        weight=0.25,
        draws=22,
        is_complete=False,
    )


def public_pools():
    others = [
        medical(),
        graded("stsb"),
        graded("stsb-zh"),
        quora_groups(),
        quora_topics(),
        banking(),
        tickets(),
    ]
    return [*map(collection, SETS), *others, reports("mrpc"), reports("quora")]
