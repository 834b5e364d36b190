"""Matching in collections."""

from benchmarks.common import load
from benchmarks.tables.cells import percent


def matching():
    found = load("matching")
    yield "No labels", "Banking, top 1", "Hadoop, top 5 of 66", "Abt-Buy, top 1", "Abt-Buy, one to one"
    for name, title in {
        "anas": "anas",
        "anas_static": "anas, `--encoder static`",
        "anas_words": "anas, `--encoder none`",
        "tfidf": "TF-IDF of words",
        "tfidf_stop_words": "The same without stop words",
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


def trained_tickets():
    found = load("tickets")
    yield f"Of the {found['links']['later']} later links", "First", "In the top 5", "In the top 10"
    titles = {
        "trained": f"Trained on the {found['links']['earlier']} earlier links",
        "no_labels": "No labels",
    }
    for name, title in titles.items():
        yield title, *found[name].values()


def quora_groups():
    found = load("dedupe")

    def row(title, figures, threshold):
        return title, f"{threshold:.2f}", percent(figures["duplicates"]), percent(figures["non_duplicates"])

    yield "", "Threshold", "Duplicates joined", "Other pairs joined"
    model = found["model"]
    yield row("`anas dedupe` with the model", model["groups"], model["threshold"])
    yield row("The same model, pair by pair", model["pair_by_pair"], model["threshold"])
    for name, title in {
        "no_model": "`anas dedupe` with no model",
        "semhash": "SemHash",
        "tfidf": "TF-IDF, pair by pair",
        "cosine": "The encoder's plain cosine, pair by pair",
    }.items():
        yield row(title, found[name]["tuned"], found[name]["tuned"]["threshold"])


def living_index():
    found = load("index")
    yield f"{found['texts']:,} texts, {found['megabytes']} MB on disk", "Median, ms", "95th percentile, ms"
    for name, title in {"query": "A query", "add": "Adding a text", "remove": "Removing a text"}.items():
        yield title, found[name]["median"], found[name]["p95"]


def large_collections():
    found = load("dedupe")
    yield "", "Texts", "Seconds", "Peak memory, GB", "Test duplicates and others joined"
    for name, title in {
        "quora": "`anas dedupe` on all questions, with the model",
        "million": "`anas dedupe` with static vectors and no model",
    }.items():
        row = found[name]
        joined = f"{percent(row['duplicates'])}, {percent(row['non_duplicates'])}"
        yield title, f"{row['texts']:,}", row["seconds"], row["peak_gigabytes"], joined
    peer = found["million_semhash"]
    took = peer["seconds"] if peer["finished"] else f"Stopped unfinished after {peer['seconds']}"
    yield "SemHash with the same vectors", f"{peer['texts']:,}", took, "", ""


TABLES = matching, trained_tickets, quora_groups, large_collections, living_index
