"""A real `anas label` on loopback, answered by a script."""

import csv
import random
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import psutil

from anas.data.pairs import read_pairs
from benchmarks.common import data_file
from harness.serving import serving


@contextmanager
def questions(count):
    pairs = read_pairs(data_file("quora.tsv.gz"))
    texts = list(dict.fromkeys(text for pair in pairs.texts() for text in pair if text))[:count]
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "texts.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        yield Path(folder)


@contextmanager
def running(folder):
    options = "--data", folder / "texts.csv", "--out", folder / "labels.csv", "--encoder", "none"
    with (
        serving(*options, "--no-browser", verb="label") as (process, url),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        yield process, client


def answers(client):
    """Yield each acknowledged pair. Texts that share most of their words are called the same."""
    question = client.get("/label/next").json()
    while True:
        left, right = question["left"], question["right"]
        a, b = (set(row["text"].lower().split()) for row in (left, right))
        word = "same" if len(a & b) > 0.6 * len(a | b) else "different"
        body = {"left": left["id"], "right": right["id"], "answer": word}
        question = client.post("/label/answer", json=body).raise_for_status().json()
        yield left["id"], right["id"]


def speed(texts=100_000, count=200):
    with questions(texts) as folder:
        started = time.perf_counter()
        with running(folder) as (process, client):
            start_up, moments = time.perf_counter() - started, []
            for _ in zip(range(count + 1), answers(client), strict=False):
                moments.append(time.perf_counter())
            client.get("/label/groups").raise_for_status()
            review, memory = time.perf_counter() - moments[-1], psutil.Process(process.pid).memory_info().rss
    median, most, worst = (1000 * np.percentile(np.diff(moments), [50, 95, 100])).round().tolist()
    return {
        "texts": texts,
        "start_up_seconds": round(start_up),
        "next_pair_ms": {"median": median, "p95": most, "max": worst},
        "review_seconds": round(review, 1),
        "resident_mb": memory // 10**6,
    }


def kills(count=20):
    acknowledged, lost, chance = set(), 0, random.Random(0)
    with questions(2000) as folder:
        for _ in range(count):
            with running(folder) as (process, client), suppress(httpx.TransportError):
                for number, pair in enumerate(answers(client)):
                    acknowledged.add(pair)
                    if not number:
                        threading.Timer(chance.uniform(0, 0.5), process.kill).start()
            with (folder / "labels.csv").open(newline="", encoding="utf-8") as file:
                lost += len(acknowledged - {(row["id1"], row["id2"]) for row in csv.DictReader(file)})
    return {"kills": count, "acknowledged": len(acknowledged), "lost": lost}
