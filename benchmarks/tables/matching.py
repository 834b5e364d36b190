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
        "The precision that it announced",
        "anas, `--encoder none`",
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


def ticket_verdicts():
    found = load("matching")["anas"]["tickets"]
    yield "Looked up among Hadoop's tickets", "Gets a likely duplicate"
    yield "A ticket whose linked duplicate ranks first", f"{found['first_and_likely']} of {found['in_top_1']}"
    yield "A ticket with no link", percent(found["unlinked_likely"])
    yield "A question or a sentence of news", percent(found["unrelated_likely"])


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


def with_models():
    found = load("with_models")
    yield "Model trained on", "Set", "F1 with none", "With the model", "Precision with none", "With the model"
    for source in ("quora", "mrpc"):
        for name, both in found[source]["sets"].items():
            scores = (f"{100 * each['f1']:.1f}" for each in both.values())
            yield source, name, *scores, *(percent(each["precision"]) for each in both.values())


def quora_groups():
    found = load("dedupe")

    def row(title, figures, threshold):
        return title, f"{threshold:.2f}", percent(figures["duplicates"]), percent(figures["non_duplicates"])

    yield "", "Threshold", "Duplicates joined", "Other pairs joined"
    default = found["no_model"]["default"]
    yield row("`anas dedupe` at its default", default, default["threshold"])
    for name, title in {
        "no_model": "`anas dedupe`",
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
        "million": "`anas dedupe` with static vectors",
        "tenth": "The same on a tenth of the texts",
        "million_release": "anas 0.2, on the same machine",
    }.items():
        if not (row := found.get(name)):
            continue
        joined = f"{percent(row['duplicates'])}, {percent(row['non_duplicates'])}"
        yield title, f"{row['texts']:,}", f"{row['seconds']:.0f}", row["peak_gigabytes"], joined
    peer = found["million_semhash"]
    took = peer["seconds"] if peer["finished"] else f"Stopped unfinished after {peer['seconds']}"
    title = "SemHash with its defaults" if peer.get("own_model") else "SemHash with the same vectors"
    yield title, f"{peer['texts']:,}", took, "", ""


TABLES = (
    whole_collections,
    matching,
    ticket_verdicts,
    with_models,
    quora_groups,
    large_collections,
    living_index,
)
