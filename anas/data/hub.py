"""Pretrained models: from a folder, a built-in name or a Hugging Face id to a folder on this machine."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from anas.data.cache import cache_folder, hub_cache_folder, offline_setting
from anas.errors import AnasError
from anas.tools.files import sha256

log = logging.getLogger(__name__)


class Form(Enum):
    """The file that holds a model's weights. Its tokenizer.json and settings come with it."""

    WEIGHTS = "model.safetensors"
    GRAPH = "onnx/model.onnx"


TOKENIZER = "tokenizer.json"
SETTINGS = (
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
    *(f"{place}_Dense/{name}" for place in (2, 3) for name in ("config.json", "model.safetensors")),
)
OUTSIDE_WEIGHTS = ("onnx/model.onnx_data", "onnx/model.onnx.data")
"""Where a graph of over 2 GB has its weights. A model folder needs a graph in one file."""
ANSWER_SECONDS = 15


@dataclass(frozen=True)
class Source:
    repository: str
    revision: str = "main"
    sha256: str | None = None
    """Of the weights. With it, a mirror that holds only the main branch can stand in for the revision."""

    @property
    def revisions(self) -> tuple[str, ...]:
        return (self.revision, "main") if self.sha256 else (self.revision,)


@dataclass(frozen=True)
class BuiltIn:
    licence: str
    layers: int
    width: int
    """With `layers`, it tells what the model costs before it is downloaded."""
    sources: dict[Form, Source]


ENGLISH = "all-MiniLM-L6-v2"
MULTILINGUAL = "paraphrase-multilingual-MiniLM-L12-v2"
INFERENCE = "nli-MiniLM2-L6-H768"
LARGER_ENGLISH = "all-MiniLM-L12-v2"
LARGER_MULTILINGUAL = "paraphrase-multilingual-mpnet-base-v2"
ROBERTA = "roberta-base"
MPNET = "all-mpnet-base-v2"
DEBERTA = "nli-deberta-v3-xsmall"
_MULTILINGUAL = f"sentence-transformers/{MULTILINGUAL}", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_MPNET = f"sentence-transformers/{MPNET}", "e8c3b32edf5434bc2275fc9bab85f82640a19130"
BUILT_IN = {
    ENGLISH: BuiltIn(
        licence="Apache-2.0",
        layers=6,
        width=384,
        sources={
            Form.WEIGHTS: Source(
                f"sentence-transformers/{ENGLISH}",
                "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
                "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
            ),
            Form.GRAPH: Source(
                f"Xenova/{ENGLISH}",
                "751bff37182d3f1213fa05d7196b954e230abad9",
                "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
            ),
        },
    ),
    MULTILINGUAL: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=384,
        sources={
            Form.WEIGHTS: Source(
                *_MULTILINGUAL, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"
            ),
            Form.GRAPH: Source(*_MULTILINGUAL),
        },
    ),
    INFERENCE: BuiltIn(
        licence="Apache-2.0",
        layers=6,
        width=768,
        sources={
            Form.WEIGHTS: Source(
                f"cross-encoder/{INFERENCE}",
                "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
                "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35",
            )
        },
    ),
    LARGER_ENGLISH: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=384,
        sources={
            Form.WEIGHTS: Source(
                f"sentence-transformers/{LARGER_ENGLISH}",
                "a50ef00143b4d5391434df20ae11632588ac25be",
                "d2d541e5f101695ae495eacd867a8d025ecfe8f9674fb23aa6cf93cdb60a5542",
            )
        },
    ),
    LARGER_MULTILINGUAL: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=768,
        sources={
            Form.WEIGHTS: Source(
                f"sentence-transformers/{LARGER_MULTILINGUAL}",
                "4328cf26390c98c5e3c738b4460a05b95f4911f5",
                "b5722100700c48b74c9c199c5f39ff9493c94d1497f719e791d4bc3861d7714a",
            )
        },
    ),
    ROBERTA: BuiltIn(
        licence="MIT",
        layers=12,
        width=768,
        sources={
            Form.WEIGHTS: Source(
                f"FacebookAI/{ROBERTA}",
                "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
                "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
            )
        },
    ),
    MPNET: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=768,
        sources={
            Form.WEIGHTS: Source(*_MPNET, "78c0197b6159d92658e319bc1d72e4c73a9a03dd03815e70e555c5ef05615658"),
            Form.GRAPH: Source(*_MPNET),
        },
    ),
    DEBERTA: BuiltIn(
        licence="Apache-2.0",
        layers=12,
        width=384,
        sources={
            Form.WEIGHTS: Source(
                f"cross-encoder/{DEBERTA}",
                "a150876415327c80daeff35ca6f68f5ed8cf5c24",
                "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
            )
        },
    ),
}


class NoSuchModelError(AnasError):
    """The model is not to be had in that form, though nothing went wrong on the way."""


def locate_model(name: str, *forms: Form) -> Path:
    """The model's folder, in the first of `forms` that is cached, else the first that the hub has.

    `name` is a path, which is returned as it is, a key of `BUILT_IN`, `owner/name` or `owner/name@revision`.
    """
    if folder := cached_model(name, *forms):
        return folder
    if not (sources := _sources(name, forms)):
        raise NoSuchModelError(
            f"{name}: no such file or folder. Name a folder, a Hugging Face model as owner/name, "
            f"or one of {', '.join(BUILT_IN)}."
        )
    if setting := offline_setting():
        raise NoSuchModelError(f"{name} is not in the cache, and {setting} forbids downloading it.")
    for form, source in sources:
        for revision in source.revisions:
            try:
                return _download(name, form, source, revision)
            except NoSuchModelError as error:
                absence = error
            except Exception as error:  # The hub client passes on its HTTP library's errors.
                raise AnasError(f"Could not download {name}: {error}") from None
    raise NoSuchModelError(f"{name} is no file or folder here, and {absence}")


def cached_model(name: str, *forms: Form) -> Path | None:
    """As `locate_model`, but it asks no server."""
    if (path := Path(name).expanduser()).exists():
        return path
    # The first release kept its one encoder here.
    if name == ENGLISH and Form.GRAPH in forms and _holds(cache_folder() / name, "model.onnx"):
        return cache_folder() / name
    folders = (_cached(form, source) for form, source in _sources(name, forms))
    return next(filter(None, folders), None)


def model_if_available(name: str, *forms: Form, without: str) -> Path | None:
    """As `locate_model`, but where that fails it warns that the work goes on `without` something."""
    try:
        return locate_model(name, *forms)
    except AnasError as error:
        log.warning(f"Going on without {without}. {error}")
        return None


def locate_repository(name: str, marker: str) -> Path | None:
    """The data files of a hub repository that holds the file `marker`. None where `name` is no hub id."""
    if Path(name).exists() or built_in_name(name) or not (sources := _sources(name, [Form.GRAPH])):
        return None
    from huggingface_hub import snapshot_download

    _, source = sources[0]
    refusal = f"{name} is not a folder, and cannot be had from Hugging Face"
    setting = offline_setting()
    obstacle = setting and f"{setting} forbids downloading it."
    try:
        if not obstacle and marker not in _listing(source.repository, source.revision):
            raise NoSuchModelError(f"it has no {marker}.")
    except NoSuchModelError as error:
        raise AnasError(f"{refusal}: {error}") from None
    except Exception as error:  # The hub client passes on its HTTP library's errors.
        obstacle = f"the hub does not answer: {_first_line(error)}"
    try:
        folder = snapshot_download(
            source.repository,
            revision=source.revision,
            allow_patterns=["*.json", "*.onnx", "*.npy", "*.keras"],
            cache_dir=hub_cache_folder(),
            local_files_only=bool(obstacle),
        )
    except Exception as error:
        cause = f"it is not in the cache, and {obstacle}" if obstacle else _first_line(error)
        raise AnasError(f"{refusal}: {cause}") from None
    return Path(folder)


def built_in_name(name: str) -> str | None:
    """The key of `BUILT_IN` that a short name or a full id stands for."""
    for key, model in BUILT_IN.items():
        if name in (key, model.sources[Form.WEIGHTS].repository):
            return key
    return None


def _sources(name: str, forms: Sequence[Form]) -> list[tuple[Form, Source]]:
    if key := built_in_name(name):
        sources = BUILT_IN[key].sources
        return [(form, sources[form]) for form in forms if form in sources]
    found = re.fullmatch(r"((\w[\w.-]*)/\w[\w.-]*)(?:@(\S+))?", name, re.ASCII)
    # A mistyped path is not sent to the hub.
    if not found or Path(found[2]).exists():
        return []
    return [(form, Source(found[1], found[3] or "main")) for form in forms]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _holds(folder: Path, weights: str) -> bool:
    return (folder / weights).is_file() and (folder / TOKENIZER).is_file()


def _snapshot(form: Form, source: Source, revision: str, **options: Any) -> Path:
    from huggingface_hub import snapshot_download

    files = [form.value, TOKENIZER, *SETTINGS]
    folder = snapshot_download(
        source.repository, revision=revision, allow_patterns=files, cache_dir=hub_cache_folder(), **options
    )
    return Path(folder)


def _cached(form: Form, source: Source) -> Path | None:
    for revision in source.revisions:
        try:
            folder = _snapshot(form, source, revision, local_files_only=True)
        except (OSError, ValueError):
            continue
        if not (_holds(folder, form.value) and _is_whole(folder, form, source)):
            continue
        if revision == source.revision or sha256(folder / form.value) == source.sha256:
            return folder
    return None


def _is_whole(snapshot: Path, form: Form, source: Source) -> bool:
    """Other programs share the cache, and fetch only what they need: transformers leaves out the pooling."""
    from huggingface_hub import get_cached_repo_tree
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    try:
        tree = get_cached_repo_tree(source.repository, revision=snapshot.name, cache_dir=hub_cache_folder())
    except CachedRepoTreeNotFoundError:
        # Sentence Transformers keeps no listing either, and fetches all settings.
        return all((snapshot / name).is_file() for name in ("modules.json", "1_Pooling/config.json"))
    # With a listing, the hub's client has already checked that no file is missing.
    return not _lacks_its_weights(form, [file.path for file in tree])


def _lacks_its_weights(form: Form, files: Collection[str]) -> bool:
    return form is Form.GRAPH and any(name in files for name in OUTSIDE_WEIGHTS)


def _download(name: str, form: Form, source: Source, revision: str) -> Path:
    files = _listing(source.repository, revision)
    if missing := [file for file in (form.value, TOKENIZER) if file not in files]:
        raise NoSuchModelError(f"{source.repository} on Hugging Face has no {' or '.join(missing)}.")
    if _lacks_its_weights(form, files):
        raise NoSuchModelError(f"the graph of {source.repository} has its weights in a file of their own.")
    weights, key = files[form.value], built_in_name(name)
    size = sum(files[file].size for file in (form.value, TOKENIZER, *SETTINGS) if file in files)
    licence = f", {BUILT_IN[key].licence}" if key else ""
    log.info(f"Downloading {source.repository} ({size / 1e6:,.0f} MB{licence}) from Hugging Face.")
    folder = _snapshot(form, source, revision)
    expected = source.sha256 or (weights.lfs and weights.lfs.sha256)
    if expected and sha256(path := folder / form.value) != expected:
        path.resolve().unlink()
        path.unlink(missing_ok=True)
        raise AnasError(f"its {form.value} has the wrong checksum, and was removed.")
    return folder


def _listing(repository: str, revision: str) -> dict[str, Any]:
    from huggingface_hub import HfApi
    from huggingface_hub.errors import HfHubHTTPError

    api = HfApi()
    try:
        commit = api.model_info(repository, revision=revision, timeout=ANSWER_SECONDS).sha
        return {file.path: file for file in api.list_repo_tree(repository, revision=commit, recursive=True)}
    except HfHubHTTPError as error:
        if error.response.status_code not in (401, 403, 404):
            raise
        raise NoSuchModelError(
            f"Hugging Face gives no {repository} at revision {revision} (status "
            f"{error.response.status_code}). A private or gated model needs HF_TOKEN."
        ) from None
