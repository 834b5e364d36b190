from typing import Annotated

from typer import Argument


def fetch(
    name: Annotated[
        str, Argument(metavar="NAME", help="glove.6B, glove.840B, all-MiniLM-L6-v2, quora or pri.")
    ],
) -> None:
    """Download word vectors, a sentence encoder or a data set into the cache, and print its path.

    ANAS_CACHE moves the cache; ANAS_OFFLINE=1 forbids downloads.

    Example: anas fetch glove.6B
    """
    from anas.data import downloads

    print(downloads.fetch(name))
