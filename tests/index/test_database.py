"""What an index asks of SQLite, and what it keeps of its settings."""

import re
import sqlite3
from functools import partial
from pathlib import Path, PureWindowsPath

import pytest

from anas import AnasError, Index
from anas.index.database import transaction
from anas.index.folder import IndexFolder
from anas.index.updating import UpdateRequest, update
from tests.samples import STORED_MODEL

TEXTS = ["The login page is blank", "Export to PDF is slow"]


def refuse(monkeypatch, pattern, message):
    """Make SQLite refuse the statements that another build of it does."""

    class Connection(sqlite3.Connection):
        def _run(self, run, statement, *values):
            if re.search(pattern, statement):
                error = sqlite3.OperationalError(message)
                error.sqlite_errorcode = sqlite3.SQLITE_ERROR
                raise error
            return run(statement, *values)

        def execute(self, *arguments):
            return self._run(super().execute, *arguments)

        def executemany(self, *arguments):
            return self._run(super().executemany, *arguments)

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Connection))


def test_an_upsert_suits_sqlite_before_3_35(tmp_path, monkeypatch):
    refuse(monkeypatch, "ON CONFLICT DO UPDATE", 'near "UPDATE": syntax error')
    assert Index.build(tmp_path, TEXTS).query("export")[0].text == TEXTS[1]


def test_an_sqlite_that_lacks_a_feature_is_not_taken_for_damage(tmp_path, monkeypatch):
    index = Index.build(tmp_path, TEXTS)
    refuse(monkeypatch, "json_each", "no such table: json_each")
    with pytest.raises(AnasError, match=r"^Cannot use .* with SQLite 3"):
        index.query("export")


def test_an_emptied_database_is_damaged(tmp_path):
    Index.build(tmp_path, TEXTS)
    next(tmp_path.glob("*.sqlite")).write_bytes(b"")
    with pytest.raises(AnasError, match="damaged"):
        Index(tmp_path)


def test_an_index_on_a_windows_share_opens(tmp_path):
    class OnShare(type(Path())):
        def as_uri(self):
            """Its first folder stands for the server. Unix reads //tmp/x as /tmp/x."""
            return PureWindowsPath(f"/{self}").as_uri()

    Index.build(tmp_path / "50% of #1", TEXTS)
    with transaction(OnShare(next(tmp_path.glob("*/*.sqlite")))) as database:
        assert database.state().size == 2


@pytest.mark.parametrize(
    ("change", "threshold"), [("same encoder", 0.4), ("another encoder", None), ("a model", None)]
)
def test_a_saved_threshold_lasts_as_long_as_what_it_was_found_for(tmp_path, tiny_encoder, change, threshold):
    Index.build(tmp_path, TEXTS, encoder=tiny_encoder)
    update(IndexFolder(tmp_path), UpdateRequest(settings={"threshold": 0.4}))
    options = {
        "same encoder": {"encoder": tiny_encoder},
        "another encoder": {"encoder": "none"},
        "a model": {"model": STORED_MODEL},
    }
    assert Index.build(tmp_path, ["Printing hangs"], **options[change]).threshold == threshold
