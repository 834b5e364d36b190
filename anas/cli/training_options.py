"""Options that `anas search` and `anas train` share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Data = Annotated[
    str, Option(metavar="FILE", help="Labelled pairs; - for standard input; demo (synthetic); or quora.")
]
Config = Annotated[
    str, Option(metavar="paper|FILE|MODEL", help="A blueprint such as a run's best.json, or a whole model.")
]
Out = Annotated[Path | None, Option(metavar="DIR", help="The run folder.", show_default="new, under runs/")]
Embeddings = Annotated[
    str,
    Option(metavar="NAME|PATH", help="Word vectors: auto, corpus, glove.6B, glove.840B, or a vector file."),
]
Encoder = Annotated[
    str,
    Option(metavar="NAME|PATH", help="A frozen sentence encoder: auto, none, all-MiniLM-L6-v2, or a folder."),
]
MaxTokens = Annotated[
    int | None,
    Option(
        metavar="N", min=1, max=4096, help="Longer texts are cut.", show_default="from the data; paper: 25"
    ),
]
Split = Annotated[
    Literal["random", "unseen"], Option(help="unseen keeps the parts free of shared questions.")
]
Validation = Annotated[str | None, Option(metavar="FILE", help="Your own validation pairs.")]
Test = Annotated[str | None, Option(metavar="FILE", help="Your own test pairs.")]
Metric = Annotated[
    Literal["accuracy", "f1"] | None,
    Option(help="What the threshold is chosen for.", show_default="f1 if under 20% are duplicates"),
]
MinPrecision = Annotated[
    float | None, Option(metavar="P", help="Choose the threshold for the most recall at this precision.")
]
Seed = Annotated[
    int, Option(metavar="N", min=0, max=2**32 - 1, help="Decides the split and all other draws.")
]
Device = Annotated[Literal["auto", "cpu", "gpu"], Option(help="Where models train.")]
Plugin = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A Python file with families or a strategy of your own.")
]
