"""The superuser may write anywhere, so a test of permissions acts as somebody else."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

NOBODY = 65534


@contextmanager
def as_ordinary_user():
    """Yield a folder that this user owns."""
    if os.name != "posix":
        pytest.skip("needs Unix permissions")
    before = os.geteuid()
    os.seteuid(before or NOBODY)
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
    finally:
        os.seteuid(before)
