"""The two papers' methods."""

from benchmarks.common import load
from benchmarks.tables.cells import with_interval


def paper_space():
    run = load("search_grid-random_12m")
    yield "", "Time", "Candidates trained", "Test accuracy"
    trained = f"{run['candidates']['trained']:,}, most of them briefly"
    yield "anas", f"{run['wall_seconds']:,} s on two cores", trained, with_interval(run["test"])
    yield "The ANAS paper", "Over 60 hours on a GPU", "2,000, each in full", "81.8%"


def throughput():
    found = load("throughput")
    yield "The paper's network", "Training pairs a second"
    yield "Stock Keras layers", f"{found['literal']:,}"
    yield "anas", f"{found['fast']:,}"


def kernels():
    yield "Network", "Without", "A step takes so many times as long"
    for network, forms in load("kernels")["networks"].items():
        whole = forms.pop("all")
        for form, row in forms.items():
            yield network, "Any kernel" if form == "none" else f"`{form}`", f"{row['ms'] / whole['ms']:.2f}"


def strategies():
    def cell(figure):
        return "{:.3g} ({:.3g} to {:.3g})".format(figure["median"], *figure["interval"]) if figure else ""

    yield "Strategy", "Seeds that got there", "CPU seconds of training"
    for name, row in load("strategies")["strategies"].items():
        yield name, row["reached"], cell(row["seconds"])


def ranking():
    yield "Mean of four learners", "Regression", "Pairwise", "G1", "G2"
    for dataset, title in {"cifar10": "CIFAR-10", "cifar100": "CIFAR-100"}.items():
        protocols = load("ranking_tables")["tables"][dataset]["mean"].values()
        yield title, *("{mean:.2f} ({published:.2f})".format(**cell) for cell in protocols)


TABLES = paper_space, throughput, kernels, strategies, ranking
