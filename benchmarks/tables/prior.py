"""What the prior is worth on sets that it has not seen."""

from benchmarks.common import load


def prior_replay():
    yield (
        "Set and training pairs",
        "The starters take, s",
        "Their loss",
        "`guided` in that time",
        "`random` in three times that",
        "Share of its time in which `guided` gets there",
        "Pairs of candidates in order",
    )
    for name, row in load("prior")["replay"].items():
        share = row["share_of_random_time"]
        yield (
            "{}, {}".format(*name.rsplit("-", 1)),
            row["starters_seconds"],
            *(f"{row[key]:.3f}" for key in ("starters_loss", "guided_loss", "random_final_loss")),
            f"{share:.2f}" if share else "Never",
            f"{row['pairs_in_order']:.0%}",
        )


def prior_real():
    yield "Set", "Search", "Candidates", "Training, s", "Test log loss", "Test AUC"
    for name, searches in load("prior").items():
        for title, row in searches.items() if name.startswith("real ") else ():
            figures = f"{row['log_loss']:.3f}", f"{row['auc']:.3f}"
            yield name.removeprefix("real "), title, row["candidates"], round(row["seconds"]), *figures


TABLES = prior_replay, prior_real
