"""Models at work."""

from benchmarks.common import load
from benchmarks.tables.cells import by_batch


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


TABLES = latency, bulk, cold_start, service, serving_environment
