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
    return f"{values.mean():.1f}±{values.std(ddof=1):.1f}"


def labelling():
    yield "F1", "No answers", "50 answers", "200 answers"
    for name, figures in _by_set("replay").items():
        yield name, f"{figures['none'][0]:.1f}", _spread(figures["few"]), _spread(figures["many"])


TABLES = (labelling,)
