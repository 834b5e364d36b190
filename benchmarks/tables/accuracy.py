"""How good the models are, and their rivals."""

from anas.report import published
from benchmarks.common import load
from benchmarks.tables.cells import percent, with_interval

LEARNERS = {"forest": "Random forest", "gbdt": "GBDT", "svm": "SVM"}
PEERS = {
    "cross_encoder": "Cross-encoder",
    "cosine": "The encoder's plain cosine",
    "hyperband": "KerasTuner's Hyperband",
    "auto_keras": "AutoKeras",
}


def baselines():
    found = load("commands")
    yield "Test accuracy", "Published", "`--features paper`", "`--features engineered`"
    for name, title in LEARNERS.items():
        ours = (percent(found[kind][name]["test"]["accuracy"]) for kind in ("paper", "engineered"))
        yield title, published.accuracy_cell(name), *ours


def baseline_limits():
    yield "`anas baselines`", "Took, s", "Longest silence, s", "GBDT's test accuracy"
    for limit, run in load("commands")["limits"].items():
        accuracy = percent(run["test_accuracy"]["gbdt"])
        yield f"`--time {limit}`", run["wall_seconds"], run["longest_silence_seconds"], accuracy


def peers():
    yield "Five minutes", "Test (95% interval)", "Unseen", "Memory, GB", "One pair, ms"
    for name, title in {"anas_search": "**anas**", **PEERS}.items():
        peer = load("peers")[name]
        costs = peer["peak_gb"], f"{peer['latency_ms']['1']:.1f}"
        yield title, with_interval(peer["test"]), percent(peer["unseen"]["accuracy"]), *costs


def longer_searches():
    yield "`--time`", "Took, s", "Test (95% interval)", "Unseen", "Members", "Memory, GB", "One pair, ms"
    for limit in ("10m", "30m"):
        run = load("accuracy")[f"quora-{limit}"]
        [delivered] = [each for each in run["frontier"] if each["delivered"]]
        accuracies = with_interval(run["test"]), percent(run["unseen"]["accuracy"])
        costs = len(run["members"]), f"{run['peak_gb']:.1f}", f"{delivered['latency_ms']:.1f}"
        yield limit, run["wall_seconds"], *accuracies, *costs


def search_against_starters():
    yield "Fifteen minutes", "Accuracy (95% interval)", "AUC", "Log loss"
    for name, title in {"search": "The search", "starters": "The starters alone"}.items():
        figures = load("accuracy")[f"{name}-0"]["others"]
        yield title, with_interval(figures), f"{figures['auc']:.4f}", f"{figures['log_loss']:.4f}"


TABLES = baselines, baseline_limits, peers, longer_searches, search_against_starters
