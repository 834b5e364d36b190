"""Large and dense collections, in which most texts have many close neighbours that are no duplicates."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from benchmarks.matcher.drawing import examine
from benchmarks.matcher.pools import collection, quora_questions

WEIGHT = 3.0
TOPICS = 21
TEMPLATE_WORDS = 5


def split(pool, rows, job, encoder, weight=WEIGHT):
    """For a link or a query, a fifth of the rows are the left file."""
    left_rows = {"dedupe": 0, "link": len(rows) // 5, "query": min(2000, len(rows) // 5)}[job]
    return examine(replace(pool, weight=weight), rows, left_rows, job, encoder)


def questions(size, job, encoder, random, whole_groups=False):
    """With `whole_groups`, a question comes with all of its duplicates, so that many have one."""
    pool = quora_questions()
    rows = random.sample(range(len(pool.rows)), size)
    if whole_groups:
        groups = {pool.groups[row] for row in rows[: size // 4]}
        rows = [row for row, group in enumerate(pool.groups) if group in groups]
        rows = random.sample(rows, min(size, len(rows)))
    return [split(pool, rows, job, encoder)]


def topics(random):
    """Questions that share a word, or their first words as those made from a template do."""
    pool = quora_questions()
    sharing = defaultdict(list)
    for row, (text,) in enumerate(pool.rows):
        words = text.lower().strip("?").split()
        for key in (*dict.fromkeys(words), tuple(words[:TEMPLATE_WORDS])):
            sharing[key].append(row)
    by_word = [rows for key, rows in sharing.items() if isinstance(key, str) and 300 < len(rows) < 3000]
    by_template = [rows for key, rows in sharing.items() if isinstance(key, tuple) and 40 < len(rows) < 400]
    drawn = []
    for number in range(2 * TOPICS):
        chosen = random.sample(by_template, random.choice((1, 4))) if number % 2 else [random.choice(by_word)]
        rows = list(dict.fromkeys(row for each in chosen for row in each))
        rows = random.sample(rows, min(len(rows), random.choice((30, 300, 1000))))
        job = random.choice(("dedupe", "dedupe", "dedupe", "link", "query"))
        drawn.append(split(pool, rows, job, ("auto", "none", "auto")[number % 3], 1.5))
    return drawn


def names(source, random):
    pool = collection(source)
    return [split(pool, list(range(len(pool.rows))), "dedupe", "static", 1.5)]


DRAWS = [
    topics,
    partial(questions, 60_000, "dedupe", "static"),
    partial(questions, 50_000, "dedupe", "none", whole_groups=True),
    partial(questions, 52_000, "link", "static", whole_groups=True),
    partial(questions, 10_000, "dedupe", "auto"),
    partial(questions, 20_000, "query", "static", whole_groups=True),
    partial(questions, 15_000, "dedupe", "static", whole_groups=True),
    partial(names, "movies"),
    partial(names, "names"),
]
