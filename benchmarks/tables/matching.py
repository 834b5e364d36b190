"""Matching in collections."""

from statistics import fmean

from benchmarks.common import load
from benchmarks.tables.cells import percent

PEERS = {"semhash": "SemHash", "mixture": "Mixture", "tfidf": "TF-IDF"}


def whole_collections():
    found = load("whole")
    yield (
        "F1",
        "anas",
        "Its precision",
        "Announced",
        "`--encoder none`",
        *PEERS.values(),
    )

    def cell(figures):
        return f"{100 * figures['f1']:.1f} ({100 * figures['best_f1']:.1f})"

    for method in ("anas", "anas_words", *PEERS):
        sets = list(found[method].values())
        found[method]["Mean"] = {name: fmean(each[name] for each in sets) for name in sets[0]}
    for name, own in found["anas"].items():
        others = (cell(found[method][name]) for method in ("anas_words", *PEERS))
        yield name, cell(own), percent(own["precision"]), percent(own["announced"]), *others


def matching():
    found = load("matching")
    yield "No labels", "Banking, top 1", "Hadoop, top 5 of 66", "Abt-Buy, top 1", "Abt-Buy, one to one"
    for name, title in {
        "anas": "anas",
        "anas_static": "anas, `--encoder static`",
        "anas_words": "anas, `--encoder none`",
        "tfidf": "TF-IDF of words",
        "tfidf_characters": "TF-IDF of 3 to 5 characters",
        "cosine": "The encoder's plain cosine",
        "semhash": "SemHash",
    }.items():
        if row := found.get(name):
            grouped = row["banking"].get("top_1_by_group")
            banking = percent(row["banking"]["top_1"]) + (
                f"; {percent(grouped)} with `--group`" if grouped else ""
            )
            yield (
                title,
                banking,
                row["tickets"]["in_top_5"],
                *map(percent, row["products"].values()),
            )


def quora_groups():
    found = load("dedupe")

    def row(title, figures, threshold):
        return title, f"{threshold:.2f}", percent(figures["duplicates"]), percent(figures["non_duplicates"])

    yield "", "Threshold", "Duplicates joined", "Other pairs joined"
    for name, title in {
        "no_model": "`anas dedupe`",
        "semhash": "SemHash",
        "tfidf": "TF-IDF, pair by pair",
        "cosine": "The encoder's plain cosine, pair by pair",
    }.items():
        yield row(title, found[name]["tuned"], found[name]["tuned"]["threshold"])


def large_collections():
    found = load("dedupe")
    yield "", "Texts", "Seconds", "Peak memory, GB", "Duplicates, others joined"
    for name, title in {
        "million": "`anas dedupe` with static vectors",
        "tenth": "The same on a tenth of the texts",
        "million_release": "anas 0.2",
    }.items():
        if not (row := found.get(name)):
            continue
        joined = f"{percent(row['duplicates'])}, {percent(row['non_duplicates'])}"
        yield title, f"{row['texts']:,}", f"{row['seconds']:.0f}", row["peak_gigabytes"], joined
    peer = found["million_semhash"]
    took = peer["seconds"] if peer["finished"] else f"Stopped unfinished after {peer['seconds']}"
    title = "SemHash with its defaults" if peer.get("own_model") else "SemHash with the same vectors"
    yield title, f"{peer['texts']:,}", took, "", ""


TABLES = whole_collections, matching, quora_groups, large_collections
