"""How good the models are, and their rivals."""

from anas.report.wording import comparison
from benchmarks.common import load
from benchmarks.tables.cells import by_batch, percent, with_interval

PUBLISHED = {
    "forest": ("Random forest", "94.6%", "74.5%", "110 / 115 / 270"),
    "gbdt": ("GBDT", "98.4%", "77.1%", "3 / 3 / 9"),
    "svm": ("SVM", "78.8%", "68.0%", "95 / 98 / 250"),
}


def quora():
    yield (
        "",
        "Test (95% interval)",
        "Unseen",
        "Calibration error",
        "Networks",
        "Seconds",
        "Peak memory, GB",
        "Share of the cores",
    )
    for name, title in {
        "quora-30m": "`--time 30m`",
        "quora-30m-seed-1": "`--time 30m --seed 1`",
        "released-30m": "Release 0.1, `--time 30m`",
        "released-starters-30m": "Release 0.1 with no search: its starters for 30 minutes",
        "quora-10m": "`--time 10m`",
        "quora-5m": "`--time 5m`",
        "quora-5m-corpus": "`--time 5m --embeddings corpus`",
    }.items():
        run = load("accuracy")[name]
        test, cores = run["test"], f"{run['own_share_of_cpu']:.0%}"
        figures = with_interval(test), percent(run["unseen"]["accuracy"]), f"{test['calibration_error']:.3f}"
        yield title, *figures, run["members"], f"{run['wall_seconds']:,}", run.get("peak_gb", ""), cores


def quora_effort():
    yield "", "Candidates trained", "Share of training spent on new blueprints", "Finalists that were new"
    for limit in ("30m", "10m", "5m"):
        run = load("accuracy")[f"quora-{limit}"]
        new = f"{sum(not each['starter'] for each in run['finalists'])} of {len(run['finalists'])}"
        yield f"`--time {limit}`", run["candidates"]["trained"], f"{run['share_on_new_blueprints']:.0%}", new


def closing_table():
    yield "", "Test", "Unseen", "F1", "Training"
    yield from comparison(load("accuracy")["quora-30m"])


def baselines():
    yield "", "Features", "Train", "Test", "Unseen", "Fit, s", "1 / 10 / 100 pairs, ms"
    for name, (title, train, test, latency) in PUBLISHED.items():
        yield title, "Published", train, test, "", "", latency
        for kind in ("paper", "engineered"):
            row = load("commands")[kind][name]
            accuracies = (percent(row[part]["accuracy"]) for part in ("train", "test", "unseen"))
            yield "", f"`{kind}`", *accuracies, round(row["fit_seconds"]), by_batch(row["latency_ms"])


def baseline_times():
    yield "`anas baselines`", "The whole command, s"
    yield from (
        (f"`--features {kind}`", load("commands")[kind]["wall_seconds"]) for kind in ("paper", "engineered")
    )


def baseline_limits():
    yield (
        "`anas baselines`",
        "Took, s",
        "Longest silence, s",
        "Training pairs",
        "Random forest",
        "GBDT",
        "SVM",
    )
    limits = load("commands").get("limits")
    if not limits:
        yield "`--time`", "Not measured", *[""] * 5
        return
    for limit, run in limits.items():
        pairs = run["training"]["gbdt"].split()[0]
        accuracies = map(percent, run["test_accuracy"].values())
        yield f"`--time {limit}`", run["wall_seconds"], run["longest_silence_seconds"], pairs, *accuracies


def peers():
    yield (
        "",
        "Test (95% interval)",
        "Unseen",
        "Candidates",
        "Seconds",
        "Peak memory, GB",
        "1 / 10 / 100 pairs, ms",
    )
    for name, title in {
        "anas_search": "anas",
        "cross_encoder": "all-MiniLM-L6-v2, fine-tuned as a cross-encoder",
        "cosine": "all-MiniLM-L6-v2, cosine",
        "hyperband": "KerasTuner's Hyperband",
        "auto_keras": "AutoKeras",
    }.items():
        if peer := load("peers").get(name):
            costs = peer["candidates"], peer["seconds"], peer["peak_gb"], by_batch(peer["latency_ms"])
            yield title, with_interval(peer["test"]), percent(peer["unseen"]["accuracy"]), *costs
        else:
            yield title, "Not measured", *[""] * 5


TABLES = quora, quora_effort, closing_table, baselines, baseline_times, baseline_limits, peers
