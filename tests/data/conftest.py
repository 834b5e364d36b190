import logging

import pytest


@pytest.fixture
def notices(caplog, monkeypatch):
    """The package's log. The command line stops it from propagating, and other tests run that."""
    monkeypatch.setattr(logging.getLogger("anas"), "propagate", True)
    caplog.set_level(logging.INFO, "anas")
    return caplog


@pytest.fixture
def saved(tmp_path):
    def save(content, name="pairs.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
