"""Options that `anas search` and `anas train` share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Data = Annotated[
    str, Option(metavar="FILE", help="Labelled pairs; - for standard input; demo (synthetic); or quora.")
]
Out = Annotated[Path | None, Option(metavar="DIR", help="The run folder.", show_default="new, under runs/")]
Embeddings = Annotated[
    str,
    Option(metavar="NAME|PATH", help="Word vectors: auto, corpus, glove.6B, glove.840B, or a vector file."),
]
MaxTokens = Annotated[int, Option(metavar="N", min=1, max=4096, help="Longer texts are cut to this length.")]
Seed = Annotated[
    int, Option(metavar="N", min=0, max=2**32 - 1, help="Decides the split and all other draws.")
]
Device = Annotated[Literal["auto", "cpu", "gpu"], Option(help="Where networks train.")]
