"""The built-in spaces, in the form of a space file, and the blueprints that the wide one starts from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from anas.runs.blueprint import CHOICES, Blueprint

_PAPER = {
    "blocks": {"low": 0, "high": 19},
    "units": {"low": 10, "high": 500},
    "dropout": {"low": 0.0, "high": 0.5},
    "learning_rate": {"low": 0.0001, "high": 0.1, "log": True},
    "batch_size": {"low": 50, "high": 10_000, "log": True},
    "schedule": "linear",
    "both_orders": True,
}
_SWITCHES = ("shared_encoder", "convolution", "symmetric", "overlap", "sentence_vectors", "residual")
_WIDE = {
    **_PAPER,
    **{name: [False, True] for name in _SWITCHES},
    **{name: list(choices) for name, choices in CHOICES.items()},
    "width": [0, 32, 48, 64, 96, 128, 192, 300],
    "offsets": [0, 16, 32, 64],
    "alignments": {"low": 0, "high": 3},
    "weight_decay": [0.0, 0.01, 0.05, 0.1, 0.3, 1.0],
    "token_dropout": {"low": 0.0, "high": 0.3},
    "averaging": [0.0, 0.1, 0.3],
    "epochs": {"low": 2, "high": 30, "log": True},
}
SPACES: Mapping[str, Mapping[str, Any]] = {"wide": _WIDE, "paper": _PAPER}

_ALIGNER = Blueprint(
    blocks=2,
    units=256,
    learning_rate=0.004,
    batch_size=512,
    schedule="linear",
    both_orders=True,
    width=64,
    shared_encoder=True,
    offsets=32,
    convolution=True,
    alignments=1,
    symmetric=True,
    overlap=True,
    normalization="layer",
    optimizer="muon",
    weight_decay=0.05,
    token_dropout=0.05,
    epochs=5,
)
STARTERS = (
    _ALIGNER,
    replace(
        _ALIGNER,
        convolution=False,
        alignments=0,
        width=300,
        learning_rate=0.005,
        weight_decay=0.01,
        token_dropout=0.02,
        epochs=4,
    ),
    # Offsets remember texts. Without them a network overfits later, and does better on new ones.
    replace(_ALIGNER, width=128, offsets=0, epochs=16),
    replace(_ALIGNER, width=96, offsets=16, dropout=0.15, token_dropout=0.08, epochs=6),
    replace(_ALIGNER, alignments=2, offsets=0, epochs=10),
)
"""Unlike one another, since that is what an ensemble gains from. The first ones need least time."""

_LINEAR = replace(
    _ALIGNER,
    width=0,
    blocks=0,
    units=64,
    normalization="none",
    optimizer="adam",
    learning_rate=0.03,
    batch_size=64,
    weight_decay=0.01,
    epochs=15,
)
_ONE_BLOCK = replace(_LINEAR, blocks=1, learning_rate=0.005, dropout=0.2, epochs=8)
_READER = replace(_ONE_BLOCK, learning_rate=0.003, dropout=0.3, offsets=16, epochs=3)
SMALL_DATA_STARTERS = (
    _LINEAR,
    replace(_LINEAR, sentence_vectors=True, learning_rate=0.02, epochs=12),
    _ONE_BLOCK,
    replace(_ONE_BLOCK, sentence_vectors=True, learning_rate=0.003, dropout=0.3, epochs=6),
    replace(_READER, width=128, convolution=False, alignments=0),
    replace(_READER, width=64, optimizer="muon"),
)
"""A few thousand pairs can teach little more than how to weigh features."""
