"""Pretrained models: from a folder, a built-in name or a Hugging Face id to a folder on this machine."""

import logging
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from anas.data.cache import hub_cache_folder, offline_setting
from anas.data.catalogue import BUILT_IN, Form, Source, built_in_name
from anas.errors import AnasError
from anas.tools.files import sha256

log = logging.getLogger(__name__)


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


class NoSuchModelError(AnasError):
    """The model is not to be had in that form, though nothing went wrong on the way."""


def locate_model(name: str, *forms: Form) -> Path:
    """The model's folder, in the first of `forms` that is cached, else the first that the hub has.

    `name` is a path, which is returned as it is, a key of `BUILT_IN`, `owner/name` or `owner/name@revision`.
    """
    if folder := cached_model(name, *forms):
        return folder
    sources = _sources(name, forms)
    if not sources:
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
    path = Path(name).expanduser()
    if path.exists():
        return path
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
    refusal = f"{name}: no such folder. Nor can it be had from Hugging Face"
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
    weights = files[form.value]
    key = built_in_name(name)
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
