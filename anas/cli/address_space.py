"""Under `ulimit -v`, a library that has no room to load raises MemoryError, as any other allocation does."""

import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from importlib.abc import MetaPathFinder

FRAGILE = ("numpy", "scipy.linalg", "faiss")
"""Each brings an OpenBLAS, which crashes, exits or hangs where it cannot reserve its buffers."""
TRIAL_SECONDS = 60


class _TrialImports(MetaPathFinder):
    """Finds no module. It imports a fragile one in a child process first, whose death does no harm."""

    def __init__(self) -> None:
        self._untried = set(FRAGILE)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._untried:
            self._untried.remove(name)
            if not _survives_importing(name):
                raise MemoryError


def guard_imports() -> None:
    """Only Linux enforces such a limit."""
    if sys.platform == "linux":
        import resource

        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        if limit != resource.RLIM_INFINITY:
            sys.meta_path.insert(0, _TrialImports())


def is_out_of_room(error: Exception) -> bool:
    """The loader and the threading module have no error of their own for it."""
    return any(sign in str(error) for sign in ("failed to map segment", "can't start new thread"))


def _survives_importing(name: str) -> bool:
    child = os.fork()
    if child:
        _, status = os.waitpid(child, 0)
        return status == 0
    try:
        signal.alarm(TRIAL_SECONDS)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        # The parent then meets the same error, and can say what it is.
        with suppress(Exception):
            import_module(name)
        os._exit(0)
    finally:
        os._exit(1)
