"""`anas label`."""

import numpy as np

from benchmarks.common import load


def _by_set(part):
    """Each set's figures, with one number for each seed, and last their means over the sets."""
    found = {
        name: {key: np.array(values) for key, values in figures.items()}
        for name, figures in load("labelling")[part].items()
    }
    keys = next(iter(found.values()))
    return found | {"Mean": {key: np.mean([each[key] for each in found.values()], axis=0) for key in keys}}


def _spread(values):
    return f"{values.mean():.1f} ± {values.std(ddof=1):.1f}"


def _gain(figures):
    return f"{(figures['few'] - figures['none']).mean():+.1f}"


def labelling():
    yield "F1", "No answers", "**50 answers**", "Gain", "50 answers, with nothing learned", "200 answers"
    for name, figures in _by_set("replay").items():
        untaught, many = (_spread(figures[key]) for key in ("few_untaught", "many"))
        yield name, f"{figures['none'][0]:.1f}", _spread(figures["few"]), _gain(figures), untaught, many


def labelling_next_month():
    yield "F1 on the other half", "No labels", "With `--labels`", "Gain"
    for name, figures in _by_set("next_month").items():
        yield name, f"{figures['none'][0]:.1f}", _spread(figures["few"]), _gain(figures)


def labelling_estimates():
    yield "Mean error in points; seeds in which the 90% interval holds", "Precision", "Recall"
    for name, figures in _by_set("replay").items():
        cells = (
            f"{figures[f'{figure}_error'].mean():+.1f}; {figures[f'{figure}_covered'].mean():.0%}"
            for figure in ("precision", "recall")
        )
        yield name, *cells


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


TABLES = labelling, labelling_next_month, labelling_estimates, labelling_server
