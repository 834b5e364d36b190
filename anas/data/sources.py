"""What the names given to --data, --embeddings and --encoder stand for."""

import logging
from pathlib import Path

from anas.data import catalogue, hub
from anas.data.cache import offline_setting
from anas.data.demo import demo_rows
from anas.data.downloads import DOWNLOADS, cached, fetch
from anas.errors import AnasError

log = logging.getLogger(__name__)

EMBEDDINGS_FOLDER = Path("embeddings")
GLOVES = ("glove.840B", "glove.6B")  # The better one first.
ENCODER_FORMS = (catalogue.Form.GRAPH, catalogue.Form.WEIGHTS)  # A graph runs as it is.


def locate_data(name: str) -> str | Path | list[dict[str, object]]:
    """A source for `read_pairs`: the file of that name, else the built-in `demo` or the `quora` download."""
    if name == "demo" and not Path(name).is_file():
        log.info("The built-in set is synthetic. Its figures say nothing about real text.")
        return [dict(zip(("question1", "question2", "label"), row, strict=True)) for row in demo_rows()]
    if name == "quora" and not Path(name).is_file():
        return fetch(name)
    return name


def locate_vectors(name: str, *, english: bool, worth_a_download: bool = True) -> Path | None:
    """The vector file that --embeddings names; None means that vectors are to be learned from the text.

    Unless it is `worth_a_download`, `auto` takes GloVe only if it is already there.
    """
    if name == "corpus":
        return None
    if name == "auto":
        return _automatic_vectors(english, worth_a_download)
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if name in GLOVES:
        return _dropped_in(name) or fetch(name)
    raise AnasError(f"{name}: no such file. --embeddings takes auto, corpus, {', '.join(GLOVES)} or a file.")


def locate_encoder(name: str, *, wanted: bool, english: bool = True) -> Path | None:
    """The sentence encoder that --encoder names, if any. `wanted` says whether `auto` should take one."""
    if name == "none" or (name == "auto" and not wanted):
        return None
    from anas.data.pretrained.conversion import as_encoder, lacks_dense_layers

    if name == "auto":
        name = catalogue.ENGLISH if english else catalogue.MULTILINGUAL
        folder = hub.model_if_available(name, *ENCODER_FORMS, without="a sentence encoder")
        return as_encoder(folder) if folder else None
    folder = hub.locate_model(name, *ENCODER_FORMS)
    if lacks_dense_layers(folder):
        folder = hub.locate_model(name, catalogue.Form.WEIGHTS)
    return as_encoder(folder)


def fetch_by_name(name: str) -> Path:
    """What `anas fetch` does. A model is fetched in each form that it has, so that all work runs offline."""
    if name in DOWNLOADS:
        return fetch(name)
    if "/" not in name and name not in catalogue.BUILT_IN:
        names = ", ".join([*DOWNLOADS, *catalogue.BUILT_IN])
        raise AnasError(
            f'There is no download named "{name}". Choose from {names}, or name a model as owner/name.'
        )
    folders = []
    for form in ENCODER_FORMS:
        try:
            folders.append(hub.locate_model(name, form))
        except hub.NoSuchModelError:
            if form is ENCODER_FORMS[-1] and not folders:
                raise
    return folders[0]


def _automatic_vectors(english: bool, worth_a_download: bool) -> Path | None:
    instead = "so word vectors are learned from the training text (--embeddings corpus)"
    if not english:
        log.info(f"The text does not look English and GloVe is, {instead}.")
        return None
    for path in (*map(_dropped_in, (*GLOVES, "glove")), *map(cached, GLOVES)):
        if path:
            return path
    if not worth_a_download:
        return None
    if setting := offline_setting():
        log.info(f"GloVe is not in {EMBEDDINGS_FOLDER}/ or the cache and {setting} is set, {instead}.")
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
