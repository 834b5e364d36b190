"""The public files that anas can download, and the download itself."""

import json
import logging
import os
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock

from anas.data.cache import cache_folder
from anas.data.pairs import read_pairs
from anas.errors import AnasError
from anas.tools.files import SCRATCH_PREFIX, replacing

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Download:
    size: str
    files: dict[str, tuple[str, ...]]  # From each file's name to its mirrors.
    is_valid: Callable[[Path], bool]  # A server may answer with an error page and status 200.


def _holds_labelled_pairs(path: Path) -> bool:
    return read_pairs(path).labels is not None


def _holds_architectures(path: Path) -> bool:
    return bool(np.loadtxt(path, delimiter=",", ndmin=2).shape[1] == 33)


def _is_part_of_encoder(path: Path) -> bool:
    if path.suffix == ".json":
        content = json.loads(path.read_bytes())
        return isinstance(content, dict) and "model" in content
    import onnxruntime

    try:
        onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    except Exception:  # ONNX Runtime's errors have no base class of their own.
        return False
    return True


def _glove(file: str, size: str) -> Download:
    hosts = (
        "https://huggingface.co/stanfordnlp/glove/resolve/main",
        "https://nlp.stanford.edu/data/wordvecs",
    )
    return Download(size, {file: tuple(f"{host}/{file}" for host in hosts)}, zipfile.is_zipfile)


_QUORA_MIRRORS = (
    "http://qim.fs.quoracdn.net/quora_duplicate_questions.tsv",
    "https://huggingface.co/datasets/sentence-transformers/quora-duplicates/resolve/main/"
    "pair-class/train-00000-of-00001.parquet",
)
_PRI_FILES = ("cifar10_train.txt", "cifar10_test.txt", "cifar100_train.txt", "cifar100_test.txt")
_MINILM = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main"

DEFAULT_ENCODER = "all-MiniLM-L6-v2"
DOWNLOADS = {
    "glove.6B": _glove("glove.6B.zip", "822 MB"),
    "glove.840B": _glove("glove.840B.300d.zip", "2.03 GB"),
    DEFAULT_ENCODER: Download(
        "91 MB",
        {"tokenizer.json": (f"{_MINILM}/tokenizer.json",), "model.onnx": (f"{_MINILM}/onnx/model.onnx",)},
        _is_part_of_encoder,
    ),
    # No suffix, since one mirror has TSV and the other Parquet.
    "quora": Download("58 MB", {"quora_duplicate_questions": _QUORA_MIRRORS}, _holds_labelled_pairs),
    "pri": Download(
        "116 kB",
        {file: (f"https://raw.githubusercontent.com/yn-sun/PRI/master/{file}",) for file in _PRI_FILES},
        _holds_architectures,
    ),
}


def is_offline() -> bool:
    return os.environ.get("ANAS_OFFLINE", "").lower() not in ("", "0", "false", "no")


def cached(name: str) -> Path | None:
    """The downloaded file, or the folder of a download with several; None until all of it is there."""
    paths = [cache_folder() / name / file for file in DOWNLOADS[name].files]
    if not all(path.is_file() for path in paths):
        return None
    return paths[0] if len(paths) == 1 else paths[0].parent


def fetch(name: str) -> Path:
    """Download `name` into the cache unless it is there, and return its place."""
    if name not in DOWNLOADS:
        raise AnasError(f'There is no download named "{name}". Choose from {", ".join(DOWNLOADS)}.')
    if path := cached(name):
        return path
    download, folder = DOWNLOADS[name], cache_folder() / name
    if is_offline():
        raise AnasError(f"{name} is not in {folder}, and ANAS_OFFLINE forbids downloading it.")
    log.info(f"Downloading {name} ({download.size}) to {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{name}.lock")):
        for abandoned in folder.glob(f"{SCRATCH_PREFIX}*"):
            shutil.rmtree(abandoned)
        for file, mirrors in download.files.items():
            if not (folder / file).is_file():
                _try_mirrors(mirrors, folder / file, download.is_valid)
    return fetch(name)


def _try_mirrors(mirrors: tuple[str, ...], path: Path, is_valid: Callable[[Path], bool]) -> None:
    failures = []
    for url in mirrors:
        try:
            with replacing(path) as scratch:
                _transfer(url, scratch)
                if not is_valid(scratch):
                    raise AnasError("the reply is not the expected file")
            return
        except (AnasError, OSError, ValueError) as error:
            failures.append(f"\n  {url}: {error}")
    raise AnasError(f"Could not download {path.name}. To use a copy, save it as {path}.{''.join(failures)}")


def _transfer(url: str, path: Path) -> None:
    import requests
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn())
    with requests.get(url, stream=True, timeout=30) as reply:
        reply.raise_for_status()
        with Progress(*columns, console=console) as progress, path.open("wb") as file:
            task = progress.add_task(path.name, total=int(reply.headers.get("Content-Length", 0)) or None)
            for chunk in reply.iter_content(1 << 18):
                file.write(chunk)
                progress.update(task, completed=reply.raw.tell())
