"""Workers and files."""

from benchmarks.common import load


def dask():
    found = load("resilience")["dask"]
    yield (
        f"The same {found['local']['trials']} trials on Quora, 50-d vectors",
        "Whole command, s",
        "First result to last, s",
    )
    for name, title in {"local": "Two local workers", "dask": "Two Dask workers on the same machine"}.items():
        yield title, found[name]["whole_seconds"], found[name]["trial_seconds"]


def coordinator():
    yield "Strategy", "Results a second"
    yield from ((name, row["results_a_second"]) for name, row in load("resilience")["coordinator"].items())


def reading():
    found = load("reading")
    against = "{anas_wall_seconds:.2f} s against {pandas_wall_seconds:.2f} s: {wall_ratio} times"
    against += "; {cpu_ratio} in CPU time"
    yield "", "Result"
    yield "Quora as gzip, against `pandas.read_csv`", against.format(**found["speed"]["gzip"])
    yield "Quora unpacked, where pandas uses both cores", against.format(**found["speed"]["plain"])
    yield (
        "Ten times the rows",
        "{wall_seconds} times the time, {peak_mb} times the peak memory".format(**found["growth"]["factors"]),
    )
    yield (
        "Peak memory of `anas predict`",
        ", ".join("{peak_mb} MB for {rows:,} rows".format(**run) for run in found["predict"]["runs"]),
    )


TABLES = dask, coordinator, reading
