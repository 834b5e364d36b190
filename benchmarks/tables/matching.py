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


def large_collections():
    yield "`anas dedupe`", "Texts", "Seconds", "Peak memory, GB", "Test duplicates and others joined"
    for name, title in {
        "quora": "All questions, with the model",
        "million": "Static vectors, no model",
    }.items():
        row = load("dedupe")[name]
        joined = f"{percent(row['duplicates'])}, {percent(row['non_duplicates'])}"
        yield title, f"{row['texts']:,}", row["seconds"], row["peak_gigabytes"], joined


TABLES = matching, large_collections
