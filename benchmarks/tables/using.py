"""Models at work."""

from benchmarks.common import load
from benchmarks.tables.cells import by_batch, percent


def latency():
    times = load("prediction")["milliseconds"]
    yield "", "1 / 10 / 100 pairs, ms", "One pair, times as fast as `model.predict`"
    for name, title in {
        "keras_predict": "The paper's network: Keras `model.predict`",
        "keras_predict_on_batch": "The paper's network: Keras `predict_on_batch`",
        "paper": "The paper's network: anas",
        "quora": "The default Quora model: anas",
    }.items():
        yield title, by_batch(times[name]), round(times["keras_predict"]["1"] / times[name]["1"])
    yield "The paper's network: published, on a CPU", "17 / 17 / 39", ""


def bulk():
    modes = load("prediction")["bulk"]
    yield "The 39,400 test pairs", "Pairs a second", "Times the encoder", "Accuracy"
    for name, title in {
        "whole": "The whole ensemble",
        "screened": "`--fast`",
        "minilm": "all-MiniLM-L6-v2, on 3,000",
    }.items():
        speed, accuracy = modes[name]["pairs_a_second"], modes[name].get("accuracy")
        yield (
            title,
            f"{speed:,}",
            round(speed / modes["minilm"]["pairs_a_second"]),
            f"{accuracy:.2%}" if accuracy else "",
        )


def cold_start():
    seconds = load("prediction")["cold_seconds"]
    yield "A new process", "Seconds"
    yield "`anas predict`, one pair", f"{seconds['predict']:.2f}"
    yield "`import keras`", f"{seconds['import_keras']:.2f}"


def groups():
    found = load("dedupe")["groups"]
    yield (
        f"The test split's {found['questions']:,} questions",
        "Threshold",
        "Duplicates joined",
        "Non-duplicates joined",
    )
    for name, title in {
        "model": "The default Quora model",
        "no_model": "No model",
        "no_model_tuned": "No model, tuned",
        "tfidf_pair_by_pair": "TF-IDF cosine of each labelled pair, tuned",
    }.items():
        row = found[name]
        yield (
            title,
            f"{row.get('threshold', 0.8):.2f}",
            percent(row["duplicates"]),
            percent(row["non_duplicates"]),
        )


def neighbours():
    found = load("dedupe")["groups"]["accepted_on_validation"]
    yield "The model accepts, on validation", "Of duplicates", "Of non-duplicates"
    for name, title in {
        "labelled_pairs": "All labelled pairs",
        "labelled_candidates": "Those that are neighbours",
    }.items():
        yield title, *map(percent, found[name].values())


def all_questions():
    scale, candidates = load("dedupe")["scale"], load("dedupe")["candidates"]
    yield f"All {scale['questions']:,} distinct questions", ""
    yield "`anas dedupe`", f"{scale['seconds']} s, {scale['peak_gigabytes']} GB"
    yield "Candidate pairs", f"{candidates['pairs']:,}"
    yield "Test duplicates connected through candidates", percent(candidates["duplicates_connected"])
    yield (
        "Within one, two and three steps",
        ", ".join(map(percent, candidates["duplicates_within_steps"].values())),
    )
    yield "Questions in the largest component of candidates", percent(candidates["largest_component_share"])
    yield (
        "Test duplicates and non-duplicates in one group",
        ", ".join(map(percent, scale["test_pairs_in_one_group"].values())),
    )


def tickets():
    found = load("tickets")["plain"] | load("tickets")
    yield "Links found, of 66", "Among earlier tickets: top 1 / 5 / 10", "Among all: top 1 / 5 / 10"
    for name, title in {
        "tfidf": "TF-IDF cosine",
        "tfidf_sublinear_stop_words": "The same, sublinear and without stop words",
        "no_model": "anas with no model",
        "trained": "anas with a model that never saw the link",
    }.items():
        yield (
            title,
            *(
                " / ".join(str(found[name][among][f"in_top_{top}"]) for top in (1, 5, 10))
                for among in ("earlier", "all")
            ),
        )


def service():
    yield (
        "Route",
        "Pairs a request",
        "Connections",
        "Requests a second",
        "p99, ms",
        "Errors",
        "Memory from, to, MB",
    )
    for row in load("service")["load"]["loads"]:
        memory = f"{row['resident_mb'][0]:.0f}, {row['resident_mb'][-1]:.0f}"
        speed = round(row["requests_a_second"]), f"{row['p99_ms']:.1f}"
        yield f"`{row['route']}`", row["batch"], row["connections"], *speed, row["errors"], memory


def serving_environment():
    found = load("service")["environment"]
    yield "`requirements-serve.txt`, with a read-only home folder", ""
    yield "On disk", f"{found['megabytes_on_disk']:.0f} MB"
    yield "From the command to the first answer", f"{found['seconds_to_first_answer']:.1f} s"


TABLES = latency, bulk, cold_start, groups, neighbours, all_questions, tickets, service, serving_environment
