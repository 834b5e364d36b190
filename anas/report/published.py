"""What Wang et al. (ANAS, ICIS 2021) published for Quora, and whether some data is Quora."""

from collections.abc import Mapping
from typing import Any

QUORA_PAIRS = range(390_000, 404_352)
"""Copies differ in how many broken rows they leave out."""

ACCURACY = {
    "forest": {"train": 0.9459, "test": 0.7450},
    "gbdt": {"train": 0.9843, "test": 0.7706},
    "svm": {"train": 0.7875, "test": 0.6799},
    "model": {"train": 0.9640, "test": 0.8180},
}
"""`model` is the winner of the paper's search."""
EPOCH_SECONDS = {"CPU": 54.7, "GPU": 4.04}

ACCURACY_NOTE = (
    "Published: the test accuracy in the ANAS paper (Wang et al., 2021), on another split of Quora. "
    "Its baselines read token ids."
)
MODEL_NOTE = f"{ACCURACY_NOTE} Beside this model stands the winner of its search."
SPEED_NOTE = "Published: the ANAS paper's own winner (Wang et al., 2021), on its machines and another split."


def is_quora(provenance: Mapping[str, Any]) -> bool:
    """Whether the pairs are all of Quora Question Pairs, by their number and their file's name or columns.

    Args:
        provenance: A run's settings, or `Dataset.provenance`.
    """
    account = " ".join(provenance["read"]).lower()
    is_named = "quora" in account or '"question1"' in account
    return is_named and sum(provenance["sizes"].values()) in QUORA_PAIRS


def accuracy_cell(name: str | None) -> str:
    """The published test accuracy of a baseline or of the `model`, for a table."""
    return f"{ACCURACY[name]['test']:.1%}" if name in ACCURACY else "-"
