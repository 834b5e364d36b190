"""The two papers' methods."""

from benchmarks.common import load
from benchmarks.tables.cells import by_batch, percent, with_interval


def paper_space():
    run = load("search_grid-random_20m")
    yield "", "`--time 20m`", "The ANAS paper"
    yield from [
        ("Wall time", f"{run['wall_seconds']:,} s", "Over 60 hours on a GPU"),
        (
            "Generated, trained, failed",
            " / ".join(map(str, run["candidates"].values())),
            "2000, each in full",
        ),
        ("Depths trained", run["depths_trained"], 20),
        ("Test accuracy (95% interval)", with_interval(run["test"]), "81.8%"),
        ("Validation accuracy", percent(run["validation"]["accuracy"]), "81.85%"),
        ("Networks in the model", run["members"], 1),
        ("Peak memory in each quarter, GB", ", ".join(map(str, run["peak_gb_by_quarter"])), ""),
        ("Run folder", f"{run['folder_mb']} MB", ""),
        ("Seconds a candidate on the first rung", run["rungs"][0]["mean_seconds"], ""),
        (
            "Of those, outside the training steps",
            run["rungs"][0]["mean_seconds_outside_steps"],
            "",
        ),
        ("Share of the cores", f"{run['own_cpu_seconds'] / run['machine_cpu_seconds']:.0%}", ""),
    ]


def throughput():
    found = load("throughput")
    yield "`--config paper`, both cores, batch preparation included", "Pairs a second, median of 3"
    yield "Stock Keras layers", f"{found['literal']:,}"
    yield "anas", f"{found['fast']:,}, or **{found['ratio']} times**"


def kernels():
    yield "Network", "Kernels", "A training step, ms", "Times as long", "Peak memory, GB"
    for network, forms in load("kernels")["networks"].items():
        for form, row in forms.items():
            title = {"all": "All", "none": "None: the general learner"}.get(form, f"All but `{form}`")
            yield network, title, f"{row['ms']:.0f}", f"{row['ms'] / forms['all']['ms']:.2f}", row["peak_gb"]


def side_by_side():
    found, both = load("side_by_side"), ("other", "this")
    yield "", "Release 0.1 (`d7aec19`)", "This code"
    yield "Quora, `--time 5m`: test", *(with_interval(found["search"][each]["test"]) for each in both)
    yield "Unseen", *(percent(found["search"][each]["unseen"]["accuracy"]) for each in both)
    for name, title in {"paper": "The paper's network", "aligner": "A network with alignment"}.items():
        yield f"{title}, pairs a second", *(f"{found['training'][name][each]:,}" for each in both)
    yield "One pair, ms", *(f"{found['prediction'][each]:.2f}" for each in both)


def devices():
    found = load("commands")["devices"]
    yield "`--config paper`", "Compiling, s", "An epoch, s", "50 epochs, s", "Keras: 1 / 10 / 100 pairs, ms"
    for row in found["devices"]:
        epoch = "{:.1f} ({:.1f} to {:.1f})".format(row["epoch_seconds"], *row["epoch_seconds_range"])
        whole = f"{row['training_seconds']:,.0f}" + ", projected" * row["training_is_projected"]
        yield (
            f"anas, {row['device'].upper()}",
            row["compile_seconds"],
            epoch,
            whole,
            by_batch(row["latency_ms"]),
        )
    yield "Published, CPU", "", 54.7, "2,735", "17 / 17 / 39"
    yield "Published, GPU", "", 4.04, 202, "5 / 5 / 11"


def start_up():
    found = load("start_up")
    yield "From the command's start until a first candidate of the paper's space is scored", "Seconds"
    yield "With the 300-d subset", found["subset_seconds"]
    yield "With a generated, cached file of 400,000 × 300", found["full_size_seconds"]
    yield "Not included: that file's first parse", found["first_parse_seconds"]


def first_run():
    yield "Seed", "First result, s", "Candidates trained", "Test accuracy", "The whole command, s"
    for name, row in load("first_run").items():
        if name.startswith("seed "):
            figures = row["first_result_seconds"], row["trained"], percent(row["accuracy"])
            yield name.removeprefix("seed "), *figures, row["wall_seconds"]


def strategies():
    def cell(figure):
        return "{:.3g} ({:.3g} to {:.3g})".format(figure["median"], *figure["interval"]) if figure else ""

    yield (
        "Strategy",
        "Seeds that got there",
        "CPU seconds of training",
        "`guided` needs this share",
        "Trials until one of the best is tried",
    )
    for name, row in load("strategies")["strategies"].items():
        share = cell(row["guided_needs"]) * (name != "guided")
        yield name, row["reached"], cell(row["seconds"]), share, cell(row.get("trials_to_meet"))


def _ranking(dataset, title):
    yield title, "Regression", "Pairwise", "G1", "G2"
    for learner, row in load("ranking_tables")["tables"][dataset].items():
        yield learner, *("{mean:.2f} ± {sd:.2f} ({published:.2f})".format(**cell) for cell in row.values())


def cifar10():
    return _ranking("cifar10", "CIFAR-10")


def cifar100():
    return _ranking("cifar100", "CIFAR-100")


TABLES = (
    paper_space,
    throughput,
    kernels,
    side_by_side,
    devices,
    start_up,
    first_run,
    strategies,
    cifar10,
    cifar100,
)
