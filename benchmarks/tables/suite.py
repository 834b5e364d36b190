import json
from collections import defaultdict
from statistics import mean

from benchmarks.common import RESULTS, load
from benchmarks.suite.sets import SETS
from benchmarks.tables.cells import processor

NAMES = {
    "majority": "Always the commonest answer",
    "baselines": "Best of anas's baselines",
    "cosine": "The encoder's plain cosine",
    "bi-encoder": "sentence-transformers, bi-encoder",
    "cross-encoder": "sentence-transformers, cross-encoder",
    "autogluon": "AutoGluon",
    "release": "anas 0.2",
    "first-starter": "anas, held to its first starter",
    "anas": "**anas**",
}


def rows():
    """The runs of each set, method and limit, one for each seed."""
    runs = defaultdict(list)
    for path in sorted((RESULTS / "suite").glob("*.json")):
        run = json.loads(path.read_text())
        runs[run["set"], run["method"], run["seconds"]].append(run)
    order = sorted(runs, key=lambda row: (list(SETS).index(row[0]), list(NAMES).index(row[1]), row[2]))
    return {row: runs[row] for row in order}


def points(seeds):
    return 100 * mean(run["figure"] for run in seeds)


def leads():
    others = {
        "Two minutes, over two of anas 0.2": (120, "release", 120),
        "Ten minutes, over ten of anas 0.2": (600, "release", 600),
        "Two minutes, over ten of the cross-encoder": (120, "cross-encoder", 600),
        "Two minutes, over ten of the bi-encoder": (120, "bi-encoder", 600),
    }
    figures = {row: points(seeds) for row, seeds in rows().items()}
    columns = [
        {
            name: figures[name, "anas", seconds] - figures[name, *other]
            for name in SETS
            if (name, "anas", seconds) in figures and (name, *other) in figures
        }
        for seconds, *other in others.values()
    ]
    yield "Lead of anas, in points", *others
    for name in SETS:
        yield name, *(f"{column[name]:+.1f}" if name in column else "" for column in columns)
    yield "Mean", *(f"{mean(column.values()):+.1f}" if column else "" for column in columns)


def suite():
    yield (
        "Set",
        "Method",
        "Limit",
        "Figure, mean of the seeds",
        "Seeds",
        "Took",
        "Memory",
        "One pair, ms",
        "Cores",
        "Commit",
    )
    for seeds in rows().values():
        first = seeds[0]
        low, high = (100 * mean(run["interval"][end] for run in seeds) for end in (0, 1))
        yield (
            f"{first['set']}, {SETS[first['set']].figure}",
            NAMES[first["method"]],
            f"{first['seconds']} s" if first["seconds"] else "",
            f"{points(seeds):.1f} ({low:.1f} to {high:.1f})",
            len(seeds),
            f"{max(run['took'] for run in seeds)} s",
            f"{max(run['peak_gb'] for run in seeds)} GB",
            f"{mean(run['latency_ms'] for run in seeds):.1f}" if first["latency_ms"] else "",
            ", ".join(sorted({processor(run) for run in seeds})),
            ", ".join(sorted({run["commit"] for run in seeds})),
        )


def student():
    found = load("student")
    sets = {name: found[name] for name in SETS if name in found}
    keys = "cheap", "student", "ensemble"
    sets["Mean"] = {key: mean(row[key] for row in sets.values()) for key in (*keys, "latency_ms")}
    yield (
        "",
        "Best cheap finalist",
        "**Student**",
        "Ensemble",
        "Share of the gap closed",
        "The student's ms a pair",
    )
    for name, row in sets.items():
        closed = (row["student"] - row["cheap"]) / (row["ensemble"] - row["cheap"])
        yield name, *(f"{100 * row[key]:.1f}" for key in keys), f"{closed:.0%}", f"{row['latency_ms']:.1f}"


def preparation():
    yield (
        "Boosted trees",
        "Prepared texts",
        "Texts as written",
        "Folds, vocabulary fitted before",
        "Fitted inside",
    )
    for name, row in load("preparation")["sets"].items():
        keys = "prepared", "as_written", "before", "inside"
        yield f"{name}, {row['figure']}", *(f"{row[key]:.3f}" if key in row else "" for key in keys)


def rare_words():
    families = {"trees": "Boosted trees", "features": "Feature network", "words": "Word network"}
    yield "With the rule, and its effect", *families.values(), "Standard error"
    for name, row in load("rare_words")["sets"].items():
        cells = (
            f"{row[family]['rule']:.3f} ({row[family]['rule'] - row[family]['all_words']:+.3f})"
            for family in families
        )
        yield f"{name}, {row['figure']}", *cells, f"{row['noise']:.3f}"


def cases():
    found = load("cases")
    count, seconds = found["cases"], found["cpu_seconds"]
    yield (
        "",
        "Files of names right",
        "Files of text right",
        "The same among the tickets",
        "Preparation's share of the tickets' CPU time",
    )
    for encoder, title, key in [
        ("auto", "The defaults", "default_dedupe"),
        ("none", "Offline with nothing cached: words alone", "dedupe"),
    ]:
        right = (
            f"{count - len(found[f'{encoder}_{place}']['wrong'])} of {count}"
            for place in ("alone", "among_tickets")
        )
        yield (
            title,
            f"{found['name_cases'] - len(found[f'{encoder}_names']['wrong'])} of {found['name_cases']}",
            *right,
            f"{seconds['preparation'] / seconds[key]:.0%}" if key in seconds else "Not measured",
        )


def prepared_tickets():
    yield "Of the 66 Hadoop links, with no labels", "First", "In the top 5", "In the top 10"
    yield "Prepared texts", *(load("matching")["anas"]["tickets"][f"in_top_{top}"] for top in (1, 5, 10))
    yield "Texts as written", *load("cases")["as_written"].values()


TABLES = [leads, suite, preparation, rare_words, cases, prepared_tickets]
