from typing import Annotated

from typer import Argument

from anas.data.catalogue import BUILT_IN


def fetch(
    name: Annotated[
        str,
        Argument(
            metavar="NAME",
            help=f"{', '.join(BUILT_IN)}, a Hugging Face model as owner/name, "
            "glove.6B, glove.840B, quora or pri.",
        ),
    ],
) -> None:
    """Download a pretrained model, word vectors or a data set into the cache, and print its path.

    ANAS_CACHE moves the cache; ANAS_OFFLINE=1 forbids downloads.

    Example: anas fetch all-MiniLM-L6-v2
    """
    from anas.data.sources import fetch_by_name

    print(fetch_by_name(name))
