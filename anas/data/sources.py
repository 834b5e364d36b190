"""What the names given to --data, --embeddings and --encoder stand for."""

import logging
from pathlib import Path

from anas.data.demo import demo_rows
from anas.data.downloads import DEFAULT_ENCODER, cached, fetch, is_offline
from anas.errors import AnasError

log = logging.getLogger(__name__)

EMBEDDINGS_FOLDER = Path("embeddings")
GLOVES = ("glove.840B", "glove.6B")  # The better one first.


def locate_data(name: str) -> str | Path | list[dict[str, object]]:
    """A source for `read_pairs`: the file of that name, else the built-in `demo` or the `quora` download."""
    if name == "demo" and not Path(name).is_file():
        log.info("The built-in set is synthetic. Its figures say nothing about real text.")
        return [dict(zip(("question1", "question2", "label"), row, strict=True)) for row in demo_rows()]
    if name == "quora" and not Path(name).is_file():
        return fetch(name)
    return name


def locate_vectors(name: str, *, english: bool) -> Path | None:
    """The vector file that --embeddings names; None means that vectors are to be learned from the text."""
    if name == "corpus":
        return None
    if name == "auto":
        return _automatic_vectors(english)
    if (path := Path(name).expanduser()).is_file():
        return path
    if name in GLOVES:
        return _dropped_in(name) or fetch(name)
    raise AnasError(f"{name}: no such file. --embeddings takes auto, corpus, {', '.join(GLOVES)} or a file.")


def locate_encoder(name: str, *, wanted: bool) -> Path | None:
    """The sentence encoder that --encoder names, if any. `wanted` says whether `auto` should take one."""
    if name == "none":
        return None
    if name == "auto":
        return _automatic_encoder() if wanted else None
    if (path := Path(name).expanduser()).exists():
        return path
    if name == DEFAULT_ENCODER:
        return fetch(name)
    raise AnasError(
        f"{name}: no such file or folder. --encoder takes auto, none, {DEFAULT_ENCODER} or a path."
    )


def _automatic_encoder() -> Path | None:
    try:
        return fetch(DEFAULT_ENCODER)
    except (AnasError, OSError):
        cause = "ANAS_OFFLINE is set" if is_offline() else "its download failed"
        log.warning(
            f"Going on without a sentence encoder: {DEFAULT_ENCODER} is not in the cache and {cause}. "
            f"Small sets gain much from one; try `anas fetch {DEFAULT_ENCODER}`, or --encoder PATH."
        )
        return None


def _automatic_vectors(english: bool) -> Path | None:
    instead = "so word vectors are learned from the training text (--embeddings corpus)"
    if not english:
        log.info(f"The text does not look English and GloVe is, {instead}.")
        return None
    for path in (*map(_dropped_in, (*GLOVES, "glove")), *map(cached, GLOVES)):
        if path:
            return path
    if is_offline():
        log.info(f"GloVe is not in {EMBEDDINGS_FOLDER}/ or the cache and ANAS_OFFLINE is set, {instead}.")
        return None
    try:
        return fetch("glove.6B")
    except AnasError as error:
        log.warning(f"{error}\nGloVe cannot be had offline, {instead}.")
        return None


def _dropped_in(name: str) -> Path | None:
    """A 300-d file of that GloVe release in the embeddings folder, under its published name."""
    for pattern in (f"{name}*.300d*", f"{name}.zip"):
        for path in sorted(EMBEDDINGS_FOLDER.rglob(pattern)):
            if path.is_file() and path.suffix in (".txt", ".gz", ".zip"):
                return path
    return None
