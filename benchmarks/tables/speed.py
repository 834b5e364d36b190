"""Encoding, queries and bulk work, beside the last release."""

from benchmarks.common import load
from benchmarks.tables.cells import percent


def encoding_speed():
    found = load("speed")["encoding"]
    peers = {f"sentence-transformers: {way}": each for way, each in found["peers"].items() if each}
    if own_graph := found.get("own_graph_in_openvino"):
        peers["The int8 graph of anas in OpenVINO"] = own_graph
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


def predict_speed():
    found = load("speed").get("predict")
    yield "`predict --data`", "anas 0.2, s", "anas, s", "Times anas 0.2", "Accuracy or F1", "With `--whole`"
    if not found:
        return
    for name, each in found["sets"].items():
        before = each["release"]["seconds"]
        now = each["anas"]["seconds"]
        figures = (percent(each[way]["figure"]) for way in ("anas", "whole"))
        yield name, f"{before:.1f}", f"{now:.1f}", f"{before / now:.1f}", *figures
    yield "Geometric mean", "", "", f"{found['times_the_release']:.1f}", "", ""


def dedupe_speed():
    found = load("speed").get("dedupe_with_model", {})
    yield "`dedupe MODEL` on 5,000 questions", "Seconds", "Times anas 0.2", "F1", "Precision", "Recall"
    for name, title in {"release": "anas 0.2", "anas": "**anas**"}.items():
        if row := found.get(name):
            ratio = found["release"]["seconds"] / row["seconds"]
            shares = (percent(row[share]) for share in ("f1", "precision", "recall"))
            yield title, f"{row['seconds']:.1f}", f"{ratio:.1f}", *shares


TABLES = encoding_speed, query_speed, predict_speed, dedupe_speed
