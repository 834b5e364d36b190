"""Encoding and queries, beside the last release."""

from benchmarks.common import load
from benchmarks.tables.cells import percent


def encoding_speed():
    found = load("speed")["encoding"]
    peers = {f"sentence-transformers: {way}": each for way, each in found["peers"].items() if each}
    yield "all-MiniLM-L6-v2 on 3,970 questions", "Texts a second", "Times anas 0.2", "Banking, top-1"
    for title, figures in {"anas 0.2": found["release"], **peers, "**anas**": found["anas"]}.items():
        speed = figures["texts_a_second"]
        ratio = speed / found["release"]["texts_a_second"]
        yield title, f"{speed:,}", f"{ratio:.1f}", percent(figures["banking_top_1"])


def query_speed():
    found = load("speed")
    indexes = {"query": "No model", "query_with_model": "The default search's model"}
    services = {"release": "anas 0.2", "anas": "**anas**", "no_reasons": "anas, without reasons"}
    yield "5,000 questions, four clients", "", "Requests a second", "Times anas 0.2", "p50, ms", "Errors"
    for part in filter(found.__contains__, indexes):
        for name, title in services.items():
            figures = found[part][name]
            speed = figures["requests_a_second"]
            ratio = speed / found[part]["release"]["requests_a_second"]
            yield (
                indexes[part],
                title,
                f"{speed:.0f}",
                f"{ratio:.1f}",
                f"{figures['p50_ms']:.0f}",
                figures["errors"],
            )


TABLES = encoding_speed, query_speed
