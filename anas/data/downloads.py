"""The word vectors and data sets that anas can download, and the download itself."""

import logging
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from anas.data.cache import cache_folder, offline_setting
from anas.data.pairs import read_pairs
from anas.errors import AnasError
from anas.tools.files import sha256

log = logging.getLogger(__name__)

HUB = "https://huggingface.co"


@dataclass(frozen=True)
class File:
    mirrors: tuple[str, ...]
    sha256: str | None
    """None for a file of labelled pairs whose checksum is not known. It is checked by reading it."""

    def is_at(self, path: Path) -> bool:
        if self.sha256:
            return sha256(path) == self.sha256
        try:
            return read_pairs(path).labels is not None
        except AnasError:
            return False


@dataclass(frozen=True)
class Download:
    size: str
    files: dict[str, File]


def _glove(file: str, size: str, digest: str) -> Download:
    hosts = (
        f"{HUB}/stanfordnlp/glove/resolve/1db2080b2d94def6e5b0386a523102f9d8849e9d",
        "https://nlp.stanford.edu/data/wordvecs",
    )
    return Download(size, {file: File(tuple(f"{host}/{file}" for host in hosts), digest)})


_QUORA = (
    f"{HUB}/datasets/sentence-transformers/quora-duplicates/resolve/main/"
    "pair-class/train-00000-of-00001.parquet"
)
_PRI = "https://raw.githubusercontent.com/yn-sun/PRI/134e0868553b2b31aa3846822c9a3c2b5e8fc0da"
_PRI_FILES = {
    "cifar10_train.txt": "70dafbb3b332c3c7fc6e2ed54bd617b871a0f27a41ef908a2c5d3dee511be406",
    "cifar10_test.txt": "9ccd984078c4e3a23c21187d6576863738653b5904b79213030137fc2c09e135",
    "cifar100_train.txt": "d27b379ca211f789b6e9a50d1e95662e23aa93291407233cde6aec2d371cd41b",
    "cifar100_test.txt": "8c352fe126ce399d6dcbf4b6defb03c7789c0cee75bdecd498d08628949d822d",
}

DOWNLOADS = {
    "glove.6B": _glove(
        "glove.6B.zip", "822 MB", "6471382cdd837544bf3ac72497a38715e845897d265b2b424b4761832009c837"
    ),
    "glove.840B": _glove(
        "glove.840B.300d.zip", "2.03 GB", "f47355dd5b267bd10f08671e513790690233c76a9ffd73aa915d78f894a8912e"
    ),
    # No suffix, since the first release may have kept a TSV file under this name.
    "quora": Download("up to 58 MB", {"quora_duplicate_questions": File((_QUORA,), None)}),
    "pri": Download(
        "116 kB", {file: File((f"{_PRI}/{file}",), digest) for file, digest in _PRI_FILES.items()}
    ),
}


def cached(name: str) -> Path | None:
    """The downloaded file, or the folder of a download with several; None until all of it is there."""
    paths = [cache_folder() / name / file for file in DOWNLOADS[name].files]
    if not all(path.is_file() for path in paths):
        return None
    return paths[0] if len(paths) == 1 else paths[0].parent


def fetch(name: str) -> Path:
    """Download `name` into the cache unless it is there, and return its place."""
    if path := cached(name):
        return path
    download = DOWNLOADS[name]
    folder = cache_folder() / name
    if setting := offline_setting():
        raise AnasError(f"{name} is not in {folder}, and {setting} forbids downloading it.")
    log.info(f"Downloading {name} ({download.size}) to {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{name}.lock")):
        for file_name, file in download.files.items():
            if not (folder / file_name).is_file():
                _try_mirrors(file, folder / file_name)
    return fetch(name)


def _try_mirrors(file: File, path: Path) -> None:
    part = path.with_name(f"{path.name}.part")
    failures = []
    for url in file.mirrors:
        try:
            if not (part.exists() and file.is_at(part)):
                _transfer(url, part)
                if not file.is_at(part):
                    part.unlink()
                    raise AnasError("the reply is not the expected file")
            part.replace(path)
            return
        except Exception as error:  # The hub client passes on its HTTP library's errors.
            failures.append(f"\n  {url}: {str(error).strip()}")
    raise AnasError(f"Could not download {path.name}. To use a copy, save it as {path}.{''.join(failures)}")


def _transfer(url: str, part: Path) -> None:
    """Go on from the end of `part`, which `hf_hub_download` would not do after a restart."""
    from huggingface_hub import constants
    from huggingface_hub.errors import HfHubHTTPError
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    headers = build_hf_headers() if url.startswith(f"{HUB}/") else None
    try:
        with part.open("ab") as file:
            http_get(url.replace(HUB, constants.ENDPOINT), file, resume_size=file.tell(), headers=headers)
    except HfHubHTTPError as error:
        # 416 says that nothing is left to send.
        if error.response.status_code != 416:
            raise
