"""An index folder, followed through its updates."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import TypeVar

import numpy as np

from anas.errors import AnasError
from anas.index import archive
from anas.index.format_1 import Format1
from anas.index.searching import Searcher
from anas.index.snapshot import Snapshot
from anas.model.matcher import Matcher, load
from anas.retrieval.encoders.base import Encoder
from anas.retrieval.encoders.choice import load_encoder
from anas.retrieval.encoders.trained import TrainedEncoder

Result = TypeVar("Result")


@dataclass(frozen=True)
class Version:
    """All that one archive names, opened."""

    settings: archive.Settings
    snapshot: Snapshot
    matcher: Matcher | None
    encoder: Encoder | None


class IndexFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._lock = Lock()
        self._opened: tuple[object, Version] | None = None

    def read(self, work: Callable[[Version], Result]) -> Result:
        """Work on the newest version, and again if an update takes its files away meanwhile."""
        while True:
            stamp = self._stamp()
            try:
                return work(self._version(stamp))
            except (AnasError, OSError):
                if self._stamp() == stamp:
                    raise

    def _stamp(self) -> object:
        if not archive.is_index(self.path):
            return None
        status = (self.path / archive.ARCHIVE_FILE).stat()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _version(self, stamp: object) -> Version:
        with self._lock:
            if self._opened is None or self._opened[0] != stamp:
                self._opened = stamp, self._open(self._opened[1] if self._opened else None)
            return self._opened[1]

    def _open(self, before: Version | None) -> Version:
        folder = self.path
        with archive.reading(folder) as (settings, members):
            matcher = encoder = None
            if before and before.settings.model == settings.model:
                matcher = before.matcher
            elif settings.model:
                matcher = load(archive.checked_part(folder, settings.model))
            if before and before.settings.encoder == settings.encoder:
                encoder = before.encoder
            elif matcher and settings.encoder == settings.model:
                encoder = TrainedEncoder(matcher)
            elif settings.encoder:
                encoder = load_encoder(archive.checked_part(folder, settings.encoder))
            if settings.database is None:
                return Version(settings, Format1(members), matcher, None)
            centroids = np.lib.format.read_array(members.open("centroids.npy"))
            return Version(settings, Searcher(folder, settings, centroids, encoder), matcher, encoder)
