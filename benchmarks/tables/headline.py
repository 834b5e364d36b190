"""The README's table: each job beside its strongest rival."""

from statistics import fmean

from benchmarks.common import load
from benchmarks.tables.accuracy import PEERS as QUORA_PEERS
from benchmarks.tables.matching import PEERS as COLLECTION_PEERS
from benchmarks.tables.suite import points, runs

JOBS = {
    "mrpc": "News sentences (MRPC), 4,076 labels: accuracy",
    "paws": "Reordered sentences (PAWS), 6,400 labels: accuracy",
    "medical": "Medical questions, 2,400 labels: accuracy",
    "korean": "Korean questions: accuracy",
    "abt-buy": "Products (Abt-Buy), 7,659 labels: F1",
    "stsb": "Graded similarity (STS-B), 5,749 scores: Spearman",
    "stsb-zh": "The same in Chinese",
    "banking": "Banking intents, 770 examples: top-1",
}
SUITE_PEERS = {
    "cross-encoder": "Cross-encoder",
    "bi-encoder": "Bi-encoder",
    "cosine": "The encoder's plain cosine",
    "baselines": "Trees",
    "autogluon": "AutoGluon",
}


def _row(job, own, rivals, longer=None):
    strongest = max(rivals, key=rivals.get)
    return job, f"{100 * own:.1f}", points(longer), f"{100 * rivals[strongest]:.1f}", strongest


def _suite_rows():
    found = runs()
    for name, job in JOBS.items():
        rivals = {
            SUITE_PEERS[run["method"]]: run["figure"]
            for run in found.values()
            if run["set"] == name and run["method"] in SUITE_PEERS
        }
        yield _row(job, found[name, "anas", 120]["figure"], rivals, found.get((name, "anas", 600)))


def _quora_row():
    accuracies = {title: load("peers")[name]["test"]["accuracy"] for name, title in QUORA_PEERS.items()}
    own = load("peers")["anas_search"]["test"]["accuracy"]
    longer = {"figure": load("accuracy")["quora-10m"]["test"]["accuracy"]}
    return _row("Quora questions, 335,000 labels: accuracy", own, accuracies, longer)


def _collections_row():
    def mean_of(method, figure):
        return fmean(each[figure] for each in load("whole")[method].values())

    rivals = {
        f"{title}, at each set's best threshold": mean_of(name, "best_f1")
        for name, title in COLLECTION_PEERS.items()
    }
    return _row("Ten whole collections, no labels: mean F1", mean_of("anas", "f1"), rivals)


def headline():
    yield "Job", "anas", "In ten minutes", "Strongest rival", "Which"
    yield from _suite_rows()
    yield _quora_row()
    yield _collections_row()


TABLES = (headline,)
