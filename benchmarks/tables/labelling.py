"""`anas label`."""

from benchmarks.common import load

SETS = ("abt-buy", "quora", "abt-buy-labelled", "quora-labelled")


def _rows(cells):
    found = load("labelling")
    peers = (found.get(f"peer {name}", {"f1": "Not measured"})["f1"] for name in SETS)
    results = [found[f"replay {name}"] | {"dedupe": f1} for name, f1 in zip(SETS, peers, strict=True)]
    return ((title, *(cell.format(**each) for each in results)) for title, cell in cells.items())


def _spread(key):
    return f"{{{key}[mean]:.1f}} ± {{{key}[sd]:.1f}}"


def labelling():
    yield "F1 on held-out pairs, mean ± standard deviation", *(f"`{name}`" for name in SETS)
    yield from _rows(
        {
            "50 chosen answers": _spread("chosen_50"),
            "**200 chosen answers**": _spread("chosen_200"),
            "200 random answers": _spread("random_200"),
            "600 random answers": _spread("random_600"),
            "No labels: the default threshold of `anas dedupe`": "{default_threshold}",
            "The same similarity, with a threshold tuned on all labels": "{tuned_threshold}",
            "The library dedupe, with all labels": "{dedupe}",
            "Seeds in which 200 chosen beat 600 random": "{seeds_won}",
            "Pairs, and their share of duplicates": "{pairs:,}, {duplicates:.0%}",
            "Labelled duplicates that are among the pairs": "{reach:.1%}",
        }
    )


def labelling_estimates():
    yield "Mean error in points; seeds in which the 90% interval holds", *(f"`{name}`" for name in SETS)
    yield from _rows(
        {
            figure.title(): f"{{{figure}_error[mean]:+.1f}}; {{{figure}_covered[mean]:.0%}}"
            for figure in ("precision", "recall")
        }
    )


def labelling_server():
    speed, kills = (load("labelling")[part] for part in ("speed", "kills"))
    yield "", "Result"
    yield (
        f"From an answer to the next pair, with {speed['texts']:,} texts",
        "Median {median:.0f} ms, 95th percentile {p95:.0f} ms, worst {max:.0f} ms".format(
            **speed["next_pair_ms"]
        ),
    )
    yield "Start; opening the review", "{start_up_seconds} s; {review_seconds} s".format(**speed)
    yield "Resident memory", f"{speed['resident_mb']:,} MB"
    yield f"{kills['kills']} kills", "{lost} lost of {acknowledged:,} acknowledged answers".format(**kills)


TABLES = labelling, labelling_estimates, labelling_server
